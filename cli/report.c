#include "analysis/report/page/stored_run.h"
#include "analysis/report/page/stored_study.h"
#include "analysis/results/result_files.h"
#include "cli/common/command.h"
#include "cli/common/publish.h"
#include "support/atomic_file.h"
#include "support/path.h"
#include "support/sanitize.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* What a folder may hold, known by one file. */
struct kind {
    const char *name;
    const char *file;
    bool (*write_page)(const char *folder, FILE *stream, struct podsim_error *err);
};

static const struct kind kinds[] = {
    {"run", "summary.json", write_stored_run_page},
    {"study", "study.json", write_stored_study_page},
};

/* Negative if there is no such file. */
static double written_s(const char *folder, const char *name)
{
    char *path = path_within(folder, name);
    struct stat status;
    bool exists = stat(path, &status) == 0;
    free(path);
    return exists ? (double)status.st_mtim.tv_sec + 1e-9 * (double)status.st_mtim.tv_nsec : -1;
}

static const struct kind *kind_in(const char *folder, struct podsim_error *err)
{
    struct stat status;
    const char *problem = stat(folder, &status) != 0 ? strerror(errno) : NULL;
    if (!problem && !S_ISDIR(status.st_mode))
        problem = "is not a folder; name the one that --out wrote";
    const struct kind *newest = NULL;
    for (const struct kind *kind = kinds; !problem && kind < kinds + LENGTH(kinds); kind++) {
        double time_s = written_s(folder, kind->file);
        if (time_s >= 0 && newest)
            warn("%s holds both %s and %s; the newer is drawn", sanitize_path(folder).text,
                 newest->file, kind->file);
        if (time_s >= 0 && (!newest || time_s > written_s(folder, newest->file)))
            newest = kind;
    }
    if (!newest)
        podsim_fail(err, PODSIM_INVALID, "%s: %s", sanitize_path(folder).text,
                    problem ? problem
                            : "has neither summary.json nor study.json; --out writes them");
    return newest;
}

static bool draw(const char *folder, const struct kind *kind, struct podsim_error *err)
{
    struct atomic_files files = {0};
    FILE *stream = atomic_files_add(&files, folder, PAGE_FILE, err);
    bool drawn =
        stream && kind->write_page(folder, stream, err) && atomic_files_commit(&files, err);
    atomic_files_discard(&files);
    return drawn;
}

static enum exit_status run(const struct arguments *arguments, struct podsim_error *err)
{
    const char *folder = arguments->operands.items[0];
    const struct kind *kind = kind_in(folder, err);
    if (!kind || !draw(folder, kind, err))
        return exit_status_of(false, err);
    char *path = path_within(folder, PAGE_FILE);
    if (!option_given(arguments, "json"))
        printf("The report is in %s\n", sanitize_path(path).text);
    json_t *document =
        checked(json_pack("{s:s, s:o}", "kind", kind->name, "report", json_string_nocheck(path)));
    free(path);
    return exit_status_of(publish(arguments, document, err), err);
}

const struct command report_command = {
    .name = "report",
    .usage = "DIR [OPTIONS]",
    .summary = "Draw report.html again from the results in a folder",
    .description =
        "DIR is what --out wrote for a run, a sweep, a plan or a comparison. Nothing is\n"
        "simulated, and no file outside it is read.\n",
    .min_operands = 1,
    .max_operands = 1,
    .examples = {{"report results", "write results/report.html"}},
    .run = run,
};

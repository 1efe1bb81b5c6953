#include "analysis/report/page/run_page.h"
#include "analysis/report/page/study_page.h"
#include "analysis/results/result_files.h"
#include "cli/common/command.h"
#include "cli/common/publish.h"
#include "support/atomic_file.h"
#include "support/path.h"
#include "support/sanitize.h"

#include <errno.h>
#include <glib.h>
#include <string.h>
#include <sys/stat.h>

/* Negative if there is no such file. */
static double written_s(const char *folder, const char *name)
{
    g_autofree char *path = path_within(folder, name);
    struct stat status;
    if (stat(path, &status) != 0)
        return -1;
    return (double)status.st_mtim.tv_sec + 1e-9 * (double)status.st_mtim.tv_nsec;
}

static bool find_kind(const char *folder, bool *is_study, struct podsim_error *err)
{
    struct sanitized_text shown = sanitize_path(folder);
    struct stat status;
    if (stat(folder, &status) != 0)
        return podsim_fail(err, PODSIM_INVALID, "%s: %s", shown.text, strerror(errno));
    if (!S_ISDIR(status.st_mode))
        return podsim_fail(err, PODSIM_INVALID,
                           "%s: is not a folder; name the one that --out wrote", shown.text);
    double run_s = written_s(folder, "summary.json");
    double study_s = written_s(folder, "study.json");
    if (run_s >= 0 && study_s >= 0)
        warn("%s holds both summary.json and study.json; the newer is drawn", shown.text);
    *is_study = study_s > run_s;
    return run_s >= 0 || study_s >= 0 ||
           podsim_fail(err, PODSIM_INVALID,
                       "%s: has neither summary.json nor study.json; --out writes them",
                       shown.text);
}

static bool draw(const char *folder, bool is_study, struct podsim_error *err)
{
    struct atomic_files files = {0};
    FILE *stream = atomic_files_add(&files, folder, PAGE_FILE, err);
    bool drawn =
        stream &&
        (is_study ? write_stored_study_page : write_stored_run_page)(folder, stream, err) &&
        atomic_files_commit(&files, err);
    atomic_files_discard(&files);
    return drawn;
}

static enum exit_status run(const struct arguments *arguments, struct podsim_error *err)
{
    const char *folder = arguments->operands.items[0];
    bool is_study = false;
    if (!find_kind(folder, &is_study, err) || !draw(folder, is_study, err))
        return exit_status_of(false, err);
    g_autofree char *path = path_within(folder, PAGE_FILE);
    if (!option_given(arguments, "json"))
        printf("The report is in %s\n", sanitize_path(path).text);
    json_t *document = checked(json_pack("{s:s, s:o}", "kind", is_study ? "study" : "run", "report",
                                         json_string_nocheck(path)));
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

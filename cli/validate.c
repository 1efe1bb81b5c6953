#include "analysis/results/number_text.h"
#include "analysis/study/expect.h"
#include "cli/common/command.h"
#include "cli/common/overwrite_guard.h"
#include "cli/common/publish.h"
#include "cli/common/scenario_options.h"
#include "sim/cluster/rejection.h"
#include "sim/scenario/warnings.h"
#include "support/document.h"
#include "support/sanitize.h"

#include <sys/stat.h>

static void describe(const struct scenario *scenario, size_t expectations)
{
    printf("%s is valid: %s, %s, %s, %s\n", sanitize_path(scenario->file).text,
           show_counted(scenario->pods.total[UNIT_CHIP], "chip").text,
           scenario->sources.count > 0 ? show_counted(scenario->sources.count, "job").text
                                       : "no job to run",
           show_counted(scenario->events.count, "event").text,
           show_counted(expectations, "expectation").text);
    fflush(stdout); /* to keep its place among the errors */
}

/* A run lists its rejected jobs. Those whose template knows it have drawn a warning already. */
static void warn_of_misfits(struct scenario *scenario)
{
    const struct cluster_config config = scenario_cluster(scenario);
    struct hardware *empty = cluster_hardware(&config);
    struct podsim_error why;
    struct field root = field_root(NULL, scenario->file, &why);
    for (size_t i = 0; i < scenario->sources.count; i++) {
        const struct job_source *source = &scenario->sources.items[i];
        for (int j = 0; j < source->template_count; j++) {
            const struct job_template *job_template = &source->job_templates[j];
            const struct podsim_request request = least_request(job_template);
            if (!job_template->rejection && !is_admitted(empty, job_template, &request, &why))
                scenario_warn(scenario, root, "%s %s will be rejected: %s",
                              source->is_stream ? "jobs of" : "job", sanitize(source->name).text,
                              why.message);
        }
    }
    hardware_destroy(empty);
}

/* `scenario` is NULL for a file that did not load, and `error` for a valid one. */
static json_t *result_document(const char *path, const struct scenario *scenario, const char *error)
{
    json_t *warnings = checked(json_array());
    for (size_t i = 0; scenario && i < scenario->warnings.count; i++)
        json_array_append_new(warnings, json_string_nocheck(scenario->warnings.items[i].text));
    return checked(json_pack("{s:o, s:b, s:o, s:o}", "file", json_string_nocheck(path), "valid",
                             !error, "error", error ? json_string_nocheck(error) : json_null(),
                             "warnings", warnings));
}

/* `err` says why `scenario` is NULL. */
static bool validate_one(const struct arguments *arguments, const char *path,
                         struct scenario *scenario, struct podsim_error *err, json_t *results)
{
    struct expectations expectations = {0};
    bool valid = scenario && expectations_read(scenario, &expectations, err);
    if (valid) {
        warn_of_misfits(scenario);
        print_warnings(scenario);
    } else {
        fprintf(stderr, "podsim: %s\n", err->message);
    }
    if (valid && !option_given(arguments, "json"))
        describe(scenario, expectations.count);
    json_array_append_new(results, result_document(path, scenario, valid ? NULL : err->message));
    expectations_release(&expectations);
    return valid;
}

/* A scenario that does not load may name any file, so only an earlier result is safe to replace.
 */
static bool guard_unknown_files(const struct arguments *arguments, const struct podsim_error *cause,
                                struct podsim_error *err)
{
    const char *out = option_value(arguments, "out");
    struct stat status;
    if (!out || stat(out, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0)
        return true;
    json_auto_t *earlier = document_load(out, &(struct podsim_error){0});
    return json_is_boolean(json_object_get(earlier, "valid")) ||
           podsim_fail(err, PODSIM_INVALID, "%s; %s is kept, since the scenario may name it",
                       cause->message, sanitize_path(out).text);
}

static enum exit_status validate(const struct arguments *arguments, struct podsim_error *err)
{
    json_auto_t *results = checked(json_array());
    bool valid = true;
    for (size_t i = 0; i < arguments->operands.count; i++) {
        const struct origin origin = origin_of(arguments, arguments->operands.items[i]);
        struct podsim_error cause = {0};
        struct scenario *scenario = load_origin(arguments, &origin, &cause);
        bool safe = scenario ? guard_named_files(arguments, scenario, err)
                             : guard_unknown_files(arguments, &cause, err);
        valid = safe && validate_one(arguments, origin.file, scenario, &cause, results) && valid;
        scenario_destroy(scenario);
        if (!safe)
            return EXIT_BAD_INPUT;
    }
    json_t *document = checked(json_pack("{s:b, s:O}", "valid", valid, "scenarios", results));
    bool published = publish(arguments, document, err);
    return published && !valid ? EXIT_BAD_INPUT : exit_status_of(published, err);
}

static const struct option options[] = {
    SCENARIO_OPTIONS,
    OUT_FILE_OPTION,
    {0},
};

const struct command validate_command = {
    .name = "validate",
    .usage = "SCENARIO... [OPTIONS]",
    .summary = "Check scenarios without running them",
    .description = "Every file is checked. The exit status is 2 if any is bad. A job that no pod\n"
                   "could hold draws a warning.\n",
    .min_operands = 1,
    .max_operands = ANY_NUMBER,
    .options = options,
    .examples = {{"validate scenarios/*.json", "check them all"},
                 {"validate pod.json --set pod.count=2", "check a change"}},
    .run = validate,
};

#include "analysis/step/service_analysis.h"
#include "cli/common/command.h"
#include "cli/common/publish.h"
#include "cli/common/scenario_options.h"
#include "sim/workload/serving/serve_job.h"
#include "sim/workload/training/train_read.h"
#include "support/names.h"
#include "support/sanitize.h"

#include <math.h>

enum { STEP_FORMAT = 1, DEFAULT_PLACES = 10, MAX_PLACES = 10000 };

struct inspection {
    const struct arguments *arguments;
    struct step_question question;
    struct dry_run dry_run;
    json_t *jobs;
    bool lacks_sharding; /* a search found none that fits */
};

static bool read_question(const struct arguments *arguments, struct step_question *out,
                          struct podsim_error *err)
{
    const char *tokens = option_value(arguments, "tokens");
    long long places = option_given(arguments, "search") ? DEFAULT_PLACES : 0;
    *out = (struct step_question){.time_s = NAN, .tokens = NAN};
    if (option_given(arguments, "top") && places == 0)
        return podsim_fail(err, PODSIM_INVALID, "--top: applies only with --search");
    if (!option_integer(arguments, "top", 1, MAX_PLACES, &places, err))
        return false;
    out->places = (int)places;
    if (tokens && !parse_tokens(tokens, &out->tokens, err))
        return fail_at(err, "--tokens");
    return read_at_option(arguments, &out->time_s, err);
}

static bool has_step(const struct job_template *job_template)
{
    const struct workload *workload = job_template->workload;
    const struct step *written = workload->traits.written_step;
    return workload->type->step && (!written || written->count > 0);
}

static bool check_jobs(const struct scenario *scenario, const struct step_question *question,
                       struct podsim_error *err)
{
    bool steps = false;
    bool trains = false;
    bool serves_model = false;
    for (size_t i = 0; i < scenario->sources.count; i++) {
        const struct job_source *source = &scenario->sources.items[i];
        serves_model |=
            is_service(source) && serving_of(source->job_templates->workload)->has_model;
        for (int j = 0; j < source->template_count; j++) {
            steps = steps || is_service(source) || has_step(&source->job_templates[j]);
            trains = trains || train_job_of(source->job_templates[j].workload);
        }
    }
    struct field root = field_root(scenario->document, scenario->file, err);
    if (!steps)
        return field_fail(field_key(&root, "jobs"), "no job has a step, program, train or serve");
    if (!trains && !isnan(question->tokens))
        return field_fail(field_key(&root, "jobs"), "--tokens needs a job with train");
    return trains || serves_model || question->places == 0 ||
           field_fail(field_key(&root, "jobs"),
                      "--search needs a job with train, or one that serves a model");
}

/* Returns whether to print the next job. */
static bool begin_text(const struct inspection *inspection)
{
    bool is_text = !option_given(inspection->arguments, "json");
    fputs(is_text && json_array_size(inspection->jobs) > 0 ? "\n\n" : "", stdout);
    return is_text;
}

static bool blame_job(const struct inspection *inspection, const char *name,
                      struct podsim_error *err)
{
    return fail_at(err, "%s: job %s", sanitize_path(inspection->dry_run.config.file).text,
                   sanitize(name).text);
}

static bool inspect_service(struct inspection *inspection, size_t source, int role,
                            struct podsim_error *err)
{
    const struct step_question *question = &inspection->question;
    struct service_analysis analysis;
    bool analysed = analyse_service(&inspection->dry_run, question, source, role, &analysis, err) ||
                    blame_job(inspection, analysis.source->name, err);
    if (analysed && begin_text(inspection))
        print_service_analysis(&analysis, question, stdout);
    if (analysed)
        json_array_append_new(inspection->jobs, service_analysis_document(&analysis, question));
    inspection->lacks_sharding |= analysis.is_searched && analysis.ranking.best.count == 0;
    service_analysis_release(&analysis);
    return analysed;
}

static bool inspect_job(struct inspection *inspection, size_t source, int job_template,
                        struct podsim_error *err)
{
    const struct step_question *question = &inspection->question;
    struct step_analysis analysis;
    bool analysed =
        analyse_step(&inspection->dry_run, question, source, job_template, &analysis, err) ||
        blame_job(inspection, analysis.name, err);
    if (analysed && begin_text(inspection))
        print_step_analysis(&analysis, question, stdout);
    if (analysed)
        json_array_append_new(inspection->jobs, step_analysis_document(&analysis, question));
    inspection->lacks_sharding |=
        question->places > 0 && analysis.training && analysis.ranking.best.count == 0;
    step_analysis_release(&analysis);
    return analysed;
}

static bool inspect(struct inspection *inspection, const struct scenario *scenario,
                    struct podsim_error *err)
{
    if (!check_jobs(scenario, &inspection->question, err))
        return false;
    print_warnings(scenario);
    const struct user_algorithm *policy = catalog_user_algorithm(scenario->scheduling.queue);
    if (policy)
        warn("%s has no effect on this command", policy->title);
    bool sound = dry_run_open(scenario_cluster(scenario), inspection->question.time_s,
                              &inspection->dry_run, err);
    for (size_t i = 0; i < scenario->sources.count; i++) {
        const struct job_source *source = &scenario->sources.items[i];
        for (int j = 0; sound && j < source->template_count; j++)
            sound = is_service(source) ? inspect_service(inspection, i, j, err)
                                       : !has_step(&source->job_templates[j]) ||
                                             inspect_job(inspection, i, j, err);
    }
    dry_run_close(&inspection->dry_run);
    return sound && publish(inspection->arguments,
                            checked(json_pack("{s:i, s:O}", "format", STEP_FORMAT, "jobs",
                                              inspection->jobs)),
                            err);
}

static enum exit_status step(const struct arguments *arguments, struct podsim_error *err)
{
    json_auto_t *jobs = checked(json_array());
    struct inspection inspection = {arguments, .jobs = jobs};
    if (!read_question(arguments, &inspection.question, err))
        return EXIT_BAD_INPUT;
    struct scenario *scenario = open_scenario(arguments, arguments->operands.items[0], err);
    bool shown = scenario && inspect(&inspection, scenario, err);
    scenario_destroy(scenario);
    return shown && inspection.lacks_sharding ? EXIT_ANSWER_IS_NO : exit_status_of(shown, err);
}

static const struct option options[] = {
    {"search", .help = "rank the ways to shard each train job, and a service's slices by cost"},
    {"top", "N", .help = "how many of them to show; 10 by default"},
    {"tokens", "N", .help = "give the time and cost for so many tokens, as in 15T"},
    {"at", "TIME", .help = "also time the step after the events up to this time"},
    SCENARIO_OPTIONS,
    OUT_FILE_OPTION,
    {0},
};

const struct command step_command = {
    .name = "step",
    .usage = "SCENARIO [OPTIONS]",
    .summary = "Show where each job's step time and memory go, and find the best sharding",
    .description =
        "Each job is placed as if it had the healthy fleet to itself. With --at, --search\n"
        "ranks on those chips as they are then. The exit status is 1 if it finds no\n"
        "sharding for a job. For a service, it shows latency against batch.\n",
    .min_operands = 1,
    .max_operands = 1,
    .options = options,
    .examples = {{"step llama.json --tokens 15T", "time, MFU, memory and cost"},
                 {"step llama.json --search", "try every sharding"},
                 {"step llama.json --at 2h", "see what a fault does, and whether to move"}},
    .run = step,
};

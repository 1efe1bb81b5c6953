#include "analysis/report/perfetto/run_trace.h"
#include "analysis/report/results.h"
#include "analysis/report/terminal.h"
#include "analysis/study/replication.h"
#include "cli/command.h"
#include "cli/progress.h"
#include "cli/scenario_options.h"
#include "cli/spare.h"
#include "support/document.h"
#include "support/echo.h"
#include "support/names.h"

#include <stdlib.h>
#include <unistd.h>

struct session {
    const struct arguments *arguments;
    const char *folder; /* or NULL */
    struct scenario *scenario;
    struct expectations expectations;
    struct results results;
    struct progress progress;
    struct outcome outcome;
};

static bool choose_replication(struct session *session, struct podsim_error *err)
{
    const char *text = option_value(session->arguments, "replication");
    long long index = 0;
    if (text && !parse_integer(text, 0, MAX_REPLICATIONS - 1, &index, err))
        return fail_at(err, "--replication");
    if (text)
        session->scenario->seed = replication_seed(session->scenario->seed, (size_t)index);
    return true;
}

/* A folder of results may be run again from its own scenario.json. */
static bool spare_inputs(const struct session *session, struct podsim_error *err)
{
    char *summary = result_path(session->folder, result_file_names[SUMMARY_JSON]);
    bool holds_results = access(summary, F_OK) == 0;
    free(summary);
    for (enum result_file file = 0; file < RESULT_FILES; file++)
        if (!(holds_results && file == SCENARIO_JSON) &&
            !spare_from_folder(session->folder, result_file_names[file], session->scenario, err))
            return false;
    return true;
}

static bool prepare(struct session *session, struct podsim_error *err)
{
    const struct scenario *scenario = session->scenario;
    bool traces = option_given(session->arguments, "trace");
    if (traces && !session->folder)
        return podsim_fail(err, PODSIM_INVALID, "--trace: needs --out, the folder for trace.json");
    if (!choose_replication(session, err) || !require_jobs(scenario, err) ||
        !expectations_read(scenario, &session->expectations, err))
        return false;
    print_warnings(scenario);
    return !session->folder || (spare_inputs(session, err) &&
                                results_open(session->folder, scenario, &session->results, err) &&
                                (!traces || results_add_trace(&session->results, err)));
}

static void on_notice(void *context, const struct notice *notice)
{
    results_note(&((struct session *)context)->results, notice);
}

static void on_activity(void *context, const struct job_record *job, enum activity activity,
                        double time_s)
{
    run_trace_took_up(((struct session *)context)->results.trace, job, activity, time_s);
}

static void on_work(void *context, const struct stretch *stretch)
{
    run_trace_worked(((struct session *)context)->results.trace, stretch);
}

static void on_progress(void *context, double time_s, size_t submitted, size_t ended)
{
    progress_update(&((struct session *)context)->progress, time_s, submitted, ended);
}

static bool simulate(struct session *session, struct podsim_error *err)
{
    const struct run_options options = {
        .exact = option_given(session->arguments, "exact"),
        .details = session->folder != NULL,
        .context = session,
        .notice = session->folder ? on_notice : NULL,
        .took_up = session->results.trace ? on_activity : NULL,
        .worked = session->results.trace ? on_work : NULL,
        .progress = on_progress,
    };
    session->progress = progress_start(session->scenario->until_s);
    bool ran = run_scenario(session->scenario, &options, &session->outcome, err);
    progress_end(&session->progress);
    ran = ran && require_arrivals(session->scenario, &session->outcome, err);
    if (ran && session->outcome.warning)
        warn("%s", session->outcome.warning);
    return ran;
}

/* On standard error too, for those who send the results elsewhere. */
static void name_misses(const struct session *session)
{
    fflush(stdout);
    for (size_t i = 0; i < session->expectations.count; i++) {
        const struct expectation *it = &session->expectations.items[i];
        struct expectation_words words = expectation_show(it);
        if (!it->met)
            fprintf(stderr, "podsim: %s: %s is %s; expected %s\n",
                    echo_path(session->scenario->file).text, echo_path(it->figure.path).text,
                    words.value.text, words.limits);
    }
}

static enum exit_status report(struct session *session, struct podsim_error *err)
{
    bool as_json = option_given(session->arguments, "json");
    struct summary summary = summary_of(session->scenario, &session->outcome);
    /* The document is large when jobs are many, so it is made only if something reads it. */
    bool is_read = as_json || session->folder || session->expectations.count > 0;
    json_t *document = is_read ? summary_document(&summary) : NULL;
    bool met = !document || expectations_judge(&session->expectations, document);

    /* Saving comes first, since a closed pipe would end the process. */
    bool saved =
        !session->folder || results_save(&session->results, &session->outcome, document, err);
    if (as_json)
        document_write(document, stdout);
    else
        print_summary(&summary, &session->expectations, stdout);
    if (!as_json && session->folder && saved)
        printf("\nThe results are in %s; open report.html there in a browser\n",
               echo_path(session->folder).text);
    if (saved && session->results.trace_is_cut)
        warn("the run is too large for trace.json, which leaves out some of its later details");
    name_misses(session);

    json_decref(document);
    summary_release(&summary);
    return saved && !met ? EXIT_ANSWER_IS_NO : exit_status_of(saved, err);
}

static enum exit_status run(const struct arguments *arguments, struct podsim_error *err)
{
    struct session session = {
        .arguments = arguments,
        .folder = option_value(arguments, "out"),
        .scenario = open_scenario(arguments, arguments->operands.items[0], err),
    };
    bool ran = session.scenario && prepare(&session, err) && simulate(&session, err);
    enum exit_status status = ran ? report(&session, err) : exit_status_of(false, err);
    results_close(&session.results);
    outcome_release(&session.outcome);
    expectations_release(&session.expectations);
    scenario_destroy(session.scenario);
    return status;
}

static const struct option options[] = {
    {"out", "DIR", .help = "write the result files and report.html into this folder"},
    {"trace", .help = "with --out, add trace.json for Perfetto"},
    {"exact", .help = "play every message of every step; slow, and the reference"},
    {"replication", "I", .help = "repeat this replication of a study, counting from 0"},
    SCENARIO_OPTIONS,
    {0},
};

const struct command run_command = {
    .name = "run",
    .usage = "SCENARIO [OPTIONS]",
    .summary = "Simulate a scenario's jobs and faults, and show where the chip time went",
    .description =
        "Files are written only with --out. The exit status is 1 if the run misses one of\n"
        "the scenario's expectations.\n",
    .min_operands = 1,
    .max_operands = 1,
    .options = options,
    .examples = {{"run pod.json", "simulate, and print a summary"},
                 {"run pod.json --out results", "keep every job, event and chip too"},
                 {"run pod.json --set scheduler.queue=easy --seed 2", "try a change"}},
    .run = run,
};

/* Sets a run up, conducts each instant, and ends it. */
#include "sim/cluster/fleet.h"

#include "support/names.h"
#include "support/sanitize.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

const char *const end_reason_names[END_REASONS] = {"completed", "until", "stuck", "horizon"};

void fleet_fail(struct fleet *fleet, const struct job_record *job)
{
    if (job)
        fail_at(fleet->err, "job %s, at %s", sanitize(job_name(job).text).text,
                show_time(fleet_now(fleet)).text);
    fail_at(fleet->err, "%s", sanitize_path(fleet->scenario->file).text);
    /* The first error is the one to report. */
    static struct podsim_error ignored;
    fleet->err = &ignored;
    fleet->failed = true;
}

void fleet_tell(const struct fleet *fleet, struct log_record record)
{
    record.time_s = fleet_now(fleet);
    if (fleet->options->record)
        fleet->options->record(fleet->options->context, &record);
}

const char *fleet_reason(struct fleet *fleet, const char *format, ...)
{
    char text[sizeof fleet->err->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    void **place = table_place(&fleet->outcome->reasons, text, strlen(text));
    if (!*place)
        *place = duplicate_text(text);
    return *place;
}

static void end_run(struct fleet *fleet, enum end_reason reason)
{
    fleet->ended = true;
    fleet->outcome->end_reason = reason;
}

static void reach_end(void *context)
{
    struct fleet *fleet = context;
    end_run(fleet, isinf(fleet->scenario->until_s) ? END_HORIZON : END_UNTIL);
}

static bool goes_on(const struct fleet *fleet)
{
    return !fleet->ended && !fleet->failed;
}

static void keep_appointments(struct fleet *fleet)
{
    for (struct event *next; goes_on(fleet) && (next = event_queue_pop(&fleet->queue));) {
        next->keep(next->context);
        fleet->fruitless += fleet->attempts == fleet->stalled_attempts;
        if (++fleet->events_handled <= MAX_RUN_EVENTS)
            continue;
        podsim_fail(
            fleet->err, PODSIM_INVALID,
            "the limit of %s arrivals, faults and saves is reached after %s; set an earlier "
            "until",
            show_count(MAX_RUN_EVENTS).text, show_time(fleet_now(fleet)).text);
        fleet_fail(fleet, NULL);
    }
}

static void schedule(struct fleet *fleet)
{
    if (!fleet->needs_scheduling)
        return;
    fleet->needs_scheduling = false;
    policy_decide(fleet);
    jobs_tell_new_waits(fleet);
    ledger_classify_free(fleet);
}

static void hold_instant(void *context)
{
    struct fleet *fleet = context;
    timeline_sample(fleet, fleet->ledger.charged_s, fleet_now(fleet));
    ledger_charge_unheld(fleet);
    podsim_scheduler_advance(fleet->scheduler, fleet_now(fleet));
    do {
        keep_appointments(fleet);
        if (goes_on(fleet))
            schedule(fleet);
        if (goes_on(fleet))
            pace_paused_attempts(fleet);
    } while (goes_on(fleet) && fleet->queue.due.count > 0);

    const struct outcome *outcome = fleet->outcome;
    if (goes_on(fleet) && isinf(fleet->scenario->until_s) && !can_progress(fleet))
        end_run(fleet, fleet->ended_jobs == outcome->jobs.count ? END_COMPLETED : END_STUCK);
    if (fleet->options->progress)
        fleet->options->progress(fleet->options->context, fleet_now(fleet), outcome->jobs.count,
                                 fleet->ended_jobs);
    if (goes_on(fleet))
        return;
    timeline_sample(fleet, fleet_now(fleet), INFINITY);
    policy_close(fleet);
    jobs_close(fleet);
    ledger_close(fleet);
    engine_stop();
}

static bool open_fleet(struct fleet *fleet)
{
    const struct scenario *scenario = fleet->scenario;
    int chips = scenario->pods.total[UNIT_CHIP];
    fleet->queue =
        (struct event_queue){hold_instant, fleet, .end_s = fmin(scenario->until_s, HORIZON_S)};
    fleet->hardware = hardware_create(scenario);
    fleet->pristine = hardware_create(scenario);
    if (!policy_open(fleet))
        return false;
    fleet->tenants = allocate(chips, sizeof(struct tenancy *));
    fleet->sharers = allocate(chips, sizeof(int));
    fleet->outcome->chips = allocate(chips, sizeof *fleet->outcome->chips);
    fleet->ledger = (struct ledger){.unheld[CHIP_USABLE] = chips, .free_account = IDLE};

    fleet->end = (struct event){reach_end, fleet, .priority = PRIORITY_END};
    event_schedule(&fleet->queue, &fleet->end, fleet->queue.end_s);
    fleet->injector = injector_start(fleet->hardware, &fleet->queue, fault_hooks(fleet));
    arrivals_start(fleet);
    return true;
}

static void release_fleet(struct fleet *fleet)
{
    timeline_release(fleet);
    podsim_scheduler_destroy(fleet->scheduler);
    injector_destroy(fleet->injector);
    hardware_destroy(fleet->hardware);
    hardware_destroy(fleet->pristine);
    event_queue_release(&fleet->queue);
    link_table_release(&fleet->network);
    fork_server_destroy(fleet->cache.fork_server);
    cost_cache_release(&fleet->cache);
    table_release(&fleet->policy.option_texts, free);
    table_release(&fleet->demands, free);
    table_release(&fleet->references, free);
    free(fleet->arrivals);
    free(fleet->tenants);
    free(fleet->sharers);
    free(fleet->demands_queued.items);
    free(fleet->newly_queued.items);
    free(fleet->paused.items);
    free(fleet->communicating.items);
}

bool run_scenario(const struct scenario *scenario, const struct run_options *options,
                  struct outcome *out, struct podsim_error *err)
{
    *out = (struct outcome){0};
    struct fleet fleet = {scenario, options, out, err, .cache.exact = options->exact};
    if (scenario_communicates(scenario)) {
        fleet.cache.fork_server = fork_server_create(err);
        if (!fleet.cache.fork_server)
            return false;
    }
    engine_start();
    if (open_fleet(&fleet))
        engine_run();
    release_fleet(&fleet);
    return !fleet.failed;
}

void outcome_release(struct outcome *outcome)
{
    for (size_t i = 0; i < outcome->jobs.count; i++) {
        free(outcome->jobs.items[i]->last_chips);
        free(outcome->jobs.items[i]);
    }
    free(outcome->jobs.items);
    free(outcome->chips);
    free(outcome->timeline.items);
    table_release(&outcome->reasons, free);
    *outcome = (struct outcome){0};
}

/* Connects the parts of a run, and handles each instant: first its events, then the scheduler's
 * pass, and then the new speeds of the jobs that those have paused. */
#include "sim/cluster/run.h"

#include "sim/cluster/arrivals.h"
#include "sim/cluster/fault_response.h"
#include "sim/cluster/policy.h"
#include "sim/cluster/recovery.h"
#include "sim/cluster/termination.h"
#include "sim/metrics/sampler.h"

#include <stdlib.h>

struct cluster {
    struct run_context run;
    struct occupancy *occupancy;
    struct link_users links;
    struct demands demands;
    struct jobs *jobs;
    struct attempts *attempts;
    struct services services;
    struct policy *policy;
    struct fault_response response;
    struct injector *injector;
    struct arrivals *arrivals;
    struct sampler sampler;

    struct event end;
    bool ended;
    double events_handled;
};

static void end_run(struct cluster *cluster, enum end_reason reason)
{
    cluster->ended = true;
    cluster->run.outcome->end_reason = reason;
}

static void reach_end(void *context)
{
    struct cluster *cluster = context;
    end_run(cluster, isinf(cluster->run.config.until_s) ? END_HORIZON : END_UNTIL);
}

static bool goes_on(const struct cluster *cluster)
{
    return !cluster->ended && !cluster->run.failed;
}

static void handle_events(struct cluster *cluster)
{
    struct run_context *run = &cluster->run;
    for (struct event *next; goes_on(cluster) && (next = event_queue_pop(&run->events));) {
        next->handle(next->context);
        run->livelock.count += attempts_moving(cluster->attempts) == 0;
        if (++cluster->events_handled <= MAX_RUN_EVENTS)
            continue;
        podsim_fail(
            run->err, PODSIM_INVALID,
            "the limit of %s arrivals, and starts and ends of faults and saves, is reached after "
            "%s; set an earlier until",
            show_count(MAX_RUN_EVENTS).text, show_time(run_now(run)).text);
        run_fail(run, NULL);
    }
}

static void schedule(struct cluster *cluster)
{
    recovery_restart_holders(cluster->jobs);
    cluster->run.needs_scheduling = false;
    policy_decide(cluster->policy);
    demands_set_free_accounts(&cluster->demands);
}

static void end_if_finished_or_stuck(struct cluster *cluster)
{
    const struct run_context *run = &cluster->run;
    if (arrivals_remain(cluster->arrivals))
        return;
    if (run->outcome->ended_jobs == run->outcome->jobs.count)
        end_run(cluster, END_COMPLETED);
    else if (is_livelocked(run) ||
             (attempts_moving(cluster->attempts) == 0 && !policy_will_wake(cluster->policy) &&
              !jobs_await_burst(cluster->jobs) &&
              !can_recover(run, cluster->occupancy, &cluster->demands,
                           injector_forecast(cluster->injector))))
        end_run(cluster, END_STUCK);
}

static void sample(struct cluster *cluster, double until_s)
{
    if (cluster->run.options->details)
        sampler_note(&cluster->sampler, until_s, cluster->demands.queued_jobs,
                     attempts_open(cluster->attempts),
                     crews_waiting(injector_crews(cluster->injector)));
}

static void advance(struct run_context *run)
{
    if (run_now(run) / run->config.period_s > MAX_PERIODS * (1 + 1e-12)) {
        podsim_fail(run->err, PODSIM_INVALID,
                    "period: the run passes the limit of %s periods; make them longer",
                    show_count(MAX_PERIODS).text);
        run_fail(run, NULL);
        run->ledger.period_s = INFINITY;
    }
    team_ledger_end_instant(run->team_ledger);
    ledger_advance(&run->ledger, run_now(run));
    podsim_scheduler_advance(run->scheduler, run_now(run));
}

static void handle_instant(void *context)
{
    struct cluster *cluster = context;
    struct run_context *run = &cluster->run;
    sample(cluster, run_now(run));
    advance(run);
    do {
        handle_events(cluster);
        if (goes_on(cluster) && run->needs_scheduling)
            schedule(cluster);
        if (goes_on(cluster))
            attempts_resume_paused(cluster->attempts);
    } while (goes_on(cluster) && run->events.due.count > 0);

    if (goes_on(cluster) && isinf(run->config.until_s))
        end_if_finished_or_stuck(cluster);
    if (run->options->progress)
        run->options->progress(run->options->context, run_now(run), run->outcome->jobs.count,
                               run->outcome->ended_jobs);
    if (goes_on(cluster))
        return;
    sample(cluster, INFINITY);
    services_close(&cluster->services);
    policy_close(cluster->policy);
    jobs_close(cluster->jobs);
    ledger_close(&run->ledger);
    if (run->options->details)
        fleet_series_close(&run->ledger);
    run->outcome->repairs = crews_stats(injector_crews(cluster->injector), run_now(run));
    engine_stop();
}

static void open_cluster(struct cluster *cluster)
{
    struct run_context *run = &cluster->run;
    run->events = (struct event_queue){handle_instant, cluster,
                                       .end_s = fmin(run->config.until_s, HORIZON_S)};
    run->hardware = cluster_hardware(&run->config);
    run->empty = cluster_hardware(&run->config);
    run->checkpoints.config = &run->config;
    run->ledger =
        ledger_open(run->outcome, run->hardware, run->options->details, run->config.period_s);
    run->team_ledger = team_ledger_open(&run->ledger, run->config.teams);
    run->storage = (struct storage){&run->events, .bytes_per_s = run->config.storage_bytes_per_s};

    cluster->occupancy = occupancy_create(run);
    cluster->links.run = run;
    cluster->demands.run = run;
    cluster->jobs = jobs_create(run, cluster->occupancy, &cluster->links, &cluster->demands);
    cluster->attempts = jobs_attempts(cluster->jobs);
    cluster->services = (struct services){run, .jobs = cluster->jobs};
    cluster->policy = policy_create(run, cluster->jobs);
    cluster->response =
        (struct fault_response){run, cluster->occupancy, &cluster->links, .jobs = cluster->jobs,
                                .services = &cluster->services};
    cluster->sampler = (struct sampler){&run->ledger, .free_slices.hardware = run->hardware};
}

static void simulate(struct cluster *cluster)
{
    struct run_context *run = &cluster->run;
    cluster->end = (struct event){reach_end, cluster, .priority = PRIORITY_END};
    event_schedule(&run->events, &cluster->end, run->events.end_s);
    cluster->injector = injector_start(run->config.faults, run->hardware, &run->events,
                                       fault_response_hooks(&cluster->response));
    cluster->arrivals = arrivals_start(&cluster->services);
    engine_run();
    free(cluster->arrivals);
    injector_destroy(cluster->injector);
}

static void release_cluster(struct cluster *cluster)
{
    sampler_release(&cluster->sampler);
    team_ledger_close(cluster->run.team_ledger);
    free(cluster->run.storage.spare_links.items);
    services_release(&cluster->services);
    policy_destroy(cluster->policy);
    jobs_destroy(cluster->jobs);
    demands_release(&cluster->demands);
    free(cluster->links.all.items);
    occupancy_destroy(cluster->occupancy);
    hardware_destroy(cluster->run.hardware);
    hardware_destroy(cluster->run.empty);
    checkpoint_planner_release(&cluster->run.checkpoints);
    event_queue_release(&cluster->run.events);
    comm_timer_destroy(cluster->run.timer);
}

bool run_cluster(struct cluster_config config, const struct run_options *options,
                 struct outcome *out, struct podsim_error *err)
{
    *out = (struct outcome){0};
    struct cluster cluster = {.run = {config, options, out, .err = err}};
    cluster.run.timer = config.communicates ? comm_timer_create(options->exact, err) : NULL;
    if (config.communicates && !cluster.run.timer)
        return false;
    engine_start();
    open_cluster(&cluster);
    if (!cluster.run.failed)
        simulate(&cluster);
    for (enum timing_method method = 0; cluster.run.timer && method < TIMING_METHODS; method++)
        out->timed[method] = comm_timer_timed(cluster.run.timer, method);
    release_cluster(&cluster);
    return !cluster.run.failed;
}

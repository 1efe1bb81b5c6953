#include "sim/network/internal/body_simulation.h"

#include "sim/network/internal/body_work.h"
#include "sim/network/internal/compiled_collectives.h"
#include "sim/network/internal/followed_load.h"
#include "sim/network/internal/graph_executor.h"
#include "sim/network/internal/graph_follower.h"
#include "sim/network/internal/timer_state.h"

#include <stdlib.h>

static const double packing_cpu_s = 3e-7; /* for each of the graph's operations */

/* For a step that a run meets with many faults, and for one that mean loads do not slow. */
static const double trifling_cpu_s = 0.05;

/* In the units of work_limits.h, the first for a step that a run meets with many faults. */
static const double recurring_work = 5e5;

struct played_phase {
    int number;
    double runs;
    struct algorithm_choice choice;
};

struct request {
    struct compute_rate rate;
    enum timing_method method;
    double limit; /* on SimGrid's seconds, or on the work of following */
    double most_repeats;
    bool exact;
    struct int_list bodies;
    LIST(struct played_phase) phases;
    double *stretches; /* by phase */
};

/* The subsimulation. What it allocates lasts until the process ends. */

struct simulation {
    struct request request;
    struct schedule schedule;
    struct compiled_collectives compiled;
    struct link_table network;
    struct graph_executor executor;
    struct graph_follower *follower;
    int *item_of; /* by phase */
    size_t played;
    double begun_s;
    struct byte_buffer *answer;
};

static const struct program *program_of(void *context, int phase)
{
    const struct simulation *simulation = context;
    return &simulation->compiled.list.items[simulation->item_of[phase]].program;
}

static void end_body(void *context, const struct body_run *run)
{
    struct simulation *simulation = context;
    struct graph_executor *executor = &simulation->executor;
    double time_s = graph_executor_now(executor) - simulation->begun_s;
    PUT(simulation->answer, time_s);
    PUT(simulation->answer, run->last);
    byte_buffer_put(simulation->answer, run->times, run->body->count * sizeof *run->times);
    simulation->begun_s = graph_executor_now(executor);
    if (++simulation->played < simulation->request.bodies.count)
        graph_executor_start(executor, simulation->request.bodies.items[simulation->played]);
    else
        graph_backend_stop(executor->backend);
}

static bool take_request(struct byte_buffer *bytes, struct simulation *simulation,
                         struct podsim_error *err)
{
    struct request *request = &simulation->request;
    size_t phases;
    size_t ranks;
    TAKE(bytes, *request);
    TAKE_LIST(bytes, request->bodies);
    TAKE_LIST(bytes, request->phases);
    request->stretches = byte_buffer_take_array(bytes, &phases, sizeof *request->stretches);
    request->rate.rank_speeds = byte_buffer_take_array(bytes, &ranks, sizeof(double));
    simulation->schedule = schedule_unpack(bytes);
    simulation->item_of = allocate(phases, sizeof *simulation->item_of);
    bool taken = compiled_open(&simulation->compiled, network_view_unpack(bytes), err);
    for (size_t i = 0; taken && i < request->phases.count; i++) {
        simulation->item_of[request->phases.items[i].number] = (int)i;
        taken = compiled_add(&simulation->compiled, streams_unpack(bytes).streams->collective,
                             &request->phases.items[i].choice, err);
    }
    return taken;
}

/* Leaves `is_ready` false if the collectives together fold too little. */
static bool build_programs(struct simulation *simulation, bool *is_ready, struct podsim_error *err)
{
    const struct request *request = &simulation->request;
    struct compiled_collectives *compiled = &simulation->compiled;
    int multiplicity = 1;
    if (!compiled_multiplicity(compiled, &multiplicity, err))
        return false;
    double cpu_s = 0;
    for (size_t i = 0; i < request->phases.count; i++)
        cpu_s += request->phases.items[i].runs *
                 compiled_cost(compiled, &compiled->list.items[i], multiplicity).cpu_s;
    *is_ready = cpu_s <= request->limit || request->exact;
    return !*is_ready ||
           compiled_build(compiled, request->exact ? FAMILY_CHANNELS : FIRST_PRIVATE_FAMILY,
                          &simulation->network, err);
}

static bool open_follower(struct simulation *simulation, bool *is_ready, struct podsim_error *err)
{
    const struct request *request = &simulation->request;
    g_autofree double *runs = allocate(request->phases.count, sizeof *runs);
    for (size_t i = 0; i < request->phases.count; i++)
        runs[i] = request->phases.items[i].runs;
    struct graph_follower *follower = simulation->follower = graph_follower_create();
    bool opened = graph_follower_add(follower, &simulation->compiled, runs, true, err) &&
                  graph_follower_open(follower, request->limit, 2 * request->limit,
                                      &simulation->executor.backend, err);
    simulation->executor.most_repeats = request->most_repeats;
    *is_ready = simulation->executor.backend;
    return opened;
}

/* The answer is empty if the work is past the limit. */
static bool simulate_bodies(struct byte_buffer *bytes, struct byte_buffer *answer,
                            struct podsim_error *err)
{
    static struct simulation simulation;
    const struct request *request = &simulation.request;
    if (!take_request(bytes, &simulation, err))
        return false;
    simulation.answer = answer;
    simulation.executor = (struct graph_executor){
        &simulation.schedule, request->rate, 1,        request->stretches,
        &simulation,          program_of,    end_body, .numbers = simulation.item_of};
    bool is_ready = false;
    if (!(request->method == METHOD_SIMGRID ? build_programs : open_follower)(&simulation,
                                                                              &is_ready, err))
        return false;
    if (!is_ready)
        return true;
    graph_executor_start(&simulation.executor, request->bodies.items[0]);
    return graph_backend_run(simulation.executor.backend, err);
}

/* Asking for it. */

static bool recurs(const struct step_timing *timing, const double *stretches)
{
    bool is_disturbed =
        timing->view.chips.count > 0 || timing->view.impairments.count > 0 || timing->speed != 1;
    for (int i = 0; i < timing->count; i++)
        is_disturbed |= stretches[i] != 1;
    return is_disturbed && !timing->is_single;
}

static bool awaits_playing(const struct body_time *time)
{
    return body_overlaps(time) && !time->is_played;
}

static bool any_awaits_playing(const struct op_times *times)
{
    for (size_t i = 0; i < times->schedule->bodies.count; i++)
        if (awaits_playing(&times->bodies[i]))
            return true;
    return false;
}

/* Inner bodies first, since they count many times over. */
static bool choose_for_simgrid(const struct step_timing *timing, const struct op_times *times,
                               struct request *request, struct podsim_error *err)
{
    const struct schedule *schedule = times->schedule;
    g_autofree struct body_work *work = body_work_of(timing, request->most_repeats);
    double cpu_s = packing_cpu_s * (double)schedule->graph.ops.count;
    for (int number = (int)schedule->bodies.count - 1; number >= 0; number--) {
        const struct body_time *time = &times->bodies[number];
        double own_s = request->exact ? work[number].unfolded_cpu_s : work[number].folded_cpu_s;
        if (awaits_playing(time) &&
            (request->exact ||
             cpu_s + own_s <= (time->is_slowed ? request->limit : trifling_cpu_s))) {
            APPEND(request->bodies, number);
            cpu_s += own_s;
        }
    }
    const struct simulation_cost cost = {.cpu_s = cpu_s};
    /* A pipeline's messages are played in the run all the same: this is its undisturbed time. */
    if (!simulation_is_affordable(cost) && is_pipeline_timing(timing))
        request->bodies.count = 0;
    return simulation_is_affordable(cost) || is_pipeline_timing(timing) ||
           podsim_fail(err, PODSIM_INVALID,
                       "one step is too large to play with --exact: it needs %s",
                       show_excess(cost).text);
}

/* In the same order. */
static void choose_to_follow(const struct step_timing *timing, const struct op_times *times,
                             struct request *request)
{
    const struct schedule *schedule = times->schedule;
    g_autofree struct body_work *work = body_work_of(timing, request->most_repeats);
    double total = (double)schedule->graph.ops.count;
    for (int number = (int)schedule->bodies.count - 1; number >= 0; number--) {
        work[number].played /= MOST_GAIN_BY_GROUPS;
        double own = body_messages(&work[number], true);
        if (awaits_playing(&times->bodies[number]) && total + own <= request->limit) {
            APPEND(request->bodies, number);
            total += own;
        }
    }
}

static void pack_request(const struct step_timing *timing, struct request *request,
                         struct byte_buffer *bytes)
{
    const struct schedule *schedule = &timing->scheduled->schedule;
    g_autofree double *runs = allocate(timing->count, sizeof *runs);
    g_autofree double *body_runs = allocate(schedule->bodies.count, sizeof *body_runs);
    for (size_t i = 0; i < request->bodies.count; i++)
        body_runs[request->bodies.items[i]] = 1;
    body_count_runs(schedule, request->most_repeats, body_runs, runs);
    for (int i = 0; i < timing->count; i++)
        if (runs[i] > 0)
            APPEND(request->phases,
                   (struct played_phase){i, runs[i], timing->phases[i].cost->choices[0]});
    bytes->size = 0;
    PUT(bytes, *request);
    PUT_LIST(bytes, request->bodies);
    PUT_LIST(bytes, request->phases);
    byte_buffer_put_array(bytes, request->stretches, timing->count, sizeof *request->stretches);
    PUT_LIST(bytes, timing->rank_speeds);
    schedule_pack(schedule, bytes);
    network_view_pack(&timing->view, bytes);
    for (size_t i = 0; i < request->phases.count; i++)
        streams_pack(timing->phases[request->phases.items[i].number].phase, bytes);
}

static void take_answer(struct byte_buffer *answer, const struct request *request,
                        struct op_times *times)
{
    const struct int_list *played = &request->bodies;
    for (size_t i = 0; i < played->count && answer->taken < answer->size; i++) {
        const struct body *body = &times->schedule->bodies.items[played->items[i]];
        struct body_time *time = &times->bodies[played->items[i]];
        TAKE(answer, time->time_s);
        TAKE(answer, time->last);
        byte_buffer_take(answer, times->ops + body->first, body->count * sizeof *times->ops);
        time->is_played = true;
        time->method = request->method;
    }
    for (size_t i = 0; answer->size > 0 && i < times->schedule->bodies.count; i++)
        times->bodies[i].is_known = false;
}

static bool play_chosen(const struct step_timing *timing, struct request *request,
                        struct op_times *times, struct podsim_error *err)
{
    struct comm_timer *timer = timing->timer;
    if (request->bodies.count == 0)
        return true;
    pack_request(timing, request, &timer->request);
    if (!subsimulate(timer->fork_server, simulate_bodies, &timer->request, &timer->answer, err))
        return false;
    take_answer(&timer->answer, request, times);
    return true;
}

bool play_bodies(const struct step_timing *timing, struct op_times *times, struct podsim_error *err)
{
    if (timing->folds_stages || !any_awaits_playing(times))
        return true;
    g_autofree double *stretches = allocate(timing->count, sizeof *stretches);
    for (int i = 0; i < timing->count; i++) {
        double alone_s = phase_communication_s(&timing->phases[i]);
        stretches[i] = alone_s > 0 ? timing->phases[i].current_s / alone_s : 1;
    }
    bool hurries = recurs(timing, stretches);
    struct request request = {step_timing_rate(timing),
                              METHOD_SIMGRID,
                              hurries ? trifling_cpu_s : SIMGRID_LIMIT_S,
                              INFINITY,
                              timing->timer->exact,
                              .stretches = stretches};
    bool played = choose_for_simgrid(timing, times, &request, err) &&
                  play_chosen(timing, &request, times, err);
    if (played && any_awaits_playing(times)) {
        request.method = METHOD_LINK_LOAD;
        request.limit = hurries ? recurring_work : USUAL_WORK;
        request.most_repeats = body_most_repeats(timing, true, request.limit / 4);
        request.bodies.count = request.phases.count = 0;
        choose_to_follow(timing, times, &request);
        played = play_chosen(timing, &request, times, err);
    }
    free(request.bodies.items);
    free(request.phases.items);
    return played;
}

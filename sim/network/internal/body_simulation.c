#include "sim/network/internal/body_simulation.h"

#include "sim/engine/engine.h"
#include "sim/network/internal/compiled_collectives.h"
#include "sim/network/internal/graph_executor.h"
#include "sim/network/internal/timer_state.h"

#include <stdlib.h>

static const double op_cpu_s = 3e-6;      /* to play one */
static const double packing_cpu_s = 3e-7; /* for each of the graph's */

/* For a step that a run meets with many faults, and for one that mean loads do not slow. */
static const double trifling_cpu_s = 0.05;

struct played_phase {
    int number;
    double runs;
    struct algorithm_choice choice;
};

struct request {
    struct compute_rate rate;
    double most_cpu_s;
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
    size_t *item_of; /* by phase */
    size_t played;
    double begun_s;
    struct byte_buffer *answer;
};

static const struct program *program_of(void *context, struct played_collective collective)
{
    const struct simulation *simulation = context;
    return &simulation->compiled.list.items[simulation->item_of[collective.phase]].program;
}

static void end_body(void *context, const struct body_run *run)
{
    struct simulation *simulation = context;
    double time_s = engine_now() - simulation->begun_s;
    PUT(simulation->answer, time_s);
    PUT(simulation->answer, run->last);
    byte_buffer_put(simulation->answer, run->times, run->body->count * sizeof *run->times);
    simulation->begun_s = engine_now();
    if (++simulation->played < simulation->request.bodies.count)
        graph_executor_start(&simulation->executor,
                             simulation->request.bodies.items[simulation->played]);
    else
        engine_stop();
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
        simulation->item_of[request->phases.items[i].number] = i;
        taken = compiled_add(&simulation->compiled, streams_unpack(bytes).streams->collective,
                             &request->phases.items[i].choice, err);
    }
    return taken;
}

/* The answer is empty if the collectives together fold too little. */
static bool simulate_bodies(struct byte_buffer *bytes, struct byte_buffer *answer,
                            struct podsim_error *err)
{
    static struct simulation simulation;
    const struct request *request = &simulation.request;
    struct compiled_collectives *compiled = &simulation.compiled;
    int multiplicity = 1;
    if (!take_request(bytes, &simulation, err) ||
        !compiled_multiplicity(compiled, &multiplicity, err))
        return false;
    double cpu_s = 0;
    for (size_t i = 0; i < request->phases.count; i++)
        cpu_s += request->phases.items[i].runs *
                 compiled_cost(compiled, &compiled->list.items[i], multiplicity).cpu_s;
    if (cpu_s > request->most_cpu_s && !request->exact)
        return true;
    if (!compiled_build(compiled, request->exact ? FAMILY_CHANNELS : FIRST_PRIVATE_FAMILY,
                        &simulation.network, err))
        return false;
    simulation.answer = answer;
    simulation.executor = (struct graph_executor){&simulation.schedule, request->rate, 1,
                                                  request->stretches,   &simulation,   program_of,
                                                  .finished = end_body};
    graph_executor_start(&simulation.executor, request->bodies.items[0]);
    engine_run();
    return true;
}

/* Asking for it. */

/* Of one run. `known` has those of the bodies, or 0. */
static double body_cpu_s(const struct step_timing *timing, int number, bool folds, double *known)
{
    const struct schedule *schedule = &timing->scheduled->schedule;
    const struct body *body = &schedule->bodies.items[number];
    if (known[number] > 0)
        return known[number];
    known[number] = op_cpu_s;
    for (const int *op = body_members(schedule, body);
         op < body_members(schedule, body) + body->count; op++) {
        const struct op_index *index = &schedule->index.items[*op];
        const struct collective_cost *cost =
            index->phase >= 0 ? timing->phases[index->phase].cost : NULL;
        double each_s = index->body >= 0 ? body_cpu_s(timing, index->body, folds, known)
                        : !cost          ? 0
                        : !folds         ? cost->unfolded_cpu_s
                                         : cost->folded_cpu_s;
        known[number] += op_cpu_s + ceil(schedule->graph.ops.items[*op].repeat) * each_s;
    }
    return known[number];
}

double unfolded_step_cpu_s(const struct step_timing *timing)
{
    g_autofree double *known = allocate(timing->scheduled->schedule.bodies.count, sizeof *known);
    return body_cpu_s(timing, 0, false, known);
}

static void count_runs(const struct schedule *schedule, int number, double runs, double *phase_runs)
{
    const struct body *body = &schedule->bodies.items[number];
    for (int i = 0; body->communicates && i < body->count; i++) {
        int op = body_members(schedule, body)[i];
        const struct op_index *index = &schedule->index.items[op];
        double repeat = ceil(schedule->graph.ops.items[op].repeat);
        if (index->body >= 0 && repeat > 0)
            count_runs(schedule, index->body, runs * repeat, phase_runs);
        else if (index->phase >= 0)
            phase_runs[index->phase] += runs * repeat;
    }
}

static bool recurs(const struct step_timing *timing, const double *stretches)
{
    bool is_disturbed =
        timing->view.chips.count > 0 || timing->view.impairments.count > 0 || timing->speed != 1;
    for (int i = 0; i < timing->count; i++)
        is_disturbed |= stretches[i] != 1;
    return is_disturbed && !timing->is_single;
}

/* Inner bodies first, since they count many times over. */
static bool choose_bodies(const struct step_timing *timing, const struct op_times *times,
                          struct request *request, struct podsim_error *err)
{
    const struct schedule *schedule = times->schedule;
    g_autofree double *known = allocate(schedule->bodies.count, sizeof *known);
    double cpu_s = packing_cpu_s * (double)schedule->graph.ops.count;
    for (int number = (int)schedule->bodies.count - 1; number >= 0; number--) {
        const struct body_time *time = &times->bodies[number];
        double own_s = body_overlaps(time) ? body_cpu_s(timing, number, !request->exact, known) : 0;
        if (body_overlaps(time) &&
            (request->exact ||
             cpu_s + own_s <= (time->is_slowed ? request->most_cpu_s : trifling_cpu_s))) {
            APPEND(request->bodies, number);
            cpu_s += own_s;
        }
    }
    const struct simulation_cost cost = {.cpu_s = cpu_s};
    return simulation_is_affordable(cost) ||
           podsim_fail(err, PODSIM_INVALID,
                       "one step is too large to play with --exact: it needs %s",
                       show_excess(cost).text);
}

static void pack_request(const struct step_timing *timing, struct request *request,
                         struct byte_buffer *bytes)
{
    const struct schedule *schedule = &timing->scheduled->schedule;
    g_autofree double *runs = allocate(timing->count, sizeof *runs);
    for (size_t i = 0; i < request->bodies.count; i++)
        count_runs(schedule, request->bodies.items[i], 1, runs);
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

static void take_answer(struct byte_buffer *answer, const struct int_list *played,
                        struct op_times *times)
{
    for (size_t i = 0; i < played->count && answer->taken < answer->size; i++) {
        const struct body *body = &times->schedule->bodies.items[played->items[i]];
        struct body_time *time = &times->bodies[played->items[i]];
        TAKE(answer, time->time_s);
        TAKE(answer, time->last);
        byte_buffer_take(answer, times->ops + body->first, body->count * sizeof *times->ops);
        time->is_played = true;
    }
    for (size_t i = 0; answer->size > 0 && i < times->schedule->bodies.count; i++)
        times->bodies[i].is_known = false;
}

bool play_bodies(const struct step_timing *timing, struct op_times *times, struct podsim_error *err)
{
    struct comm_timer *timer = timing->timer;
    g_autofree double *stretches = allocate(timing->count, sizeof *stretches);
    for (int i = 0; i < timing->count; i++) {
        double alone_s = phase_communication_s(&timing->phases[i]);
        stretches[i] = alone_s > 0 ? timing->phases[i].current_s / alone_s : 1;
    }
    struct request request = {step_timing_rate(timing),
                              recurs(timing, stretches) ? trifling_cpu_s : SIMGRID_LIMIT_S,
                              timer->exact, .stretches = stretches};
    bool played = choose_bodies(timing, times, &request, err);
    if (played && request.bodies.count > 0) {
        pack_request(timing, &request, &timer->request);
        played =
            subsimulate(timer->fork_server, simulate_bodies, &timer->request, &timer->answer, err);
        if (played)
            take_answer(&timer->answer, &request.bodies, times);
    }
    free(request.bodies.items);
    free(request.phases.items);
    return played;
}

/* For --exact: a job's every message is played on the fleet's own clock and links. */
#include "sim/cluster/fleet.h"

#include <math.h>
#include <stdlib.h>

/* About an hour of work. */
static const double max_messages = 1e9;

static void on_finish(void *context)
{
    struct attempt *attempt = context;
    attempt->saves_next = false;
    event_schedule(&attempt->fleet->queue, &attempt->next, engine_now());
}

static void on_new_phase(void *context)
{
    struct attempt *attempt = context;
    attempt_tell_work(
        attempt, engine_now(),
        step_timing_progress_of(&attempt->timing, attempt->presence->executor.cursor));
}

static bool check_size(const struct attempt *attempt)
{
    const struct fleet *fleet = attempt->fleet;
    const struct step_timing *timing = &attempt->timing;
    double steps = fmin(timing->steps - attempt->progress,
                        (fleet->queue.end_s - fleet_now(fleet)) / timing->current_step_s);
    double messages = step_timing_messages(timing);
    for (int i = 0; i < timing->count; i++)
        messages += timing->phases[i].phase->repeat;
    return steps * messages <= max_messages ||
           podsim_fail(fleet->err, PODSIM_INVALID,
                       "--exact would play %s messages, and the limit is %s; use fewer steps, or "
                       "leave it out",
                       show_count(steps * messages).text, show_count(max_messages).text);
}

static bool compile_collectives(struct attempt *attempt)
{
    struct fleet *fleet = attempt->fleet;
    struct presence *presence = attempt->presence;
    placement_number_links(&attempt->placement, &presence->view);
    if (!compiled_open(&presence->compiled, network_view_copy(&presence->view), fleet->err))
        return false;
    for (int i = 0; i < attempt->timing.count; i++) {
        const struct phase_timing *own = &attempt->timing.phases[i];
        for (int j = 0; j < own->phase->stream_count; j++)
            if (!compiled_add(&presence->compiled, own->phase->streams[j].collective,
                              own->cost->algorithms[j], fleet->err))
                return false;
    }
    return compiled_build(&presence->compiled, FAMILY_CHANNELS, &fleet->network, fleet->err);
}

static uint64_t hash_of_algorithms(const struct step_timing *timing)
{
    uint64_t hash = 0;
    for (const struct phase_timing *own = timing->phases; own < timing->phases + timing->count;
         own++)
        if (own->cost)
            hash = hash_bytes(hash, own->cost->algorithms, sizeof own->cost->algorithms);
    return hash;
}

bool exact_start(struct attempt *attempt)
{
    struct presence *presence = attempt->presence;
    struct step_executor *executor = &presence->executor;
    const struct step_timing *timing = &attempt->timing;
    if (!check_size(attempt) || (!presence->compiled.topology && !compile_collectives(attempt)))
        return false;
    /* Messages in flight go on, unless a fault has made `auto` choose afresh. */
    uint64_t algorithms = hash_of_algorithms(timing);
    if (algorithms != presence->algorithms)
        step_executor_stop(executor);
    presence->algorithms = algorithms;
    if (!executor->phases)
        *executor = (struct step_executor){
            .compiled = &presence->compiled,
            .phases = allocate(timing->count, sizeof(struct phase_state)),
            .phase_count = timing->count,
            .steps = timing->steps,
            .context = attempt,
            .changed_phase = attempt->fleet->options->worked ? on_new_phase : NULL,
            .finished = on_finish,
        };
    for (int i = 0; i < timing->count; i++) {
        const struct phase *phase = timing->phases[i].phase;
        executor->phases[i] = (struct phase_state){
            phase, phase->repeat, timing->phases[i].compute_s / attempt->speed, .scale = 1};
    }
    if (executor->is_suspended) {
        step_executor_resume(executor);
    } else {
        executor->cursor = step_timing_cursor_at(timing, attempt->progress);
        step_executor_start(executor);
    }
    return true;
}

double exact_stop(struct attempt *attempt)
{
    return step_timing_progress_of(&attempt->timing,
                                   step_executor_suspend(&attempt->presence->executor));
}

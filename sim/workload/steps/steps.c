#include "sim/workload/steps/steps.h"

#include "sim/workload/base/likely_group.h"
#include "sim/workload/base/step_runner.h"
#include "sim/workload/steps/phases.h"

#include <stdlib.h>

/* Jobs that have the very same `step` and request share one. */
struct written_step {
    struct step step;
    unsigned uses;
    int specs;
};

struct steps_spec {
    double count;
    struct written_step *written;
};

// clang-format off
static const struct key_table keys = {KEY_ROWS(
    {STEPS_KEY, KEY_AT(struct steps_spec, count), .is_required = true},
    {"step", "The phases of one step, which run in order.", KEY_LIST, .table = &phase_keys,
     .max = MAX_PHASES})};
// clang-format on

static bool read_step(const struct workload_input *input, struct field list,
                      struct written_step *out)
{
    const struct podsim_request *request = input->request;
    struct graph *graph = &out->step.graph;
    if (!phases_read(list, request->need == PODSIM_NEED_SLICE ? &request->shape : NULL, graph))
        return false;
    for (const struct op *op = graph->ops.items; op < graph->ops.items + graph->ops.count; op++) {
        if (op->kind == OP_COLLECTIVE && !collective_suits_job(input, &op->collective, list.err))
            return field_blame(list);
        out->uses |= (op->kind == OP_COLLECTIVE ? USES_LINKS | USES_HBM : 0) |
                     (op->flop > 0 ? USES_FLOPS : 0);
    }
    return step_compile(*graph, &out->step, list.err) || field_blame(list);
}

static bool read_spec(const struct workload_input *input, void **out,
                      struct workload_traits *traits)
{
    struct steps_spec *spec = *out = allocate(1, sizeof *spec);
    if (!keys_store(input->job, &keys, ANY_PLACE, spec))
        return false;
    struct field list = field_key(input->job, "step");
    const uintptr_t key[] = {(uintptr_t)list.json, (uintptr_t)input->request, input->min_slices};
    void **place = input->shared ? table_place(input->shared, key, sizeof key) : &(void *){NULL};
    bool is_new = !*place;
    spec->written = *place = is_new ? allocate(1, sizeof *spec->written) : *place;
    spec->written->specs++;
    if (is_new && !read_step(input, list, spec->written))
        return false;
    traits->uses |= spec->written->uses;
    traits->written_step = &spec->written->step;
    return true;
}

static void destroy(void *spec)
{
    struct written_step *written = ((struct steps_spec *)spec)->written;
    if (written && --written->specs == 0) {
        step_release(&written->step);
        free(written);
    }
    free(spec);
}

static void warn_of_barriers(struct field phases, workload_warner *warn, void *context)
{
    for (size_t i = 0; i < json_array_size(phases.json); i++) {
        struct field phase = field_item(&phases, i);
        struct field bytes = field_key(&phase, "bytes");
        if (bytes.json && field_is(field_key(&phase, "collective"), "barrier"))
            warn(context, bytes, "has no effect: a barrier moves no data");
        warn_of_barriers(field_key(&phase, "overlap"), warn, context);
    }
}

static void warn_of_keys(const struct field *job, workload_warner *warn, void *context)
{
    warn_of_barriers(field_key(job, "step"), warn, context);
}

static const struct step *step_of(void *spec, const struct job_chips *chips,
                                  struct podsim_error *err)
{
    (void)chips;
    (void)err;
    return &((struct steps_spec *)spec)->written->step;
}

static double step_count(const void *spec)
{
    return ((const struct steps_spec *)spec)->count;
}

static void *start(void *spec, const struct job_start *job, struct work_size *size,
                   struct podsim_error *err)
{
    return step_runner_start(step_of(spec, &job->chips, err), step_count(spec),
                             job_start_stretch(job), job, size, err);
}

const struct workload_type steps_workload = {
    .key = "step",
    .keys = &keys,
    .usage = "steps with step",
    .metrics = (const struct metric *const[]){&step_time_metric, NULL},
    .read = read_spec,
    .destroy = destroy,
    .warn_of_keys = warn_of_keys,
    .step = step_of,
    .step_count = step_count,
    .start = start,
    .resume = step_runner_resume,
    .pause = step_runner_pause,
    .stop = step_runner_stop,
};

#include "sim/cost/solo.h"

#include <math.h>

/* A probe plays only once. */
static double finished_s = NAN;

void solo_pack(struct parcel *request, const struct site *site, const struct collective *collective)
{
    PUT(request, *collective);
    parcel_put_array(request, collective->weights, collective->weight_count, sizeof(double));
    site_pack(site, request);
}

struct stage *solo_open(struct parcel *request, bool moves_data, struct podsim_error *err)
{
    static struct stage stage;
    static struct collective collective;
    TAKE(request, collective);
    collective.weights = parcel_take_array(request, &collective.weight_count, sizeof(double));
    if (!stage_open(&stage, site_unpack(request), err))
        return NULL;
    stage.moves_data = moves_data;
    return stage_add(&stage, &collective, NULL, err) ? &stage : NULL;
}

static void note_finish(void *context)
{
    (void)context;
    finished_s = engine_now();
    engine_stop();
}

bool solo_play(const struct act *act, struct execution_hooks hooks, double *time_s,
               struct podsim_error *err)
{
    hooks.finished = note_finish;
    execution_start(&act->program, 1, hooks);
    engine_run();
    *time_s = finished_s;
    return !isnan(finished_s) || fail_for_deadlock(act->algorithm, err);
}

bool fail_for_deadlock(const struct podsim_algorithm *algorithm, struct podsim_error *err)
{
    return podsim_fail(err, PODSIM_ILLEGAL_DECISION, "%s: its ranks wait for each other for ever",
                       algorithm->name);
}

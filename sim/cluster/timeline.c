/* Samples the state of the fleet over time. */
#include "sim/cluster/fleet.h"

#include "models/slice_names.h"

#include <math.h>
#include <stdlib.h>

enum { MAX_SAMPLES = 10000, SMALL_POD = 64 };

/* Ever larger requests for one kind of pod: the usual slices as the size doubles, and on an optical
 * pod every number of cubes. */
struct ladder {
    LIST(struct podsim_request) rungs;
    bool has_every_slice; /* as a small pod does; then one may fit where a smaller does not */
    size_t free_rungs;    /* at the last look */
};

static int size_of(const struct podsim_request *request)
{
    return request->need == PODSIM_NEED_SLICE ? podsim_shape_volume(&request->shape)
                                              : request->chips;
}

/* False if the pod has no slice that large. */
static bool rung_for(const struct pod_kind *kind, int chips, struct podsim_request *rung)
{
    if (kind->fabric == FABRIC_SWITCH) {
        *rung = (struct podsim_request){PODSIM_NEED_CHIPS, .chips = chips};
        return true;
    }
    *rung = (struct podsim_request){PODSIM_NEED_SLICE, .slices = 1};
    if (kind->fabric == FABRIC_OCS && chips >= CUBE_CHIPS) {
        rung->shape = (struct podsim_shape){PODSIM_AXES,
                                            {CUBE_EDGE, CUBE_EDGE, chips / CUBE_CHIPS * CUBE_EDGE}};
        return true;
    }
    const struct podsim_shape cube = {PODSIM_AXES, {CUBE_EDGE, CUBE_EDGE, CUBE_EDGE}};
    return slice_round_up(kind->model, chips, kind->fabric == FABRIC_OCS ? &cube : &kind->shape,
                          false, &rung->shape);
}

static int by_size(const void *a, const void *b)
{
    return size_of(a) - size_of(b);
}

static void list_every_slice(const struct pod_kind *kind, int index, struct ladder *ladder)
{
    for (int corner = 0; corner < podsim_shape_volume(&kind->shape); corner++) {
        struct podsim_request rung = {PODSIM_NEED_SLICE, .shape = kind->shape, .slices = 1,
                                      .barred_kinds = ~((uint64_t)1 << index)};
        podsim_shape_locate(&kind->shape, corner, rung.shape.size);
        for (int axis = 0; axis < PODSIM_AXES; axis++)
            rung.shape.size[axis]++;
        if (slice_check(kind->model, &rung.shape, false, NULL))
            APPEND(ladder->rungs, rung);
    }
    if (ladder->rungs.count > 0)
        qsort(ladder->rungs.items, ladder->rungs.count, sizeof *ladder->rungs.items, by_size);
}

static void build_ladder(const struct pod_kind *kind, int index, struct ladder *ladder)
{
    int all = kind->each[UNIT_CHIP];
    ladder->has_every_slice =
        all <= SMALL_POD && (kind->fabric == FABRIC_MESH || kind->fabric == FABRIC_TORUS);
    if (ladder->has_every_slice) {
        list_every_slice(kind, index, ladder);
        return;
    }
    struct podsim_request rung;
    for (int chips = 1; rung_for(kind, chips, &rung);) {
        rung.barred_kinds = ~((uint64_t)1 << index);
        APPEND(ladder->rungs, rung);
        int size = size_of(&rung);
        if (size >= all)
            break;
        chips = kind->fabric == FABRIC_OCS && size >= CUBE_CHIPS ? size + CUBE_CHIPS : 2 * size;
        chips = chips < all ? chips : all;
    }
}

/* A search that fails is the costly kind, and going on from the last answer seldom needs two. */
static int highest_free_rung(const struct podsim_space *space, struct ladder *ladder)
{
    const struct podsim_request *rungs = ladder->rungs.items;
    size_t last = ladder->has_every_slice ? ladder->rungs.count : ladder->free_rungs;
    size_t count = last;
    while (count < ladder->rungs.count && podsim_space_has_room(space, &rungs[count]))
        count++;
    while (count <= last && count > 0 && !podsim_space_has_room(space, &rungs[count - 1]))
        count--;
    ladder->free_rungs = count;
    return count > 0 ? size_of(&rungs[count - 1]) : 0;
}

static int largest_free_slice(struct fleet *fleet)
{
    const struct pods *pods = &fleet->scenario->pods;
    struct sampler *sampler = &fleet->sampler;
    if (!sampler->ladders) {
        sampler->ladders = allocate(pods->kind_count, sizeof *sampler->ladders);
        for (int i = 0; i < pods->kind_count; i++)
            build_ladder(&pods->kinds[i],
                         fleet->hardware->views[pods->kinds[i].first[UNIT_POD]].kind,
                         &sampler->ladders[i]);
    }
    int largest = 0;
    for (int i = 0; i < pods->kind_count; i++) {
        int own = highest_free_rung(fleet->hardware->space, &sampler->ladders[i]);
        largest = own > largest ? own : largest;
    }
    return largest;
}

/* Keeps the moments that were current at multiples of a longer gap. */
static void thin_out(struct fleet *fleet, double until_s)
{
    struct timeline_sample *moments = fleet->outcome->timeline.items;
    size_t count = fleet->outcome->timeline.count;
    double gap_s = fleet->sampler.gap_s = until_s / (MAX_SAMPLES / 2.0);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (i == count - 1 || ceil(moments[i].time_s / gap_s) * gap_s < moments[i + 1].time_s)
            moments[kept++] = moments[i];
    fleet->outcome->timeline.count = kept;
    fleet->sampler.samples = MAX_SAMPLES / 2;
}

static bool differ(const struct timeline_sample *a, const struct timeline_sample *b)
{
    return a->queued_jobs != b->queued_jobs || a->running_jobs != b->running_jobs ||
           a->healthy_chips != b->healthy_chips || a->busy_chips != b->busy_chips ||
           a->largest_free_slice != b->largest_free_slice;
}

void timeline_sample(struct fleet *fleet, double since_s, double until_s)
{
    double gap_s = fleet->sampler.gap_s;
    double next_s = gap_s > 0 ? ceil(since_s / gap_s) * gap_s : since_s;
    if (!fleet->options->details || next_s >= until_s)
        return;
    /* Moments that repeat the last are not kept, but they cost as much to look at. */
    if (++fleet->sampler.samples == MAX_SAMPLES)
        thin_out(fleet, since_s);
    const int *unheld = fleet->ledger.unheld;
    int chips = fleet->scenario->pods.total[UNIT_CHIP];
    const struct timeline_sample moment = {
        .time_s = since_s,
        .queued_jobs = (int)fleet->queued_jobs,
        .running_jobs = (int)fleet->attempts,
        .healthy_chips = chips - fleet->ledger.down_chips,
        .busy_chips = chips - unheld[CHIP_USABLE] - unheld[CHIP_DRAINED] - unheld[CHIP_DOWN],
        .largest_free_slice = largest_free_slice(fleet),
    };
    size_t count = fleet->outcome->timeline.count;
    if (count == 0 || isinf(until_s) || differ(&moment, &fleet->outcome->timeline.items[count - 1]))
        APPEND(fleet->outcome->timeline, moment);
}

void timeline_release(struct fleet *fleet)
{
    for (int i = 0; fleet->sampler.ladders && i < fleet->scenario->pods.kind_count; i++)
        free(fleet->sampler.ladders[i].rungs.items);
    free(fleet->sampler.ladders);
}

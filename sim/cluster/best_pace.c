#include "sim/cluster/best_pace.h"

#include "sim/cluster/trial.h"

#include <glib.h>
#include <limits.h>
#include <stdlib.h>

struct search {
    struct run_context *run;
    const struct job_template *job_template;
    const struct pod_kind *pool;
    double unit_s; /* the least so far */
};

void best_paces_release(struct best_paces *paces)
{
    table_release(&paces->known, free);
}

/* Releases the allocation. One that the job's collectives do not suit is passed over. */
static bool try_allocation(struct search *search, struct podsim_allocation *allocation)
{
    struct run_context *run = search->run;
    struct placement placement =
        placement_open(run->empty, search->job_template->request, allocation);
    struct work_size size = {0};
    bool measured = trial_measure(run, search->job_template, &placement, &size, run->err);
    if (measured)
        search->unit_s = fmin(search->unit_s, size.unit_s);
    placement_release(&placement);
    podsim_allocation_release(allocation);
    return measured || run->err->status == PODSIM_INVALID;
}

static bool try_slices(struct search *search)
{
    const struct run_context *run = search->run;
    struct podsim_allocation allocation = {0};
    return trial_place(run, podsim_placement_at(0), search->job_template->request,
                       (int)(search->pool - run->config.pods->kinds), &allocation) &&
           (allocation.count == 0 || try_allocation(search, &allocation));
}

/* Of the boxes of so many chips that fit in `grid`, that with the shortest sides; or `grid`. */
static struct podsim_shape compact_box(struct podsim_shape grid, int chips)
{
    struct podsim_shape best = grid;
    int least = INT_MAX;
    for (int x = 1; x <= grid.size[0]; x++) {
        for (int y = 1; chips % x == 0 && y <= grid.size[1]; y++) {
            int z = chips / x / y;
            if (x * y * z == chips && z <= grid.size[2] && x + y + z < least) {
                best = (struct podsim_shape){grid.axes, {x, y, z}};
                least = x + y + z;
            }
        }
    }
    return best;
}

/* Takes the first chips of a box at the corner of the pool's first pod. */
static bool try_box(struct search *search, const struct podsim_shape *box, int count)
{
    const struct pod_kind *pool = search->pool;
    g_autofree int *chips = allocate(count, sizeof *chips);
    for (int rank = 0; rank < count; rank++) {
        int at[PODSIM_AXES];
        podsim_shape_locate(box, rank, at);
        chips[rank] = pool->first[UNIT_CHIP] + podsim_shape_index(&pool->shape, at);
    }
    if (chips[count - 1] >= pool->first[UNIT_CHIP] + pool->each[UNIT_CHIP])
        return true; /* the mesh is cut short */
    struct podsim_allocation allocation = {0};
    return podsim_allocation_set(&allocation, search->run->empty->space,
                                 search->job_template->request, chips, count, search->run->err) &&
           try_allocation(search, &allocation);
}

/* The lowest ids may beat the most compact box, since whole rows wrap round. */
static bool try_loose_chips(struct search *search, int count)
{
    const struct podsim_shape *grid = &search->pool->shape;
    struct podsim_shape box = compact_box(*grid, count);
    return try_box(search, grid, count) &&
           (search->pool->fabric == FABRIC_SWITCH || try_box(search, &box, count));
}

double best_unit_s(struct best_paces *paces, const struct job_record *job,
                   const struct podsim_allocation *held)
{
    const struct job_template *job_template = job->job_template;
    enum podsim_need need = job_template->request->need;
    if (!(job_template->workload->traits.uses & USES_LINKS) || need == PODSIM_NEED_THESE ||
        job_template->workload->type->draw_duration || job_template->workload->type->service)
        return INFINITY;
    struct search search = {paces->run, job_template,
                            hardware_pod_of(paces->run->empty, held->chips[0])->kind, INFINITY};
    /* There may be a template for each job, and many with the same step. */
    const struct workload *workload = job_template->workload;
    const struct step *step = workload->traits.written_step;
    const void *key[] = {step && workload->type->step_count(workload->spec) > 0 ? (const void *)step
                                                                                : job_template,
                         job_template->request, search.pool};
    void **place = table_place(&paces->known, key, sizeof key);
    if (!*place) {
        if (!(need == PODSIM_NEED_SLICE ? try_slices(&search)
                                        : try_loose_chips(&search, held->count)))
            run_fail(paces->run, job);
        *place = duplicate(&search.unit_s, 1, sizeof search.unit_s);
    }
    return *(const double *)*place;
}

/* How much memory a run with real data can take. */
#include "sim/verify/test_data.h"
#include "support/quantity.h"
#include "support/table.h"

#include <math.h>

#define LIMIT_BYTES 0x1p32

enum {
    BYTES_PER_STEP = sizeof(struct podsim_step) + 128, /* with what an executor keeps on it */
    SAMPLED_RANKS = 64,
};

struct memory_need {
    double data_bytes; /* grows with the size of the collective */
    double step_bytes; /* does not */
    double size_bytes; /* the longest input or output */
};

struct estimator {
    const struct podsim_algorithm *algorithm;
    const struct podsim_call *call;
    const struct podsim_group *group;
    struct podsim_plan plan;
    struct memory_need total;
};

/* The caller's buffer, and its padded copy if the plan needs a longer one. */
static double buffer_elements(uint64_t given, uint64_t planned)
{
    return (double)given + (planned > given ? (double)planned : 0);
}

/* Sends wait for nobody, so at worst all are in flight together. */
static double sent_elements(const struct podsim_plan *plan)
{
    double elements = 0;
    for (int i = 0; i < plan->count; i++)
        if (plan->steps[i].action == PODSIM_SEND)
            elements += (double)podsim_range_elements(&plan->steps[i].from);
    return elements;
}

/* Counts a rank as standing for `weight` like it. */
static bool add_rank(struct estimator *estimator, int rank, double weight, struct podsim_error *err)
{
    struct podsim_plan *plan = &estimator->plan;
    if (!podsim_plan_build(estimator->algorithm, estimator->call, estimator->group, rank, plan,
                           err))
        return false;
    struct podsim_lengths lengths = podsim_call_lengths(estimator->call, estimator->group, rank);
    double size = (double)podsim_type_size(estimator->call->type);
    double elements = buffer_elements(lengths.input, plan->length[PODSIM_INPUT]) +
                      buffer_elements(lengths.output, plan->length[PODSIM_OUTPUT]) +
                      (double)plan->length[PODSIM_SCRATCH] + sent_elements(plan);

    struct memory_need *total = &estimator->total;
    total->data_bytes += weight * elements * size;
    total->step_bytes += weight * plan->count * BYTES_PER_STEP;
    total->size_bytes =
        fmax(total->size_bytes, size * fmax((double)lengths.input, (double)lengths.output));
    return true;
}

/* Planning every rank of a large group takes too long, so a rank drawn from each interval stands
 * for it. Roots are unlike the rest, and are counted apart. */
static bool add_ranks(struct estimator *estimator, struct podsim_error *err)
{
    const struct podsim_call *call = estimator->call;
    bool rooted = podsim_operation_has_root(call->operation);
    int ranks = podsim_group_ranks(estimator->group);
    int interval = (ranks + SAMPLED_RANKS - 1) / SAMPLED_RANKS;
    for (int first = 0; first < ranks && estimator->total.step_bytes <= LIMIT_BYTES;
         first += interval) {
        int width = interval < ranks - first ? interval : ranks - first;
        int rank = first + (int)(hash_mix((uint64_t)first) % (uint64_t)width);
        bool is_root = rooted && podsim_team_position(estimator->group, call, rank) == call->root;
        if (!is_root && !add_rank(estimator, rank, width, err))
            return false;
    }
    struct podsim_group team = podsim_team(estimator->group, call);
    int teams = ranks / podsim_group_ranks(&team);
    return !rooted || add_rank(estimator, podsim_team_member(estimator->group, call, 0, call->root),
                               teams, err);
}

static bool check_size(const struct estimator *estimator, struct podsim_error *err)
{
    const struct memory_need *total = &estimator->total;
    double needed = total->data_bytes + total->step_bytes;
    if (needed <= LIMIT_BYTES)
        return true;

    struct short_text limit = show_quantity(LIMIT_BYTES, QUANTITY_SIZE);
    double size = total->size_bytes * (LIMIT_BYTES - total->step_bytes) / total->data_bytes;
    if (total->step_bytes >= LIMIT_BYTES || size < 1)
        return podsim_fail(err, PODSIM_INVALID,
                           "%s on %s ranks has too many steps to move real data within %s; use "
                           "fewer ranks or another algorithm",
                           estimator->algorithm->name,
                           show_count(podsim_group_ranks(estimator->group)).text, limit.text);
    return podsim_fail(err, PODSIM_INVALID,
                       "moving real data would take %s of memory, and the limit is %s; a size of "
                       "%s would fit",
                       show_quantity(needed, QUANTITY_SIZE).text, limit.text,
                       show_quantity(exp2(floor(log2(size))), QUANTITY_SIZE).text);
}

bool test_data_fits(const struct podsim_algorithm *algorithm, const struct podsim_call *call,
                    const struct podsim_group *group, struct podsim_error *err)
{
    struct estimator estimator = {.algorithm = algorithm, .call = call, .group = group};
    bool fits = podsim_algorithm_applies(algorithm, call, group, err) &&
                add_ranks(&estimator, err) && check_size(&estimator, err);
    podsim_plan_release(&estimator.plan);
    return fits;
}

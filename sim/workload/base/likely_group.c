#include "sim/workload/base/likely_group.h"

#include "sim/network/listed_collective.h"
#include "support/limits.h"

/* The group that a job would form in a pod of this kind, as far as that can be known now. */
static struct podsim_group likely_group(const struct podsim_request *request,
                                        const struct pod_kind *kind)
{
    if (request->need == PODSIM_NEED_SLICE)
        return (struct podsim_group){request->shape, .islands = request->slices};
    struct podsim_group group = podsim_group_flat(
        request->chips > 0 && request->chips < MAX_FLEET_CHIPS ? request->chips : MAX_FLEET_CHIPS);
    group.switched = kind->fabric == FABRIC_SWITCH;
    return group;
}

static bool suits_group(struct collective collective, struct podsim_group group,
                        struct podsim_error *err)
{
    if (collective.groups)
        group = listed_collective_make_plain(&collective, &group);
    collective.bytes = 0;
    struct podsim_call call = collective_call(&collective, &group);
    bool applies = podsim_algorithm_applies(
        collective.algorithm ? collective.algorithm : podsim_algorithm_at(0), &call, &group, err);
    collective_call_release(&call);
    return applies;
}

static bool suits_fewest_slices(const struct collective *collective, struct podsim_group group,
                                int min_slices, struct podsim_error *err)
{
    struct podsim_error why;
    group.islands = min_slices;
    return min_slices == 0 || suits_group(*collective, group, &why) ||
           podsim_fail(err, why.status, "with only its min_slices of %d, %s", min_slices,
                       why.message);
}

bool collective_suits_job(const struct workload_input *input, const struct collective *collective,
                          struct podsim_error *err)
{
    for (int kind = 0; kind < input->pods->kind_count; kind++) {
        if (input->request->barred_kinds >> kind & 1)
            continue;
        struct podsim_group group = likely_group(input->request, &input->pods->kinds[kind]);
        if (!suits_group(*collective, group, err) ||
            !suits_fewest_slices(collective, group, input->min_slices, err))
            return false;
    }
    return true;
}

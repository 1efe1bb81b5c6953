#include "sim/workload/base/likely_group.h"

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

bool collective_suits_request(const struct pods *pods, const struct podsim_request *request,
                              struct collective collective, struct podsim_error *err)
{
    collective.bytes = 0;
    const struct podsim_algorithm *algorithm =
        collective.algorithm ? collective.algorithm : podsim_algorithm_at(0);
    bool applies = true;
    for (int kind = 0; applies && kind < pods->kind_count; kind++) {
        if (request->barred_kinds >> kind & 1)
            continue;
        struct podsim_group group = likely_group(request, &pods->kinds[kind]);
        struct podsim_call call = collective_call(&collective, &group);
        applies = podsim_algorithm_applies(algorithm, &call, &group, err);
        collective_call_release(&call);
    }
    return applies;
}

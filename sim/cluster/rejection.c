#include "sim/cluster/rejection.h"

/* Of the pods that the request may use; NULL if there is none. */
static const struct pod_kind *largest_kind(const struct pods *pods,
                                           const struct podsim_request *request)
{
    const struct pod_kind *largest = NULL;
    double most = 0;
    for (int i = 0; i < pods->kind_count; i++) {
        const struct pod_kind *kind = &pods->kinds[i];
        double size = kind->each[UNIT_CHIP] *
                      (request->need == PODSIM_NEED_MEMORY ? (double)kind->model->hbm : 1);
        if (!((request->barred_kinds | request->barred_pools) >> i & 1) && size > most) {
            largest = kind;
            most = size;
        }
    }
    return largest;
}

static const char *advice_on_spanning(const struct pod_kind *kind, double chips)
{
    double each = kind->each[UNIT_CHIP];
    return kind->fabric != FABRIC_SWITCH && chips > each && chips <= each * kind->count
               ? "; to span pods, ask for several slices"
               : "";
}

static bool refuse_slice(const struct podsim_request *request, const struct pod_kind *kind,
                         struct podsim_error *why)
{
    struct short_text shape = show_shape(&request->shape);
    if (request->twisted && kind->fabric != FABRIC_OCS)
        return podsim_fail(why, PODSIM_INVALID,
                           "a twisted %s slice needs optical switches: fabric ocs", shape.text);
    if (request->slices > 1)
        return podsim_fail(why, PODSIM_INVALID,
                           "%d slices of %s do not fit in the pods of any one device",
                           request->slices, shape.text);
    if (kind->fabric == FABRIC_OCS && podsim_shape_volume(&request->shape) <= kind->each[UNIT_CHIP])
        return podsim_fail(why, PODSIM_INVALID,
                           "a slice of %s is neither whole 4x4x4 cubes nor part of one",
                           shape.text);
    return podsim_fail(why, PODSIM_INVALID, "a slice of %s does not fit in a pod of %s%s",
                       shape.text, show_shape(&kind->shape).text,
                       advice_on_spanning(kind, podsim_shape_volume(&request->shape)));
}

struct podsim_request least_request(const struct job_template *job_template)
{
    struct podsim_request request = *job_template->request;
    if (job_template->min_slices > 0) {
        request.most_slices = request.slices;
        request.slices = job_template->min_slices;
    }
    return request;
}

bool is_admitted(const struct hardware *empty, const struct job_template *job_template,
                 const struct podsim_request *request, struct podsim_error *why)
{
    if (podsim_space_has_room(empty->space, request))
        return true;
    if (podsim_space_lacks_only_power(empty->space, request))
        return podsim_fail(
            why, PODSIM_INVALID,
            "power: with its chips busy, even an empty pod would pass its power_cap");
    const struct pod_kind *kind = largest_kind(empty->config.pods, request);
    if (!kind)
        return podsim_fail(why, PODSIM_INVALID, "%s",
                           job_template->rejection ? job_template->rejection
                                                   : "none of its pools suits it");
    if (request->need == PODSIM_NEED_SLICE)
        return refuse_slice(request, kind, why);
    int chips = kind->each[UNIT_CHIP];
    if (request->need == PODSIM_NEED_MEMORY)
        return podsim_fail(why, PODSIM_INVALID, "it needs %s of memory, and a pod holds %s",
                           show_quantity((double)request->memory_bytes, QUANTITY_SIZE).text,
                           show_quantity(chips * (double)kind->model->hbm, QUANTITY_SIZE).text);
    return podsim_fail(why, PODSIM_INVALID, "it needs %s chips, and a pod has %s%s",
                       show_count(request->chips).text, show_count(chips).text,
                       advice_on_spanning(kind, request->chips));
}

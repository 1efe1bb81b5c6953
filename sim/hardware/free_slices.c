#include "sim/hardware/free_slices.h"

#include "models/slice_names.h"
#include "select/space_internal.h"

#include <stdlib.h>

enum { SMALL_POD = 64 };

/* Ever larger requests for one kind of pod: the usual slices as the size doubles, and on an optical
 * pod every number of cubes. */
struct size_steps {
    LIST(struct podsim_request) requests;
    bool has_every_slice; /* as a small pod does; then one may fit where a smaller does not */
    size_t free_count;    /* at the last look */
};

static int size_of(const struct podsim_request *request)
{
    return request->need == PODSIM_NEED_SLICE ? podsim_shape_volume(&request->shape)
                                              : request->chips;
}

/* False if the pod has no slice that large. */
static bool request_for(const struct pod_kind *kind, int chips, struct podsim_request *request)
{
    if (kind->fabric == FABRIC_SWITCH) {
        *request = (struct podsim_request){PODSIM_NEED_CHIPS, .chips = chips};
        return true;
    }
    *request = (struct podsim_request){PODSIM_NEED_SLICE, .slices = 1};
    if (kind->fabric == FABRIC_OCS && chips >= CUBE_CHIPS) {
        request->shape = (struct podsim_shape){
            PODSIM_AXES, {CUBE_EDGE, CUBE_EDGE, chips / CUBE_CHIPS * CUBE_EDGE}};
        return true;
    }
    const struct podsim_shape cube = {PODSIM_AXES, {CUBE_EDGE, CUBE_EDGE, CUBE_EDGE}};
    return slice_round_up(kind->model, chips, kind->fabric == FABRIC_OCS ? &cube : &kind->shape,
                          false, &request->shape);
}

static int by_size(const void *a, const void *b)
{
    return size_of(a) - size_of(b);
}

static void list_every_slice(const struct pod_kind *kind, int index, struct size_steps *steps)
{
    for (int corner = 0; corner < podsim_shape_volume(&kind->shape); corner++) {
        struct podsim_request request = {PODSIM_NEED_SLICE, .shape = kind->shape, .slices = 1,
                                         .barred_kinds = ~((uint64_t)1 << index)};
        podsim_shape_locate(&kind->shape, corner, request.shape.size);
        for (int axis = 0; axis < PODSIM_AXES; axis++)
            request.shape.size[axis]++;
        if (slice_check(kind->model, &request.shape, false, NULL))
            APPEND(steps->requests, request);
    }
    if (steps->requests.count > 0)
        qsort(steps->requests.items, steps->requests.count, sizeof *steps->requests.items, by_size);
}

static void list_sizes(const struct pod_kind *kind, int index, struct size_steps *steps)
{
    int all = kind->each[UNIT_CHIP];
    steps->has_every_slice =
        all <= SMALL_POD && (kind->fabric == FABRIC_MESH || kind->fabric == FABRIC_TORUS);
    if (steps->has_every_slice) {
        list_every_slice(kind, index, steps);
        return;
    }
    struct podsim_request request;
    for (int chips = 1; request_for(kind, chips, &request);) {
        request.barred_kinds = ~((uint64_t)1 << index);
        APPEND(steps->requests, request);
        int size = size_of(&request);
        if (size >= all)
            break;
        chips = kind->fabric == FABRIC_OCS && size >= CUBE_CHIPS ? size + CUBE_CHIPS : 2 * size;
        chips = chips < all ? chips : all;
    }
}

static struct podsim_space_change change_since_last(struct free_slices *search)
{
    const struct hardware *hardware = search->hardware;
    struct podsim_space_change change = {true, true};
    if (!search->last)
        search->last = checked(podsim_space_clone(hardware->space, NULL));
    else if (search->hardware_changes == hardware->changes && !hardware->links)
        change = podsim_space_change_since(hardware->space, search->last);
    podsim_space_copy(search->last, hardware->space);
    search->hardware_changes = hardware->changes;
    return change;
}

/* A search that fails is the costly kind, and going on from the last answer seldom needs two. */
static int largest_free_size(const struct podsim_space *space, struct size_steps *steps,
                             struct podsim_space_change change)
{
    const struct podsim_request *requests = steps->requests.items;
    size_t last = steps->free_count;
    if (steps->has_every_slice && change.has_freed) {
        last = steps->requests.count;
        change.has_taken = true;
    }
    size_t count = last;
    while (change.has_freed && count < steps->requests.count &&
           podsim_space_fits(space, &requests[count]))
        count++;
    while (change.has_taken && count <= last && count > 0 &&
           !podsim_space_fits(space, &requests[count - 1]))
        count--;
    steps->free_count = count;
    return count > 0 ? size_of(&requests[count - 1]) : 0;
}

int largest_free_slice(struct free_slices *search)
{
    const struct pods *pods = search->hardware->config.pods;

    if (!search->steps) {
        search->steps = allocate(pods->kind_count, sizeof *search->steps);
        for (int i = 0; i < pods->kind_count; i++)
            list_sizes(&pods->kinds[i],
                       search->hardware->views[pods->kinds[i].first[UNIT_POD]].kind,
                       &search->steps[i]);
    }
    struct podsim_space_change change = change_since_last(search);
    int largest = 0;
    for (int i = 0; i < pods->kind_count; i++) {
        int own = largest_free_size(search->hardware->space, &search->steps[i], change);
        largest = own > largest ? own : largest;
    }
    return largest;
}

void free_slices_release(struct free_slices *search)
{
    for (int i = 0; search->steps && i < search->hardware->config.pods->kind_count; i++)
        free(search->steps[i].requests.items);
    free(search->steps);
    podsim_space_destroy(search->last);
}

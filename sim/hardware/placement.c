#include "sim/hardware/placement.h"

#include "podsim/group.h"
#include "select/slice_links.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>

/* Chips numbered within their pod. */
static int *local_chips(const struct pod *pod, const int *chips, int count)
{
    int *local = allocate(count, sizeof *local);
    for (int i = 0; i < count; i++)
        local[i] = chips[i] - pod->first_chip;
    return local;
}

static const struct podsim_pod *view_of(const struct hardware *hardware, const struct pod *pod)
{
    return &hardware->views[pod - hardware->pods];
}

static void isolate_slices(struct placement *placement)
{
    const struct podsim_request *request = placement->request;
    int volume = podsim_shape_volume(&request->shape);
    placement->pod_axes = allocate(request->slices, sizeof *placement->pod_axes);
    for (int i = 0; i < request->slices; i++) {
        const int *chips = placement->chips + (size_t)i * volume;
        const struct pod *pod = hardware_pod_of(placement->hardware, chips[0]);
        struct podsim_slice slice;
        podsim_slice_orient(view_of(placement->hardware, pod), &request->shape, request->twisted,
                            chips, pod->first_chip, &slice); /* the scheduler has checked it */
        memcpy(placement->pod_axes[i], slice.pod_axis, sizeof slice.pod_axis);
        /* Slices of one job work alike, so an axis wraps only if it does in all. */
        for (int axis = 0; i > 0 && axis < PODSIM_AXES; axis++)
            slice.spec.wrap[axis] &= placement->spec.wrap[axis];
        placement->spec = slice.spec;
    }
    placement->spec.islands = request->slices;
    placement->spec.chips = placement->count;
    placement->is_isolated = true;
}

static bool is_ascending(const struct placement *placement)
{
    for (int i = 1; i < placement->count; i++)
        if (placement->chips[i] < placement->chips[i - 1])
            return false;
    return true;
}

/* On a ring, the short way between the ends of a box may lie outside it. */
static bool is_closed_box(const struct placement *placement, const struct podsim_group *group)
{
    const struct podsim_topology_spec *pod = podsim_topology_spec(placement->pod->topology);
    bool is_run =
        placement->chips[placement->count - 1] - placement->chips[0] == placement->count - 1;
    if (group->shape.axes != pod->shape.axes || (pod->shape.axes == 1 && !is_run))
        return false;
    for (int axis = 0; axis < PODSIM_AXES; axis++)
        if (pod->wrap[axis] && !group->wrap[axis] &&
            2 * (group->shape.size[axis] - 1) >= pod->shape.size[axis])
            return false;
    return true;
}

static void isolate_chips(struct placement *placement)
{
    placement->spec = *podsim_topology_spec(placement->pod->topology);
    placement->is_isolated = is_ascending(placement);
    if (!placement->is_isolated || placement->count == placement->spec.chips)
        return;
    g_autofree int *local = local_chips(placement->pod, placement->chips, placement->count);
    g_autofree int *starts = allocate((size_t)placement->count + 1, sizeof *starts);
    struct podsim_group group =
        podsim_group_of(placement->pod->topology, local, placement->count, starts);
    placement->is_isolated =
        group.switched ? !group.island_starts : is_closed_box(placement, &group);
    placement->spec.shape = group.shape;
    placement->spec.islands = group.islands;
    placement->spec.chips = placement->count;
    memcpy(placement->spec.wrap, group.wrap, sizeof group.wrap);
}

struct placement placement_open(const struct hardware *hardware,
                                const struct podsim_request *request,
                                const struct podsim_allocation *allocation)
{
    struct placement placement = {hardware, request, allocation->chips, allocation->count,
                                  .pod = hardware_pod_of(hardware, allocation->chips[0])};
    if (request->need == PODSIM_NEED_SLICE)
        isolate_slices(&placement);
    else
        isolate_chips(&placement);
    return placement;
}

void placement_release(struct placement *placement)
{
    free(placement->pod_axes);
    *placement = (struct placement){0};
}

/* For a link of an isolated placement. */
static int fleet_link(const struct placement *placement, int link)
{
    int rank = podsim_link_chip(link);
    int port = (int)podsim_link_port(link);
    if (placement->pod_axes && port < PODSIM_AXES)
        port = placement->pod_axes[rank / podsim_shape_volume(&placement->spec.shape)][port];
    return podsim_link(placement->chips[rank], (enum podsim_port)port);
}

static bool has_impaired_port(const struct placement *placement, int rank)
{
    return placement->hardware->impaired_ports[placement->chips[rank]] > 0;
}

/* A quick look, which also sees links that lead away from its chips. */
static bool is_beside_impairment(const struct placement *placement)
{
    int volume =
        placement->pod_axes ? podsim_shape_volume(&placement->spec.shape) : placement->count;
    for (int first = 0; first < placement->count; first += volume) {
        if (hardware_pod_of(placement->hardware, placement->chips[first])->impaired_links == 0)
            continue;
        for (int rank = first; rank < first + volume; rank++)
            if (has_impaired_port(placement, rank))
                return true;
    }
    return false;
}

static void add_impairment(struct network_view *view, int link, const struct link *state)
{
    APPEND(view->impairments, (struct impairment){link, state->share, state->traffic_bytes_per_s});
}

static void add_isolated_impairments(const struct placement *placement, struct network_view *view)
{
    if (!is_beside_impairment(placement))
        return;
    struct podsim_topology *own = checked(podsim_topology_create(&placement->spec, NULL));
    for (int link = 0; link < placement->count * PODSIM_PORTS; link++) {
        if (!has_impaired_port(placement, podsim_link_chip(link)))
            continue;
        const struct link *state =
            hardware_impairment(placement->hardware, fleet_link(placement, link));
        if (state && podsim_topology_has_link(own, link))
            add_impairment(view, link, state);
    }
    podsim_topology_destroy(own);
}

static bool has_failed_link(const struct placement *placement)
{
    struct network_view view = {.spec = placement->spec};
    add_isolated_impairments(placement, &view);
    bool failed = network_view_has_failed_link(&view);
    network_view_release(&view);
    return failed;
}

/* Each slice must hold together without the network. */
static bool any_slice_is_cut(const struct placement *placement)
{
    struct network_view view = {.spec = placement->spec};
    add_isolated_impairments(placement, &view);
    for (int rank = 0; view.spec.islands > 1 && rank < placement->count; rank++)
        APPEND(view.impairments,
               (struct impairment){.link = podsim_link(rank, PODSIM_PORT_NETWORK)});
    struct podsim_topology *own = checked(network_view_topology(&view, NULL));
    g_autofree int *labels = allocate(placement->count, sizeof *labels);
    int parts = 0;
    bool is_cut = podsim_topology_partition(own, labels, &parts, NULL) && parts > view.spec.islands;
    podsim_topology_destroy(own);
    network_view_release(&view);
    return is_cut;
}

bool placement_needs_network(const struct placement *placement)
{
    const struct pods *pods = placement->hardware->config.pods;
    if (placement->pod->kind->fabric != FABRIC_SWITCH)
        return placement->request->slices > 1;
    for (int i = 1; i < placement->count; i++)
        if (pods_host_of(pods, placement->chips[i]) != pods_host_of(pods, placement->chips[0]))
            return true;
    return false;
}

bool placement_is_cut(const struct placement *placement)
{
    if (placement->spec.islands > 1 && placement->pod_axes && placement->hardware->dcn.share == 0)
        return true;
    if (placement->pod_axes)
        return is_beside_impairment(placement) && any_slice_is_cut(placement);
    const int *parts = placement->pod->connectivity.parts;
    int first = placement->pod->first_chip;
    for (int i = 1; parts && i < placement->count; i++)
        if (parts[placement->chips[i] - first] != parts[placement->chips[0] - first])
            return true;
    return false;
}

static void list_vital_links_of(const struct placement *placement, int slice,
                                struct int_list *links)
{
    const struct podsim_shape *shape = &placement->spec.shape;
    int volume = podsim_shape_volume(shape);
    const int *chips = placement->chips + (size_t)slice * volume;
    const struct pod *pod = hardware_pod_of(placement->hardware, chips[0]);
    bool spares_faces = podsim_slice_reroutes_faces(view_of(placement->hardware, pod), shape,
                                                    chips[0] - pod->first_chip);
    for (int rank = 0; rank < volume; rank++) {
        int own[PODSIM_AXES];
        int in_pod[PODSIM_AXES];
        podsim_shape_locate(shape, rank, own);
        podsim_shape_locate(&pod->kind->shape, chips[rank] - pod->first_chip, in_pod);
        for (int axis = 0; axis < PODSIM_AXES; axis++) {
            int port = placement->pod_axes[slice][axis];
            bool exists = own[axis] + 1 < shape->size[axis] ||
                          (placement->spec.wrap[axis] && shape->size[axis] >= 3);
            if (exists && !(spares_faces && podsim_leaves_cube(in_pod[port])))
                APPEND(*links, podsim_link(chips[rank], (enum podsim_port)port));
        }
    }
}

void placement_list_vital_links(const struct placement *placement, struct int_list *links)
{
    if (!placement->pod_axes || placement->pod->kind->model->reroutes == PODSIM_REROUTES_ALL)
        return;
    for (int slice = 0; slice < placement->request->slices; slice++)
        list_vital_links_of(placement, slice, links);
}

int placement_failed_vital_link(const struct placement *placement)
{
    struct int_list links = {0};
    if (is_beside_impairment(placement))
        placement_list_vital_links(placement, &links);
    int failed = -1;
    for (size_t i = 0; i < links.count && failed < 0; i++) {
        const struct link *state = hardware_impairment(placement->hardware, links.items[i]);
        failed = state && state->share == 0 ? links.items[i] : -1;
    }
    free(links.items);
    return failed;
}

/* A box that is no slice goes round a failed link by way of the pod. */
static bool needs_pod_links(const struct placement *placement)
{
    bool can_detour_outside =
        !placement->pod_axes && placement->count < placement->pod->kind->each[UNIT_CHIP];
    return !placement->is_isolated || (can_detour_outside && has_failed_link(placement));
}

/* Uplinks matter only where they are thinner than the chips' own links together. */
static void add_uplinks(const struct placement *placement, struct network_view *view)
{
    const struct pod_kind *kind = placement->pod->kind;
    if (!placement->pod_axes || kind->model->dcn_oversubscription == 1)
        return;
    bool spans_pods = false;
    for (int rank = 0; rank < placement->count;
         rank += podsim_shape_volume(&placement->spec.shape)) {
        const struct pod *pod = hardware_pod_of(placement->hardware, placement->chips[rank]);
        APPEND(view->island_pods, (int)(pod - placement->hardware->pods));
        spans_pods = spans_pods || pod != placement->pod;
    }
    if (spans_pods)
        view->uplink_bytes_per_s = kind->each[UNIT_CHIP] * kind->model->dcn.bytes_per_s /
                                   kind->model->dcn_oversubscription;
    else
        view->island_pods.count = 0;
}

static struct network_view bare_view(const struct placement *placement, bool uses_pod_links)
{
    const struct device_model *model = placement->pod->kind->model;
    struct network_view view = {
        .spec = uses_pod_links ? *podsim_topology_spec(placement->pod->topology) : placement->spec,
        .memory_bytes_per_s = collective_memory_bandwidth(model),
        .launch_overhead_s = model->launch_overhead_s,
    };
    view.spec.network = model->dcn;
    if (uses_pod_links)
        view.chips =
            (struct int_list){local_chips(placement->pod, placement->chips, placement->count),
                              placement->count, placement->count};
    add_uplinks(placement, &view);
    return view;
}

struct network_view placement_healthy_view(const struct placement *placement)
{
    return bare_view(placement, !placement->is_isolated);
}

static void add_pod_impairments(const struct placement *placement, struct network_view *view)
{
    const struct pod *pod = placement->pod;
    for (int link = 0; link < pod->kind->each[UNIT_LINK]; link++) {
        const struct link *state =
            hardware_impairment(placement->hardware, pod_first_link(pod) + link);
        if (!connectivity_carries(&pod->connectivity, link))
            APPEND(view->impairments, (struct impairment){.link = link});
        else if (state)
            add_impairment(view, link, state);
    }
}

struct network_view placement_view(const struct placement *placement)
{
    bool uses_pod_links = needs_pod_links(placement);
    struct network_view view = bare_view(placement, uses_pod_links);
    if (uses_pod_links)
        add_pod_impairments(placement, &view);
    else
        add_isolated_impairments(placement, &view);

    const struct link *dcn = &placement->hardware->dcn;
    if (view.spec.islands > 1 && dcn->share > 0) {
        view.spec.network.bytes_per_s *= dcn->share;
        view.uplink_bytes_per_s *= dcn->share;
        view.network_traffic_bytes_per_s = dcn->traffic_bytes_per_s;
    }
    return view;
}

void placement_number_links(const struct placement *placement, struct network_view *view)
{
    view->first_fleet_link = pod_first_link(placement->pod);
    if (view->chips.count > 0 || view->fleet_links.count > 0)
        return;
    for (int link = 0; link < placement->count * PODSIM_PORTS; link++)
        APPEND(view->fleet_links, fleet_link(placement, link));
}

void placement_fill_footprint(const struct placement *placement, struct footprint *footprint)
{
    struct podsim_topology *own = checked(podsim_topology_create(&placement->spec, NULL));
    for (int link = 0; link < placement->count * PODSIM_PORTS; link++) {
        for (int inward = 0; inward < 2 && podsim_topology_has_link(own, link); inward++)
            APPEND(footprint->channels, podsim_channel(fleet_link(placement, link), inward));
    }
    sort_unique(&footprint->channels);
    podsim_topology_destroy(own);
}

#include "sim/network/internal/scale_model.h"

#include "collective/algorithms.h"

#include <glib.h>
#include <math.h>

/* What the model's links have, for each unit that the real ones do. */
struct link_scales {
    struct podsim_link_speed link;
    struct podsim_link_speed network;
};

/* By chip, plus one; 0 for a chip that has none. The caller frees them. */
static int *ranks_of_chips(const struct collective_instance *instance)
{
    int *ranks = allocate(podsim_topology_spec(instance->layout->topology)->chips, sizeof *ranks);
    for (int rank = 0; rank < instance_ranks(instance); rank++)
        ranks[podsim_layout_chip(instance->layout, rank)] = rank + 1;
    return ranks;
}

static bool fails_beside_idle_chips(const struct network_view *view, const int *ranks)
{
    int host = podsim_shape_volume(&view->spec.shape);
    for (size_t i = 0; i < view->impairments.count; i++) {
        int chip = podsim_link_chip((int)view->impairments.items[i].link);
        if (view->impairments.items[i].share > 0 || ranks[chip] == 0)
            continue;
        int first = chip - chip % host;
        for (int other = first; other < MIN(first + host, view->spec.chips); other++)
            if (ranks[other] == 0)
                return true;
    }
    return false;
}

/* A detour takes the other links of its host. A model fills its hosts by rank, so it may part
 * faults that share one, or join those that do not. */
static bool fails_near_another_fault(const struct network_view *view, const int *ranks)
{
    int host = podsim_shape_volume(&view->spec.shape);
    int last_rank = -host;
    bool last_failed = false;
    for (size_t i = 0; i < view->impairments.count; i++) {
        int rank = ranks[podsim_link_chip((int)view->impairments.items[i].link)];
        bool failed = view->impairments.items[i].share == 0;
        if (rank == 0)
            continue;
        if (rank - last_rank < host && (failed || last_failed))
            return true;
        last_rank = rank;
        last_failed = failed;
    }
    return false;
}

/* After a gap, ranks meet other partners within their hosts than those before it do. That puts the
 * halves out of step and adds up to a quarter, which a model of full hosts would miss. */
static bool gaps_alone_upset_halves(const struct collective_instance *instance)
{
    const struct podsim_group *group = &instance->layout->group;
    const int *starts = group->island_starts;
    if (instance->algorithm != &podsim_halving_doubling || !starts)
        return false;
    struct podsim_topology_spec spec = modelled_spec(instance);
    int host = podsim_shape_volume(&spec.shape);
    bool has_gap = false;
    for (int i = 1; i < group->islands - 1; i++)
        has_gap |= starts[i + 1] - starts[i] != host;
    return has_gap && spec.chips % host == 0;
}

/* Each chip has its own link to the network, so gaps between them change only the shortest rounds.
 * That ends once distant ranks share a host, or a detour takes the link of an idle chip. */
static bool is_like_whole_hosts(const struct collective_instance *instance)
{
    const struct network_view *view = instance->view;
    bool is = view->spec.switched && view->team_size == 0 && instance->call->axes == 0;
    for (size_t rank = 1; is && rank < view->chips.count; rank++)
        is = view->chips.items[rank - 1] < view->chips.items[rank];
    if (!is)
        return false;
    g_autofree int *ranks = ranks_of_chips(instance);
    return !fails_beside_idle_chips(view, ranks) && !fails_near_another_fault(view, ranks) &&
           !gaps_alone_upset_halves(instance);
}

bool has_scale_model(const struct collective_instance *instance)
{
    const struct podsim_algorithm *algorithm = instance->algorithm;
    const struct network_view *view = instance->view;
    bool scales = algorithm == &podsim_torus
                      ? !instance_is_all_to_all(instance)
                      : view->island_pods.count == 0 && (algorithm == &podsim_halving_doubling ||
                                                         algorithm == &podsim_pairwise);
    return scales && instance->call->part.size == 0 &&
           (view->chips.count == 0 || is_like_whole_hosts(instance));
}

struct podsim_topology_spec modelled_spec(const struct collective_instance *instance)
{
    struct podsim_topology_spec spec = *podsim_topology_spec(instance->layout->topology);
    if (instance->view->chips.count == 0)
        return spec;
    spec.chips = instance_ranks(instance);
    int host = (int)round((double)spec.chips / instance->layout->group.islands);
    spec.shape = podsim_group_flat(host).shape;
    spec.islands = (spec.chips + host - 1) / host;
    return spec;
}

/* With its last island full. */
static struct podsim_group group_of_size(const struct collective_instance *real,
                                         struct model_size size)
{
    struct podsim_group group = real->layout->group;
    group.shape = size.shape;
    group.islands = size.islands;
    group.island_starts = NULL;
    return group;
}

/* From a place among 0 to `last` to one among 0 to `new_last`. Only an end goes to an end. */
static int scaled_place(int place, int last, int new_last)
{
    if (place == 0 || place == last)
        return place == 0 ? 0 : new_last;
    int scaled = (int)round((double)place * new_last / last);
    return MAX(MIN(scaled, new_last - 1), MIN(1, new_last));
}

/* What is in line with the root stays so, since those lines carry the most. A link is placed by the
 * chip before it. */
static int scaled_coordinate(int at, int root, int size, int new_size, bool is_link)
{
    int new_root = scaled_place(root, size - 1, new_size - 1);
    if (at < root)
        return is_link ? scaled_place(at, root - 1, new_root - 1)
                       : scaled_place(at, root, new_root);
    int is_inner_link = is_link && at < size - 1;
    return new_root + scaled_place(at - root, size - 1 - root - is_inner_link,
                                   new_size - 1 - new_root - is_inner_link);
}

/* Even halves are alike, so there an island keeps its place among the last ones. */
static int scaled_island(const struct collective_instance *real, int island, int islands)
{
    int real_islands = modelled_spec(real).islands;
    return real->algorithm == &podsim_halving_doubling && real_islands % islands == 0
               ? island % islands
               : scaled_place(island, real_islands - 1, islands - 1);
}

static int scaled_chip(const struct collective_instance *real, struct model_size size, int rank,
                       int link_axis)
{
    const struct podsim_shape *shape = &size.shape;
    const struct podsim_shape real_shape = modelled_spec(real).shape;
    int at[PODSIM_AXES];
    int root[PODSIM_AXES];
    podsim_shape_locate(&real_shape, rank, at);
    podsim_shape_locate(&real_shape, instance_root(real), root);
    for (int axis = 0; axis < PODSIM_AXES; axis++)
        at[axis] = scaled_coordinate(at[axis], root[axis], real_shape.size[axis], shape->size[axis],
                                     axis == link_axis);
    int island = scaled_island(real, rank / podsim_shape_volume(&real_shape), size.islands);
    return island * podsim_shape_volume(shape) + podsim_shape_index(shape, at);
}

/* Of faults that fall on one link, the worst stays. */
static void copy_faults(const struct collective_instance *real, const struct link_scales *scales,
                        struct network_view *view)
{
    const struct model_size size = {view->spec.shape, view->spec.islands};
    view->network_traffic_bytes_per_s =
        scales->network.bytes_per_s * real->view->network_traffic_bytes_per_s;
    g_autofree int *ranks = ranks_of_chips(real);
    for (size_t i = 0; i < real->view->impairments.count; i++) {
        struct impairment fault = real->view->impairments.items[i];
        enum podsim_port port = podsim_link_port((int)fault.link);
        int rank = ranks[podsim_link_chip((int)fault.link)] - 1;
        if (rank < 0)
            continue;
        int chip = MIN(scaled_chip(real, size, rank, (int)port), view->spec.chips - 1);
        fault.link = podsim_link(chip, port);
        fault.traffic_bytes_per_s *=
            (port == PODSIM_PORT_NETWORK ? scales->network : scales->link).bytes_per_s;
        APPEND(view->impairments, fault);
    }
    network_view_sort_impairments(view);
    size_t kept = 0;
    for (size_t i = 0; i < view->impairments.count; i++) {
        struct impairment fault = view->impairments.items[i];
        if (kept > 0 && view->impairments.items[kept - 1].link == fault.link) {
            struct impairment other = view->impairments.items[--kept];
            fault.share = fmin(fault.share, other.share);
            fault.traffic_bytes_per_s = fmax(fault.traffic_bytes_per_s, other.traffic_bytes_per_s);
        }
        view->impairments.items[kept++] = fault;
    }
    view->impairments.count = kept;
}

static double team_ranks(const struct podsim_group *group, const struct podsim_call *call)
{
    struct podsim_group team = podsim_team(group, call);
    return podsim_group_ranks(&team);
}

/* The plans depend on whether the whole buffer is large enough to keep lanes in step, and otherwise
 * on whether a block is large enough to give each lane a part. So that one keeps its size. Returns
 * what becomes of the buffer's. */
static double scale_call(const struct load_stream *real, double ranks, struct podsim_call *call)
{
    double real_ranks = team_ranks(&real->instance.layout->group, call);
    bool pads = pads_to_blocks(call->operation);
    double real_block = pads ? ceil((double)call->count / real_ranks) : (double)call->count;
    double block = real->survey->lanes_drift || !real->survey->has_lanes
                       ? real_block
                       : ceil(real_block * real_ranks / ranks);
    call->count = (uint64_t)(pads ? block * ranks : block);
    return real_block > 0 ? block * ranks / (real_block * real_ranks) : 1;
}

/* The model's ranks get what the first real ones do. */
static void note_mean_count(int ranks, struct podsim_call *call)
{
    double total = 0;
    for (int rank = 0; rank < ranks; rank++)
        total += (double)count_between(call, 0, rank);
    call->count = (uint64_t)round(total / ranks);
}

static double ratio(double real, double model)
{
    return model > 0 ? real / model : 1;
}

/* Messages make fewer hops in fewer rounds. Unless they go to neighbours, fewer also share a link.
 */
static struct link_scales scales_between(const struct podsim_algorithm *algorithm,
                                         const struct podsim_group *real,
                                         const struct podsim_group *model)
{
    double real_volume = podsim_shape_volume(&real->shape);
    double volume = podsim_shape_volume(&model->shape);
    double hops =
        real->switched ? 1 : ratio(hops_across(&real->shape, 0), hops_across(&model->shape, 0));
    double islands = ratio(real->islands, model->islands);
    struct link_scales scales = {{.bytes_per_s = 1, .latency_s = hops},
                                 {.bytes_per_s = 1, .latency_s = 1}};
    if (algorithm == &podsim_pairwise) {
        scales.link.bytes_per_s = islands / hops;
        scales.link.latency_s *= real_volume / volume;
        scales.network.latency_s = islands * real_volume / volume;
    } else if (algorithm == &podsim_halving_doubling) {
        if (real->switched)
            scales.link.latency_s = ratio(halvings((int)real_volume), halvings((int)volume));
        else
            scales.link.bytes_per_s = islands / hops;
        scales.network.latency_s = ratio(halvings(real->islands), halvings(model->islands));
    }
    return scales;
}

static void scale_link(struct podsim_link_speed *link, struct podsim_link_speed *scale,
                       double speed)
{
    scale->bytes_per_s *= speed;
    link->bytes_per_s *= scale->bytes_per_s;
    link->latency_s *= scale->latency_s;
}

bool scale_model_open(struct scale_model *out, const struct load_stream *real,
                      struct model_size size, double speed)
{
    const struct collective_instance *instance = &real->instance;
    *out = (struct scale_model){.call = *instance->call};
    struct podsim_topology_spec spec = modelled_spec(instance);
    struct podsim_group real_group =
        group_of_size(instance, (struct model_size){spec.shape, spec.islands});
    struct podsim_group group = group_of_size(instance, size);
    int missing = podsim_group_ranks(&real_group) - spec.chips; /* from the last host */
    int root = scaled_chip(instance, size, instance_root(instance), -1);
    out->call.root = podsim_team_position(&group, &out->call, root);
    struct podsim_group real_team = podsim_team(&real_group, &out->call);
    struct podsim_group team = podsim_team(&group, &out->call);
    speed *= scale_call(real, podsim_group_ranks(&team) - missing, &out->call);
    if (out->call.operation == PODSIM_ALL_TO_ALL_V)
        note_mean_count(podsim_group_ranks(&team) - missing, &out->call);

    struct link_scales scales = scales_between(instance->algorithm, &real_team, &team);
    scale_link(&spec.link, &scales.link, speed);
    scale_link(&spec.network, &scales.network, speed);
    spec.shape = size.shape;
    spec.islands = size.islands;
    spec.chips = podsim_group_ranks(&group) - missing;
    out->view = network_view_of_all_chips(&spec, speed * instance->view->memory_bytes_per_s,
                                          instance->view->launch_overhead_s);
    copy_faults(instance, &scales, &out->view);
    out->stream =
        (struct load_stream){{&out->view, &out->layout, instance->algorithm, .call = &out->call},
                             &out->survey,
                             .repeat = 1};
    return network_view_layout(&out->view, &out->layout, NULL) &&
           survey_take(&out->stream.instance, &out->survey, NULL);
}

void scale_model_release(struct scale_model *model)
{
    network_layout_release(&model->layout);
    network_view_release(&model->view);
}

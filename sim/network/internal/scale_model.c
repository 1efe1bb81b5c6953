#include "sim/network/internal/scale_model.h"

#include "collective/algorithms.h"

#include <glib.h>
#include <math.h>

enum { SHORTEST_AXIS = 8 }; /* that is made no shorter */

/* The chips times the hops from corner to corner, as for 19x19x19. */
static const double largest_size = 3.8e5;

bool has_scale_model(const struct collective_instance *instance)
{
    const struct podsim_call *call = instance->call;
    bool has_passes =
        pads_to_blocks(call->operation) || GATHERS_AND_REDUCTIONS & (1U << call->operation);
    return instance->algorithm == &podsim_torus && has_passes && instance->view->chips.count == 0 &&
           call->part.size == 0;
}

static double hops_across(const struct podsim_shape *shape, unsigned axes)
{
    int hops = 0;
    for (int axis = 0; axis < PODSIM_AXES; axis++)
        hops += axes == 0 || axes & (1U << axis) ? shape->size[axis] - 1 : 0;
    return hops;
}

static struct podsim_shape divided(const struct podsim_topology_spec *spec, double divisor)
{
    struct podsim_shape shape = spec->shape;
    int shortest = MIN(shape.size[0], MIN(shape.size[1], shape.size[2]));
    for (int axis = 0; axis < PODSIM_AXES; axis++) {
        int size = spec->twisted ? shortest : shape.size[axis];
        int fewer = MAX((int)round(size / divisor), MIN(size, SHORTEST_AXIS));
        shape.size[axis] = shape.size[axis] / size * fewer;
    }
    return shape;
}

static struct podsim_shape smaller_shape(const struct podsim_topology_spec *spec, unsigned axes)
{
    struct podsim_shape shape = spec->shape;
    for (int step = 1; podsim_shape_volume(&shape) * hops_across(&shape, axes) > largest_size;
         step++)
        shape = divided(spec, pow(1.02, step));
    return shape;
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

static int scaled_chip(const struct collective_instance *real, const struct podsim_shape *shape,
                       int chip, int link_axis)
{
    const struct podsim_shape *real_shape = &real->view->spec.shape;
    int at[PODSIM_AXES];
    int root[PODSIM_AXES];
    podsim_shape_locate(real_shape, chip, at);
    podsim_shape_locate(real_shape, instance_root(real), root);
    for (int axis = 0; axis < PODSIM_AXES; axis++)
        at[axis] = scaled_coordinate(at[axis], root[axis], real_shape->size[axis],
                                     shape->size[axis], axis == link_axis);
    return chip / podsim_shape_volume(real_shape) * podsim_shape_volume(shape) +
           podsim_shape_index(shape, at);
}

/* Of faults that fall on one link, the worst stays. */
static void copy_faults(const struct collective_instance *real, double speed,
                        struct network_view *view)
{
    for (size_t i = 0; i < real->view->impairments.count; i++) {
        struct impairment fault = real->view->impairments.items[i];
        enum podsim_port port = podsim_link_port((int)fault.link);
        int chip =
            scaled_chip(real, &view->spec.shape, podsim_link_chip((int)fault.link), (int)port);
        fault.link = podsim_link(chip, port);
        fault.traffic_bytes_per_s *= speed;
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
static double scale_call(const struct load_stream *real, const struct podsim_group *group,
                         struct podsim_call *call)
{
    double real_ranks = team_ranks(&real->instance.layout->group, call);
    double ranks = team_ranks(group, call);
    bool pads = pads_to_blocks(call->operation);
    double real_block = pads ? ceil((double)call->count / real_ranks) : (double)call->count;
    double block = real->survey->lanes_drift || !real->survey->has_lanes
                       ? real_block
                       : ceil(real_block * real_ranks / ranks);
    call->count = (uint64_t)(pads ? block * ranks : block);
    return real_block > 0 ? block * ranks / (real_block * real_ranks) : 1;
}

bool scale_model_open(struct scale_model *out, const struct load_stream *real)
{
    const struct collective_instance *instance = &real->instance;
    *out = (struct scale_model){.call = *instance->call};
    struct podsim_topology_spec spec = *podsim_topology_spec(instance->layout->topology);
    struct podsim_group group = instance->layout->group;
    group.shape = smaller_shape(&spec, out->call.axes);
    int root = scaled_chip(instance, &group.shape, instance_root(instance), -1);
    out->call.root = podsim_team_position(&group, &out->call, root);
    double speed = scale_call(real, &group, &out->call);

    spec.link.latency_s *=
        hops_across(&spec.shape, out->call.axes) / hops_across(&group.shape, out->call.axes);
    spec.link.bytes_per_s *= speed;
    spec.shape = group.shape;
    spec.chips = podsim_group_ranks(&group);
    out->view = network_view_of_all_chips(&spec, speed * instance->view->memory_bytes_per_s,
                                          instance->view->launch_overhead_s);
    copy_faults(instance, speed, &out->view);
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

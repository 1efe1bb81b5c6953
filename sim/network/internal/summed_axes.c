#include "sim/network/internal/summed_axes.h"

#include "collective/algorithms.h"
#include "collective/team.h"
#include "sim/network/internal/line_queue.h"
#include "sim/network/internal/load_fold.h"

#include <glib.h>
#include <math.h>

/* Lanes that meet on a line delay each other on the next, which a few passes settle. */
enum { PASSES = 4 };

/* A rank's part in its line along one axis. */
struct axis_rank {
    double busy_s[LINE_DIRECTIONS]; /* as in struct line_rank */
    bool has_detour;
    double ends_s[MAX_LINE_LANES];
};

/* One that the teams span. Lane n starts on the nth, and goes on to the next in turn. */
struct team_axis {
    struct rank_line line; /* with room for the ranks of one */
    int step;              /* between those */
    struct axis_rank *ranks;
    struct resources loads;  /* of the whole buffer, in the phases along it */
    double latency_s;        /* of a line with no detour */
    double detour_latency_s; /* of the slowest */
};

static void add_loads(struct resources *resources, const struct collective_instance *instance,
                      const struct resources *more)
{
    for (const struct resource *it = more->list.items; it < more->list.items + more->list.count;
         it++) {
        int index = resources_find_channel(resources, instance, resource_channel(it->number));
        resources->list.items[index].bytes += it->bytes;
        resources->list.items[index].flows = fmax(resources->list.items[index].flows, it->flows);
    }
}

static int position_on(const struct team_axis *axis, int rank)
{
    return rank / axis->step % axis->line.count;
}

/* Adds the loads of the whole buffer. */
static bool add_axis(struct collective_instance along, struct team_axis *axis,
                     struct resources *resources, struct summed_load *out, struct podsim_error *err)
{
    struct survey survey;
    struct summed_load summed = {0};
    bool added = survey_take(&along, &survey, err) &&
                 summed_load_find(&along, &survey, &axis->loads, &summed, err);
    axis->detour_latency_s = summed.time_s - resources_busiest_s(&axis->loads);
    out->messages += summed.messages;
    add_loads(resources, &along, &axis->loads);
    return added;
}

/* The links also carry the detours of other axes, which `all` has. Those take their part of a link
 * evenly over the time of the busiest. */
static double busiest_on_route(const struct collective_instance *instance, struct resources *own,
                               struct resources *all, double longest_s,
                               const struct podsim_route *route)
{
    double busy_s = 0;
    for (int hop = 0; hop < route->paths * route->hops; hop++) {
        int index = resources_find_channel(own, instance, route->channels[hop]);
        double own_s = resource_busy_s(&own->list.items[index]);
        index = resources_find_channel(all, instance, route->channels[hop]);
        double others_s = resource_busy_s(&all->list.items[index]) - own_s;
        busy_s = fmax(busy_s, own_s > 0 ? own_s / (1 - others_s / longest_s) : 0);
    }
    return busy_s;
}

/* A detour crosses other lines, but is not held up for all that those carry. */
static bool note_busy_links(const struct collective_instance *instance, struct resources *all,
                            struct team_axis *axis, struct podsim_error *err)
{
    const struct podsim_layout *layout = instance->layout;
    struct podsim_router *router = checked(podsim_router_create(layout->topology, NULL));
    int count = axis->line.count;
    double longest_s = resources_busiest_s(all);
    double hop_latency_s = INFINITY;
    bool routed = true;
    for (int i = 0; i < LINE_DIRECTIONS * instance_ranks(instance); i++) {
        int rank = i / LINE_DIRECTIONS;
        int direction = i % LINE_DIRECTIONS;
        int position = position_on(axis, rank);
        int next = direction == 0 ? position + 1 : position - 1;
        if (!axis->line.is_ring && (next < 0 || next == count))
            continue;
        int from = podsim_layout_chip(layout, rank);
        int to =
            podsim_layout_chip(layout, rank + ((next + count) % count - position) * axis->step);
        struct podsim_route route;
        routed = podsim_route(router, from, to, &route, err);
        if (!routed)
            break;
        bool is_detour = route.hops > podsim_topology_distance(layout->topology, from, to);
        axis->ranks[rank].busy_s[direction] = busiest_on_route(
            instance, &axis->loads, is_detour ? &axis->loads : all, longest_s, &route);
        axis->ranks[rank].has_detour |= is_detour;
        hop_latency_s = fmin(hop_latency_s, route.latency_s);
    }
    podsim_router_destroy(router);
    int hops = axis->line.is_ring ? count / 2 : count - 1;
    axis->latency_s = fmin(axis->detour_latency_s, hops * hop_latency_s);
    return routed;
}

/* Gives the line its ranks from `first` on. Returns whether they differ from those it had. */
static bool fill_line(struct team_axis *axes, int count, int index, int first)
{
    struct team_axis *axis = &axes[index];
    const struct team_axis *before = &axes[(index + count - 1) % count];
    bool differs = false;
    for (int i = 0; i < axis->line.count; i++) {
        int rank = first + i * axis->step;
        struct line_rank *own = &axis->line.ranks[i];
        for (int direction = 0; direction < LINE_DIRECTIONS; direction++) {
            differs |= own->busy_s[direction] != axis->ranks[rank].busy_s[direction];
            own->busy_s[direction] = axis->ranks[rank].busy_s[direction];
        }
        for (int lane = 0; lane < count; lane++) {
            double begins_s = lane == index ? 0 : before->ranks[rank].ends_s[lane];
            differs |= own->begins_s[lane] != begins_s;
            own->begins_s[lane] = begins_s;
        }
    }
    return differs;
}

/* Most lines are like the last, whose ends then hold. */
static void time_lines(struct team_axis *axes, int count, int index, int ranks)
{
    struct team_axis *axis = &axes[index];
    double ends_s[MAX_LINE_LANES] = {0};
    for (int first = 0; first < ranks; first++) {
        if (position_on(axis, first) > 0)
            continue;
        if (fill_line(axes, count, index, first) || first == 0)
            line_queue_ends(&axis->line, ends_s);
        bool has_detour = false;
        for (int i = 0; i < axis->line.count; i++)
            has_detour |= axis->ranks[first + i * axis->step].has_detour;
        double latency_s = has_detour ? axis->detour_latency_s : axis->latency_s;
        for (int i = 0; i < axis->line.count; i++)
            for (int lane = 0; lane < count; lane++)
                axis->ranks[first + i * axis->step].ends_s[lane] = ends_s[lane] + latency_s;
    }
}

static double time_lanes(struct team_axis *axes, int count, int ranks)
{
    for (int i = 0; i < count; i++)
        for (int rank = 0; rank < ranks; rank++)
            for (int lane = 0; lane < count; lane++)
                axes[i].ranks[rank].ends_s[lane] = INFINITY;
    for (int i = 0; i < PASSES * count; i++)
        time_lines(axes, count, i % count, ranks);
    double time_s = 0;
    for (int lane = 0; lane < count; lane++)
        for (int rank = 0; axes->line.shares[lane] > 0 && rank < ranks; rank++)
            time_s = fmax(time_s, axes[(lane + count - 1) % count].ranks[rank].ends_s[lane]);
    return time_s;
}

static struct team_axis open_axis(const struct collective_instance *instance,
                                  const struct podsim_part spacing[TEAM_AXES], int index)
{
    const struct podsim_group *group = &instance->layout->group;
    struct podsim_group team = podsim_team(group, instance->call);
    int size = spacing[index].size;
    struct team_axis axis = {
        {allocate(size, sizeof *axis.line.ranks), size, .is_ring = team.wrap[index]},
        spacing[index].stride,
        allocate(instance_ranks(instance), sizeof *axis.ranks),
        .loads = unfolded_resources(instance)};
    for (int i = 0; i < PODSIM_AXES; i++) {
        axis.step *= i > index ? group->shape.size[i] : 1;
        axis.line.is_ring &= !team.twisted || size >= team.shape.size[i];
    }
    /* Each lane has whole elements of a block. */
    int lanes = (spacing[0].size > 1) + (spacing[1].size > 1) + (spacing[2].size > 1);
    double block = fmax(1, (double)instance->call->count);
    for (int lane = 0; lane < lanes; lane++)
        axis.line.shares[lane] =
            (round(block * (lane + 1) / lanes) - round(block * lane / lanes)) / block;
    return axis;
}

bool summed_axes_find(const struct collective_instance *instance, struct resources *resources,
                      struct summed_load *out, struct podsim_error *err)
{
    const struct podsim_group *group = &instance->layout->group;
    struct podsim_group team = podsim_team(group, instance->call);
    struct podsim_part spacing[TEAM_AXES];
    podsim_team_spacing(group, instance->call, spacing); /* a team with several axes has one */
    struct team_axis axes[PODSIM_AXES];
    int count = 0;
    bool found = true;
    *out = (struct summed_load){0};
    for (int axis = 0; found && axis < PODSIM_AXES; axis++) {
        if (spacing[axis].size == 1)
            continue;
        struct podsim_call call = *instance->call;
        call.axes = 1U << axis;
        call.part =
            spacing[axis].size < group->shape.size[axis] ? spacing[axis] : (struct podsim_part){0};
        call.count *= podsim_group_ranks(&team) / spacing[axis].size;
        const struct collective_instance along = {instance->view, instance->layout, &podsim_direct,
                                                  .call = &call};
        axes[count] = open_axis(instance, spacing, axis);
        found = add_axis(along, &axes[count++], resources, out, err);
    }
    for (int i = 0; found && i < count; i++)
        found = note_busy_links(instance, resources, &axes[i], err);
    if (found && count > 0)
        out->time_s =
            fmax(time_lanes(axes, count, instance_ranks(instance)), resources_busiest_s(resources));
    for (int i = 0; i < count; i++) {
        free(axes[i].line.ranks);
        free(axes[i].ranks);
        resources_release(&axes[i].loads);
    }
    return found;
}

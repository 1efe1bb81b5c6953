#include "sim/workload/program/host_reduce.h"

#include "sim/graph/schedule.h"
#include "sim/workload/program/partition_layout.h"

#include <glib.h>
#include <stdlib.h>

/* What a step reduces on the same groups. An all-reduce counts twice, since the sums go back. */
struct reduction {
    struct collective teams;
    double bytes;
};

struct reductions {
    LIST(struct reduction) list;
    struct table numbers;
};

static void add_body(struct reductions *all, const struct schedule *schedule,
                     const struct body *body)
{
    for (int i = 0; i < body->count; i++) {
        const struct op *op = &schedule->graph.ops.items[body_members(schedule, body)[i]];
        const struct collective *own = &op->collective;
        int ways =
            own->operation == PODSIM_ALL_REDUCE ? 2 : own->operation == PODSIM_REDUCE_SCATTER;
        if (op->kind != OP_COLLECTIVE || ways == 0)
            continue;
        const struct collective teams = {
            .groups = own->groups, .axes = own->axes, .part = own->part};
        size_t number = table_number(&all->numbers, &teams, sizeof teams, all->list.count);
        if (number == all->list.count)
            APPEND(all->list, (struct reduction){.teams = teams});
        all->list.items[number].bytes += body->runs * op->repeat * ways * (double)own->bytes;
    }
}

/* Adds what each rank of a group sends to other slices. Its ranks are in ascending order. */
static void add_group(const int *ranks, int size, int slice_chips, double bytes, double *sent)
{
    double slices = 1;
    for (int i = 1; i < size; i++)
        slices += ranks[i] / slice_chips != ranks[i - 1] / slice_chips;
    for (int i = 0; i < size; i++)
        sent[ranks[i]] += bytes * (slices - 1) / size;
}

static void add_reduction(const struct reduction *reduction, const struct device_mesh *mesh,
                          double *sent)
{
    int slice_chips = podsim_shape_volume(&mesh->shape);
    const struct rank_groups *groups = reduction->teams.groups;
    for (size_t first = 0; groups && first < rank_groups_ranks(groups); first += groups->size)
        add_group(groups->ranks + first, groups->size, slice_chips, reduction->bytes, sent);
    if (groups)
        return;
    const struct podsim_group whole = group_of_mesh(mesh);
    const struct podsim_call call = {.axes = reduction->teams.axes, .part = reduction->teams.part};
    const struct podsim_group team = podsim_team(&whole, &call);
    int size = podsim_group_ranks(&team);
    g_autofree int *ranks = allocate(size, sizeof *ranks);
    for (int leader = 0; leader < device_mesh_chips(mesh); leader++) {
        if (podsim_team_position(&whole, &call, leader) > 0)
            continue;
        for (int i = 0; i < size; i++)
            ranks[i] = podsim_team_member(&whole, &call, leader, i);
        add_group(ranks, size, slice_chips, reduction->bytes, sent);
    }
}

static double most_bytes_sent(const struct schedule *schedule, const struct device_mesh *mesh)
{
    struct reductions all = {0};
    for (size_t i = 0; i < schedule->bodies.count; i++)
        add_body(&all, schedule, &schedule->bodies.items[i]);
    g_autofree double *sent = allocate(device_mesh_chips(mesh), sizeof *sent);
    for (size_t i = 0; i < all.list.count; i++)
        add_reduction(&all.list.items[i], mesh, sent);
    double most = 0;
    for (int rank = 0; rank < device_mesh_chips(mesh); rank++)
        most = fmax(most, sent[rank]);
    free(all.list.items);
    table_release(&all.numbers, free);
    return most;
}

void add_host_reduce(struct graph *graph, const struct job_chips *chips)
{
    double bytes_per_s = chips->device->training.host_reduce_bandwidth;
    if (chips->mesh.slices == 1 || bytes_per_s == 0)
        return;
    struct schedule schedule = schedule_of(graph);
    const struct op op = {OP_COMPUTE, 1, .name = "host_reduce",
                          .time_s = most_bytes_sent(&schedule, &chips->mesh) / bytes_per_s,
                          .is_host = true};
    const struct body *top = schedule.bodies.items;
    if (op.time_s > 0)
        graph_add(graph, op, TOP_LEVEL, body_members(&schedule, top), top->count);
    schedule_release(&schedule);
}

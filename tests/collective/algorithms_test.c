/* Every algorithm moves real data, for every operation that it applies to, on awkward groups. */
#include "sim/verify/real_run.h"
#include "suite.h"
#include "support/memory.h"
#include "support/table.h"

/* A prime, so that no group cuts it into equal blocks. */
enum { RAGGED = 131 };

static struct podsim_group mesh(int x, int y, int z)
{
    return (struct podsim_group){.shape = {z > 1 ? 3 : 2, {x, y, z}}, .islands = 1};
}

static struct podsim_group torus(int x, int y, int z)
{
    struct podsim_group group = mesh(x, y, z);
    for (int axis = 0; axis < PODSIM_AXES; axis++)
        group.wrap[axis] = group.shape.size[axis] >= 3;
    return group;
}

static struct podsim_group hosts(int count, int chips_each)
{
    struct podsim_group group = podsim_group_flat(chips_each);
    group.islands = count;
    group.switched = true;
    return group;
}

/* Position 1 is popular, and many pairs exchange nothing. */
static uint64_t skewed(const void *context, int from, int to)
{
    const struct podsim_call *call = context;
    return call->count * (hash_mix(1000 * from + to + 1) % 3 + (to == 1 ? 5 : 0));
}

static void check(const struct podsim_algorithm *algorithm, const struct podsim_call *call,
                  const struct podsim_group *group)
{
    struct podsim_error err = {.message = "the data is wrong"};
    struct verification verification = {0};
    double elapsed_s = 0;
    bool ran = real_run(TRANSPORT_THREADS, algorithm, call, group, &elapsed_s, &verification, &err);
    ck_assert_msg(ran && verification.verified,
                  "%s by %s on %d ranks (%d %s, %s, root %d, axes %u, %d channels): %s",
                  podsim_operation_name(call->operation), algorithm->name,
                  podsim_group_ranks(group), (int)call->count, podsim_type_name(call->type),
                  podsim_reduction_name(call->reduction), call->root, call->axes, call->channels,
                  err.message);
}

static void check_algorithms(struct podsim_call call, const struct podsim_group *group)
{
    call.counts = (struct podsim_counts){skewed, &call};
    int served = 0;
    for (size_t i = 0; podsim_algorithm_at(i); i++) {
        if (!podsim_algorithm_applies(podsim_algorithm_at(i), &call, group, NULL))
            continue;
        check(podsim_algorithm_at(i), &call, group);
        served++;
    }
    ck_assert_msg(served > 0, "nothing does %s", podsim_operation_name(call.operation));
}

static void check_operations(struct podsim_call call, struct podsim_group group)
{
    for (call.operation = 0; call.operation < PODSIM_OPERATIONS; call.operation++)
        check_algorithms(call, &group);
}

/* The root is different for each size. */
static void check_sizes(struct podsim_group group, unsigned axes)
{
    struct podsim_group team = podsim_team(&group, &(struct podsim_call){.axes = axes});
    int ranks = podsim_group_ranks(&team);
    const struct podsim_call calls[] = {
        {.type = PODSIM_I32, .axes = axes, .count = 0, .root = ranks - 1},
        {.type = PODSIM_I64, .axes = axes, .count = 1, .root = 0},
        {.type = PODSIM_I32, .axes = axes, .count = RAGGED, .root = ranks * 2 / 3},
    };
    for (size_t i = 0; i < LENGTH(calls); i++)
        check_operations(calls[i], group);
}

START_TEST(flat_groups_get_the_right_data)
{
    const int ranks[] = {1, 2, 3, 5, 8};
    for (size_t i = 0; i < LENGTH(ranks); i++)
        check_sizes(podsim_group_flat(ranks[i]), 0);
}
END_TEST

START_TEST(meshes_get_the_right_data)
{
    check_sizes(mesh(3, 3, 1), 0);
    check_sizes(mesh(1, 4, 1), 0);
    check_sizes(mesh(2, 3, 4), 0);
}
END_TEST

START_TEST(tori_get_the_right_data)
{
    check_sizes(torus(3, 3, 1), 0);
    check_sizes(torus(2, 3, 4), 0);
}
END_TEST

START_TEST(a_grid_that_wraps_one_axis_gets_the_right_data)
{
    struct podsim_group group = mesh(4, 3, 1);
    group.wrap[0] = true;
    check_sizes(group, 0);
}
END_TEST

START_TEST(twisted_tori_get_the_right_data)
{
    for (int y = 3; y <= 6; y += 3) {
        struct podsim_group group = torus(3, y, 6);
        group.twisted = true;
        check_operations((struct podsim_call){.type = PODSIM_I32, .count = 7, .root = 20}, group);
    }
}
END_TEST

START_TEST(islands_get_the_right_data)
{
    struct podsim_group slices = torus(2, 3, 1);
    slices.islands = 3;
    check_sizes(slices, 0);
    check_sizes(hosts(3, 4), 0);
    check_sizes(hosts(3, 1), 0);
}
END_TEST

START_TEST(unequal_islands_get_the_right_data)
{
    struct podsim_group group = hosts(4, 1);
    group.island_starts = (const int[]){0, 3, 4, 8, 10};
    check_sizes(group, 0);
}
END_TEST

START_TEST(each_team_of_some_axes_gets_its_own_data)
{
    struct podsim_group slices = torus(2, 3, 1);
    slices.islands = 2;
    check_sizes(slices, PODSIM_AXIS_ISLANDS);
    check_sizes(slices, PODSIM_AXIS_Y | PODSIM_AXIS_ISLANDS);
    check_sizes(slices, PODSIM_AXIS_X | PODSIM_AXIS_Y);
    check_sizes(torus(2, 3, 4), PODSIM_AXIS_Y);
    check_sizes(torus(2, 3, 4), PODSIM_AXIS_X | PODSIM_AXIS_Z);
}
END_TEST

START_TEST(each_part_of_a_row_gets_its_own_data)
{
    const struct podsim_part parts[] = {{1, 2}, {2, 6}, {1, 6}, {3, 4}};
    struct podsim_call call = {.type = PODSIM_I32, .count = RAGGED, .root = 1};
    for (size_t i = 0; i < LENGTH(parts); i++) {
        call.part = parts[i];
        check_operations(call, torus(1, 3, 4));
    }
    call.part = (struct podsim_part){2, 2};
    call.axes = PODSIM_AXIS_X;
    check_operations(call, torus(4, 3, 1));
}
END_TEST

START_TEST(channels_split_the_data_without_losing_any)
{
    const int channels[] = {2, 3, PODSIM_MAX_CHANNELS};
    for (size_t i = 0; i < LENGTH(channels); i++) {
        struct podsim_call call = {.type = PODSIM_I32, .root = 1, .channels = channels[i]};
        for (call.count = 1; call.count <= RAGGED; call.count += RAGGED - 1) {
            check_operations(call, torus(2, 3, 1));
            check_operations(call, hosts(2, 3));
        }
    }
}
END_TEST

START_TEST(every_type_and_reduction_is_exact)
{
    struct podsim_group group = torus(2, 3, 1);
    struct podsim_call call = {.operation = PODSIM_ALL_REDUCE, .count = RAGGED};
    for (call.type = 0; call.type < PODSIM_TYPES; call.type++)
        for (call.reduction = 0; call.reduction < PODSIM_REDUCTIONS; call.reduction++)
            if (podsim_reduction_check(call.type, call.reduction, NULL))
                check_algorithms(call, &group);
}
END_TEST

START_TEST(a_mean_divides_by_the_team_and_only_when_reducing)
{
    struct podsim_call call = {
        .type = PODSIM_BF16, .reduction = PODSIM_MEAN, .count = RAGGED, .axes = PODSIM_AXIS_Y};
    check_operations(call, torus(2, 3, 1));
}
END_TEST

SUITE(flat_groups_get_the_right_data, meshes_get_the_right_data, tori_get_the_right_data,
      a_grid_that_wraps_one_axis_gets_the_right_data, twisted_tori_get_the_right_data,
      islands_get_the_right_data, unequal_islands_get_the_right_data,
      each_team_of_some_axes_gets_its_own_data, each_part_of_a_row_gets_its_own_data,
      channels_split_the_data_without_losing_any, every_type_and_reduction_is_exact,
      a_mean_divides_by_the_team_and_only_when_reducing)

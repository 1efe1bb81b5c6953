#include "property.h"

#include "collective/team.h"
#include "sim/workload/training/training.h"
#include "support/memory.h"

#include <stdlib.h>

/* Any degree suits it. */
static struct layer_kind accommodating_layers = {
    {.attention.heads = 720720 * 16 * 9, .mlp.experts = 720720 * 16 * 9}, 10000};
static const struct transformer accommodating = {.layers = 10000,
                                                 .kinds = {&accommodating_layers, 1, 1}};

static struct training training_by(int tensor, int fsdp, int data)
{
    return (struct training){
        accommodating, 8, 4096,
        .degrees = {[PARALLEL_TENSOR] = tensor, [PARALLEL_FSDP] = fsdp, [PARALLEL_DATA] = data}};
}

static struct sharding shard(struct training training, int x, int y, int z, int slices)
{
    struct sharding sharding;
    struct podsim_error err = {0};
    const struct device_mesh mesh = {{3, {x, y, z}}, slices, true};
    ck_assert_msg(sharding_find(&training, &mesh, &sharding, &err), "%s", err.message);
    return sharding;
}

START_TEST(slices_are_replicas_unless_the_degrees_count_them)
{
    const struct {
        int fsdp, data, fsdp_found, data_found;
    } cases[] = {{0, 0, 16, 2}, {16, 0, 16, 2}, {0, 2, 16, 2}, {16, 2, 16, 2},
                 {8, 2, 8, 4},  {0, 4, 8, 4},   {32, 0, 32, 1}};
    for (size_t i = 0; i < LENGTH(cases); i++) {
        struct sharding found = shard(training_by(4, cases[i].fsdp, cases[i].data), 4, 4, 4, 2);
        ck_assert_int_eq(found.degrees[PARALLEL_FSDP], cases[i].fsdp_found);
        ck_assert_int_eq(found.degrees[PARALLEL_DATA], cases[i].data_found);
    }
}
END_TEST

START_TEST(a_parallelism_takes_whole_axes_if_it_can_and_else_the_nearest_chips)
{
    struct sharding whole = shard(training_by(4, 0, 0), 4, 8, 8, 1);
    ck_assert_uint_eq(whole.teams[PARALLEL_TENSOR].axes, PODSIM_AXIS_X);
    ck_assert_uint_eq(whole.teams[PARALLEL_FSDP].axes, PODSIM_AXIS_Y | PODSIM_AXIS_Z);
    struct sharding split = shard(training_by(4, 0, 0), 8, 8, 8, 1);
    ck_assert(split.teams[PARALLEL_TENSOR].part.stride == 1 &&
              split.teams[PARALLEL_TENSOR].part.size == 4);
    ck_assert(split.teams[PARALLEL_FSDP].part.stride == 4 &&
              split.teams[PARALLEL_FSDP].part.size == 128);
}
END_TEST

START_TEST(a_small_batch_splits_sequences_and_an_uneven_one_is_padded)
{
    struct training training = training_by(0, 0, 0);
    training.batch = 16;
    struct sharding found = shard(training, 4, 4, 4, 1);
    ck_assert(found.context == 4 && found.tokens == 2 && found.padding == 0);
    training.batch = 96;
    found = shard(training, 4, 4, 4, 1);
    ck_assert(found.context == 1 && found.tokens == 16 && found.padding == 0.25);
}
END_TEST

static void draw_degrees(uint64_t *seed, int chips, int degrees[PARALLELISM_AXES])
{
    for (int parallelism = 0; parallelism < PARALLELISM_AXES; parallelism++)
        degrees[parallelism] = 1;
    for (int factor = 2; chips > 1; factor += chips % factor != 0) {
        if (chips % factor == 0) {
            degrees[draw(seed, 0, PARALLELISM_AXES - 1)] *= factor;
            chips /= factor;
        }
    }
}

/* Its positions in all its teams, as the digits of one number. */
static int address_of(const struct podsim_group *group, const struct sharding *sharding, int rank)
{
    int address = 0;
    for (int parallelism = 0; parallelism < PARALLELISM_AXES; parallelism++) {
        const struct podsim_call call = {.axes = sharding->teams[parallelism].axes,
                                         .part = sharding->teams[parallelism].part};
        if (sharding->degrees[parallelism] == 1)
            continue;
        struct podsim_group team = podsim_team(group, &call);
        require(podsim_group_ranks(&team) == sharding->degrees[parallelism],
                "a team has the wrong size");
        require(parallelism == (int)sharding->across || team.islands == 1,
                "a team leaves its slice");
        address =
            address * sharding->degrees[parallelism] + podsim_team_position(group, &call, rank);
    }
    return address;
}

START_TEST(no_two_chips_have_the_same_place_in_all_their_teams)
{
    int laid_out = 0;
    for (uint64_t number = 0; number < 300; number++) {
        uint64_t seed = number;
        struct device_mesh mesh = {.shape.axes = 3, .slices = draw(&seed, 1, 3), .is_slice = true};
        for (int axis = 0; axis < PODSIM_AXES; axis++)
            mesh.shape.size[axis] = draw(&seed, 1, 6);
        int chips = device_mesh_chips(&mesh);
        struct training training = training_by(0, 0, 0);
        draw_degrees(&seed, chips, training.degrees);
        if (draw(&seed, 0, 1)) {
            training.expert_layout = EXPERTS_OVER_TENSOR;
            training.degrees[PARALLEL_EXPERT] *= training.degrees[PARALLEL_TENSOR];
        }
        struct sharding sharding;
        if (!sharding_find(&training, &mesh, &sharding, NULL))
            continue;
        laid_out++;
        const struct podsim_group group = {mesh.shape, .islands = mesh.slices};
        bool *taken = allocate(chips, sizeof *taken);
        for (int rank = 0; rank < chips; rank++) {
            int address = address_of(&group, &sharding, rank);
            require(!taken[address], "case %d: rank %d is another's twin", (int)number, rank);
            taken[address] = true;
        }
        free(taken);
    }
    ck_assert_int_gt(laid_out, 200);
}
END_TEST

SUITE(slices_are_replicas_unless_the_degrees_count_them,
      a_parallelism_takes_whole_axes_if_it_can_and_else_the_nearest_chips,
      a_small_batch_splits_sequences_and_an_uneven_one_is_padded,
      no_two_chips_have_the_same_place_in_all_their_teams)

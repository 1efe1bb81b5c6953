/* What a user's placement and a policy's own choice of chips rely on. */
#include "rig.h"

static const uint64_t all_free[RIG_CHIPS / 64] = {~0ULL, ~0ULL, ~0ULL, ~0ULL,
                                                  ~0ULL, ~0ULL, ~0ULL, ~0ULL};

static int count_slices(enum rig_fabric fabric, struct podsim_shape grid, struct podsim_shape shape)
{
    struct rig rig = {0};
    const struct podsim_vacancies vacancies = {rig_add(&rig, fabric, grid), all_free, NULL};
    rig_open(&rig, FIRST_FIT);
    int chips[RIG_CHIPS];
    int count = 0;
    for (int corner = -1; corner <= podsim_shape_volume(&grid); corner++) {
        for (int rotation = -1; rotation <= PODSIM_ROTATIONS; rotation++) {
            if (!podsim_slice_at(&vacancies, &shape, false, corner, rotation, chips))
                continue;
            require(chips[0] == corner &&
                        podsim_slice_check(&vacancies, &shape, false, chips, NULL),
                    "the slice at %d in rotation %d is illegal", corner, rotation);
            count++;
        }
    }
    rig_close(&rig);
    return count;
}

START_TEST(every_slice_is_found_at_its_corner)
{
    /* Upright at 3 x 3 corners, and turned at 2 x 4. */
    ck_assert_int_eq(count_slices(MESH, box(4, 5, 1), box(2, 3, 1)), 17);
    ck_assert_int_eq(count_slices(TORUS, box(4, 5, 1), box(2, 3, 1)), 2 * 20);
    /* All but the last of 8 cubes have another after them. */
    ck_assert_int_eq(count_slices(OPTICAL, box(8, 8, 8), box(4, 4, 8)), 7 * PODSIM_ROTATIONS);
}
END_TEST

START_TEST(a_clone_is_narrowed_to_a_pod_and_to_what_another_has_free)
{
    struct rig rig = {0};
    rig_add(&rig, MESH, box(4, 1, 1));
    rig_add(&rig, MESH, box(4, 1, 1));
    rig_open(&rig, FIRST_FIT);
    struct podsim_space *clone = podsim_space_clone(rig.space, NULL);
    const struct podsim_request request = any_chips(2);
    struct podsim_allocation allocation = {0};

    podsim_space_confine(clone, 1);
    ck_assert(podsim_space_place(clone, &request, &allocation, NULL));
    ck_assert_int_eq(allocation.chips[0], 4);
    podsim_space_take(rig.space, &allocation);
    podsim_space_restrict(clone, rig.space);

    ck_assert_int_eq(podsim_space_free_chips(clone), 2);
    ck_assert(podsim_space_is_free(clone, 6) && !podsim_space_is_free(clone, 8));
    podsim_allocation_release(&allocation);
    podsim_space_destroy(clone);
    rig_close(&rig);
}
END_TEST

SUITE(every_slice_is_found_at_its_corner, a_clone_is_narrowed_to_a_pod_and_to_what_another_has_free)

#include "placing.h"
#include "select/space_internal.h"

#include <limits.h>

START_TEST(scattered_chips_come_from_one_pod_in_order_of_id)
{
    struct rig rig = {0};
    rig_add(&rig, MESH, box(2, 1, 1));
    rig_add(&rig, MESH, box(4, 1, 1));
    rig_open(&rig, FIRST_FIT);
    for (int chip = 0; chip < 4; chip++)
        podsim_roster_record(rig.rosters[1], chip,
                             (struct podsim_chip_state){.health = 1, .load = 1.0 / (1 + chip)});
    assert_no_room(&rig, any_chips(5));
    assert_takes(&rig, memory(2 * CHIP_BYTES + 1), CHIPS(3, 4, 5));
    assert_takes(&rig, memory(0), CHIPS(0));
    assert_no_room(&rig, any_chips(2));
    ck_assert_int_eq(podsim_space_free_chips(rig.space), 2);
    rig_close(&rig);
}
END_TEST

START_TEST(scattered_chips_keep_to_one_part_of_a_cut_pod)
{
    struct rig rig = {0};
    rig_add(&rig, MESH, box(6, 1, 1));
    rig_open(&rig, FIRST_FIT);
    rig_isolate(&rig, 0, 2);
    assert_no_room(&rig, any_chips(4));
    assert_no_room(&rig, these(CHIPS(1, 3)));
    assert_takes(&rig, any_chips(3), CHIPS(3, 4, 5));
    rig_close(&rig);
}
END_TEST

START_TEST(named_chips_must_exist_and_be_free_in_one_allowed_pod)
{
    struct rig rig = {0};
    rig_add(&rig, MESH, box(4, 1, 1));
    rig_add(&rig, MESH, box(4, 1, 1))->kind = 1;
    rig_open(&rig, FIRST_FIT);
    struct podsim_request barred = these(CHIPS(4, 5));
    barred.barred_kinds = 2;
    assert_no_room(&rig, barred);
    barred.barred_kinds = 3;
    ck_assert_int_eq(podsim_space_least_chips(rig.space, &barred), INT_MAX);
    assert_no_room(&rig, these(CHIPS(3, 4)));
    assert_no_room(&rig, these(CHIPS(4, 1000)));
    assert_no_room(&rig, these(CHIPS(-1)));
    assert_takes(&rig, these(CHIPS(7, 5)), CHIPS(7, 5));
    assert_no_room(&rig, these(CHIPS(4, 5)));
    rig_close(&rig);
}
END_TEST

START_TEST(jobs_share_chips_while_the_memory_lasts)
{
    struct rig rig = {.fleet.sharing = true};
    rig_add(&rig, MESH, box(3, 1, 1));
    rig_open(&rig, FIRST_FIT);
    assert_takes(&rig, any_chips(1), CHIPS(0));
    assert_takes(&rig, memory(120), CHIPS(1, 2));
    assert_no_room(&rig, any_chips(1));
    assert_no_room(&rig, memory(41));
    assert_takes(&rig, memory(40), CHIPS(1));
    assert_takes(&rig, memory(1), CHIPS(2));
    withdraw(&rig, CHIPS(2));
    assert_no_room(&rig, memory(1));
    rig_close(&rig);
}
END_TEST

struct runs {
    int bounds[12]; /* the first and the count of each */
    int count;
};

static void note_run(void *context, int first, int count)
{
    struct runs *runs = context;
    ck_assert_int_lt(runs->count, 12);
    runs->bounds[runs->count++] = first;
    runs->bounds[runs->count++] = count;
}

START_TEST(an_allocation_is_visited_in_ascending_runs)
{
    struct rig rig = {0};
    rig_add(&rig, MESH, box(70, 1, 1));
    rig_add(&rig, MESH, box(200, 1, 1));
    rig_open(&rig, FIRST_FIT);
    const struct podsim_request request = any_chips(8);
    struct podsim_allocation allocation = {0};
    ck_assert(podsim_allocation_set(&allocation, rig.space, &request,
                                    CHIPS(269, 70, 63, 5, 64, 62, 69, 71), NULL));
    struct runs runs = {0};
    podsim_allocation_visit(&allocation, rig.space, note_run, &runs);
    const int expected[] = {5, 1, 62, 2, 64, 1, 69, 1, 70, 2, 269, 1};
    ck_assert_mem_eq(runs.bounds, expected, sizeof expected);
    podsim_allocation_release(&allocation);
    rig_close(&rig);
}
END_TEST

START_TEST(a_clone_changes_without_its_original)
{
    struct rig rig = {0};
    rig_add(&rig, MESH, box(4, 1, 1));
    rig_open(&rig, FIRST_FIT);
    struct podsim_allocation allocation = place(&rig, any_chips(4));
    podsim_space_take(rig.space, &allocation);
    withdraw(&rig, CHIPS(1));
    struct podsim_space *clone = podsim_space_clone(rig.space, NULL);
    podsim_space_give_back(clone, &allocation);
    ck_assert_int_eq(podsim_space_free_chips(clone), 3);
    podsim_space_set_usable(rig.space, 1, true);
    ck_assert(podsim_space_is_full(rig.space));
    podsim_space_destroy(clone);
    podsim_allocation_release(&allocation);
    rig_close(&rig);
}
END_TEST

static void assert_refused(const struct rig *rig, struct podsim_request request, const int *chips,
                           int count, const char *cause)
{
    struct podsim_allocation allocation = {0};
    struct podsim_error err;
    ck_assert_msg(!podsim_allocation_set(&allocation, rig->space, &request, chips, count, &err) ||
                      !podsim_space_check(rig->space, &request, &allocation, &err),
                  "%s", cause);
    ck_assert_int_eq(err.status, PODSIM_ILLEGAL_DECISION);
    assert_contains(err.message, cause);
    podsim_allocation_release(&allocation);
}

START_TEST(the_check_refuses_the_wrong_chips)
{
    struct rig rig = {0};
    rig_add(&rig, MESH, box(6, 1, 1));
    rig_add(&rig, MESH, box(2, 1, 1))->kind = 1;
    rig_open(&rig, FIRST_FIT);
    assert_takes(&rig, any_chips(1), CHIPS(0));
    withdraw(&rig, CHIPS(1));
    rig_isolate(&rig, 0, 5);
    struct podsim_request barred = any_chips(1);
    barred.barred_kinds = 2;

    assert_refused(&rig, any_chips(1), NULL, 0, "no chips");
    assert_refused(&rig, any_chips(1), CHIPS(8), "no chip 8");
    assert_refused(&rig, any_chips(1), CHIPS(-1), "no chip -1");
    assert_refused(&rig, any_chips(2), CHIPS(2, 2), "chip 2 is given twice");
    assert_refused(&rig, any_chips(2), CHIPS(2), "1 chips are given, and 2 are needed");
    assert_refused(&rig, memory(CHIP_BYTES), CHIPS(2, 3), "2 chips are given, and 1 are needed");
    assert_refused(&rig, any_chips(2), CHIPS(2, 0), "chip 0 is taken");
    assert_refused(&rig, any_chips(1), CHIPS(1), "chip 1 is down");
    assert_refused(&rig, any_chips(2), CHIPS(4, 6), "different pods");
    assert_refused(&rig, any_chips(2), CHIPS(4, 5), "cut chip 5 off");
    assert_refused(&rig, barred, CHIPS(6), "cannot run on that device");
    assert_refused(&rig, these(CHIPS(2, 3)), CHIPS(3, 2), "not the chips that it names");
    assert_refused(&rig, slices(2, 2, 1, 1), CHIPS(2, 3, 6, 7), "different kinds");
    assert_refused(&rig, slices(1, 2, 1, 1), CHIPS(4, 5), "cut the slice");
    rig_close(&rig);
}
END_TEST

START_TEST(a_wrong_chip_is_found_in_a_long_run)
{
    struct rig rig = {0};
    rig_add(&rig, MESH, box(100, 1, 1));
    rig_open(&rig, FIRST_FIT);
    int chips[128];
    for (int i = 0; i < 128; i++)
        chips[i] = i;
    assert_refused(&rig, any_chips(128), chips, 128, "no chip 100");
    chips[30] = 7;
    assert_refused(&rig, any_chips(64), chips, 64, "chip 7 is given twice");
    for (int i = 0; i < 64; i++)
        chips[i + 1] = i;
    assert_refused(&rig, any_chips(65), chips, 65, "chip 0 is given twice");
    rig_close(&rig);
}
END_TEST

START_TEST(the_check_refuses_the_wrong_shape)
{
    struct rig rig = {0};
    rig_add(&rig, OPTICAL, box(4, 4, 8));
    rig_add(&rig, MESH, box(4, 4, 1))->host = box(2, 2, 1);
    rig_add_spec(&rig, (struct podsim_topology_spec){box(2, 1, 1), .switched = true});
    rig_open(&rig, FIRST_FIT);
    struct podsim_request pair = slices(1, 1, 1, 2);
    assert_refused(&rig, pair, CHIPS(0, 2), "not a box");
    assert_refused(&rig, pair, CHIPS(1, 0), "not a box");
    assert_refused(&rig, pair, CHIPS(3, 4), "not a box");
    assert_refused(&rig, slices(1, 2, 2, 1), CHIPS(129, 130, 133, 134), "in line with hosts");
    assert_refused(&rig, pair, CHIPS(144, 145), "no slices");
    pair.twisted = true;
    assert_refused(&rig, pair, CHIPS(0, 1), "twist");

    int across_cubes[64];
    for (int i = 0; i < 64; i++)
        across_cubes[i] = i / 4 * 8 + i % 4 + 2;
    assert_refused(&rig, slices(1, 4, 4, 4), across_cubes, 64, "not whole cubes");
    rig_close(&rig);
}
END_TEST

START_TEST(the_check_refuses_the_wrong_share)
{
    struct rig rig = {.fleet.sharing = true};
    rig_add(&rig, MESH, box(1, 1, 1));
    rig_open(&rig, FIRST_FIT);
    assert_takes(&rig, memory(60), CHIPS(0));
    const struct podsim_request large = memory(41);
    assert_refused(&rig, large, CHIPS(0), "chip 0 is taken");
    struct podsim_allocation small = place(&rig, memory(40));
    ck_assert(!podsim_space_check(rig.space, &large, &small, NULL));
    podsim_allocation_release(&small);
    rig_close(&rig);
}
END_TEST

static bool choose_non_candidates(const struct podsim_candidates *candidates, int count, int *chips,
                                  struct podsim_error *err)
{
    (void)candidates, (void)err;
    for (int i = 0; i < count; i++)
        chips[i] = 1000000 * i;
    return true;
}

START_TEST(a_rogue_strategy_is_refused_by_name)
{
    struct rig rig = {0};
    rig_add(&rig, MESH, box(4, 1, 1));
    rig_open(&rig, FIRST_FIT);
    rig_isolate(&rig, 0, 3);
    rig.fleet.strategy = &(struct podsim_strategy){"rogue", .choose = choose_non_candidates};
    const struct podsim_request request = any_chips(2);
    struct podsim_allocation allocation = {0};
    struct podsim_error err;
    ck_assert(!podsim_space_place(rig.space, &request, &allocation, &err));
    assert_contains(err.message, "rogue chose chip 1000000");
    rig_close(&rig);
}
END_TEST

START_TEST(an_invalid_fleet_is_refused)
{
    struct rig rig = {.fleet.pods = rig.pods};
    ck_assert_ptr_null(podsim_space_create(&rig.fleet, NULL));
    struct podsim_pod *pod = rig_add(&rig, OPTICAL, box(4, 4, 6));
    ck_assert_ptr_null(podsim_space_create(&rig.fleet, NULL));
    *pod = (struct podsim_pod){pod->topology, pod->roster, .host = box(2, 2, 0)};
    ck_assert_ptr_null(podsim_space_create(&rig.fleet, NULL));
    *pod = (struct podsim_pod){pod->topology, pod->roster, .host = box(2, 2, 1), .kind = 64};
    ck_assert_ptr_null(podsim_space_create(&rig.fleet, NULL));
    rig_close(&rig);
}
END_TEST

enum { SLOTS = 12 };

/* The test's own accounting. A job that does not share uses all of a chip's memory. */
struct usage {
    struct podsim_allocation held[SLOTS];
    int bytes_a_chip[SLOTS];
    int used[RIG_PODS * RIG_CHIPS];
    bool down[RIG_PODS * RIG_CHIPS];
};

static void open_random_fleet(struct rig *rig, uint64_t *seed)
{
    const struct podsim_shape hosts[] = {box(1, 1, 1), box(2, 2, 1), box(4, 2, 1)};
    rig->fleet.sharing = draw(seed, 0, 1);
    for (int pods = draw(seed, 1, 3); pods > 0; pods--) {
        enum rig_fabric fabric = draw(seed, MESH, OPTICAL);
        struct podsim_shape shape = box(4, 4, 4);
        shape.size[1] *= draw(seed, 1, 2);
        shape.size[2] = fabric == OPTICAL ? 8 : draw(seed, 1, 5);
        struct podsim_pod *pod = rig_add(rig, fabric, shape);
        pod->host = hosts[draw(seed, 0, 2)];
        pod->kind = draw(seed, 0, 1);
        for (int cuts = draw(seed, -1, 2); cuts > 0; cuts--)
            rig_isolate(rig, rig->fleet.pod_count - 1,
                        draw(seed, 0, podsim_shape_volume(&shape) - 1));
    }
    rig_open(rig, draw(seed, FIRST_FIT, BEST_FIT));
    rig->fleet.strategy = podsim_strategy_at(draw(seed, 0, 5));
}

static struct podsim_request random_request(uint64_t *seed)
{
    struct podsim_request request = {
        .need = draw(seed, 0, 3) ? PODSIM_NEED_SLICE : draw(seed, 0, 1), .shape.axes = 3};
    request.memory_bytes = draw(seed, 1, 3 * CHIP_BYTES);
    request.chips = draw(seed, 1, 20);
    request.slices = draw(seed, 1, 2);
    request.twisted = draw(seed, 0, 7) == 0;
    request.barred_kinds = draw(seed, 0, 2);
    bool cubes = draw(seed, 0, 3) == 0;
    for (int axis = 0; axis < PODSIM_AXES; axis++)
        request.shape.size[axis] = cubes ? 4 + 4 * (draw(seed, 0, 2) == 0) : draw(seed, 1, 4);
    return request;
}

static void refill_slot(struct rig *rig, struct usage *usage, int slot,
                        struct podsim_request request)
{
    struct podsim_allocation *held = &usage->held[slot];
    if (held->count > 0)
        podsim_space_give_back(rig->space, held);
    for (int i = 0; i < held->count; i++)
        usage->used[held->chips[i]] -= usage->bytes_a_chip[slot];
    podsim_allocation_release(held);

    *held = place(rig, request);
    if (held->count == 0)
        return;
    podsim_space_take(rig->space, held);
    bool shares = rig->fleet.sharing && request.need == PODSIM_NEED_MEMORY;
    usage->bytes_a_chip[slot] =
        shares ? ((int)request.memory_bytes + held->count - 1) / held->count : CHIP_BYTES;
    for (int i = 0; i < held->count; i++) {
        int chip = held->chips[i];
        usage->used[chip] += usage->bytes_a_chip[slot];
        require(usage->used[chip] <= CHIP_BYTES && !usage->down[chip], "chip %d is misused", chip);
    }
}

static void audit(const struct rig *rig, const struct usage *usage, int chips)
{
    int free_chips = 0;
    for (int chip = 0; chip < chips; chip++) {
        bool is_free = usage->used[chip] == 0 && !usage->down[chip];
        require(podsim_space_is_free(rig->space, chip) == is_free, "chip %d is miscounted", chip);
        free_chips += is_free;
    }
    require(podsim_space_free_chips(rig->space) == free_chips, "the free chips are miscounted");
}

START_TEST(every_placement_is_legal_and_accounted_for)
{
    for (int round = 0; round < 150; round++) {
        uint64_t seed = round;
        struct rig rig = {0};
        struct usage usage = {0};
        open_random_fleet(&rig, &seed);
        int chips = podsim_space_first_chip(rig.space, rig.fleet.pod_count);
        for (int step = 0; step < 60; step++) {
            int slot = draw(&seed, 0, SLOTS - 1);
            refill_slot(&rig, &usage, slot, random_request(&seed));
            int chip = draw(&seed, 0, 3);
            usage.down[chip] = draw(&seed, 0, 3) == 0;
            podsim_space_set_usable(rig.space, chip, !usage.down[chip]);
            audit(&rig, &usage, chips);
        }
        for (int slot = 0; slot < SLOTS; slot++)
            podsim_allocation_release(&usage.held[slot]);
        rig_close(&rig);
    }
}
END_TEST

SUITE(scattered_chips_come_from_one_pod_in_order_of_id,
      scattered_chips_keep_to_one_part_of_a_cut_pod,
      named_chips_must_exist_and_be_free_in_one_allowed_pod,
      jobs_share_chips_while_the_memory_lasts, an_allocation_is_visited_in_ascending_runs,
      a_clone_changes_without_its_original, the_check_refuses_the_wrong_chips,
      a_wrong_chip_is_found_in_a_long_run, the_check_refuses_the_wrong_shape,
      the_check_refuses_the_wrong_share, a_rogue_strategy_is_refused_by_name,
      an_invalid_fleet_is_refused, every_placement_is_legal_and_accounted_for)

/* Which links exist, their state, and which specs are refused. */
#include "recorded.h"

#include <math.h>

static void check_adjacency(const json_t *record)
{
    struct podsim_topology *topology = recorded_topology(record);
    for (int chip = 0; chip < podsim_topology_spec(topology)->chips; chip++) {
        const json_t *expected = json_array_get(json_object_get(record, "neighbours"), chip);
        const json_t *types = json_array_get(json_object_get(record, "link_types"), chip);
        int chips[2 * PODSIM_AXES];
        int links[2 * PODSIM_AXES];
        int count = podsim_topology_neighbours(topology, chip, chips, links);
        ck_assert_int_eq(count, json_array_size(expected));
        for (int i = 0; i < count; i++) {
            struct podsim_link_state link = podsim_topology_link(topology, links[i]);
            bool within_row = strcmp(json_string_value(json_array_get(types, i)), "IntraChip") == 0;
            ck_assert_int_eq(chips[i], int_at(expected, i));
            ck_assert_int_eq(link.type,
                             within_row ? PODSIM_LINK_INTRA_CHIP : PODSIM_LINK_INTER_CHIP);
            ck_assert_int_eq(link.status, PODSIM_LINK_ACTIVE);
        }
    }
    podsim_topology_destroy(topology);
}

START_TEST(neighbours_and_link_types_match_upstream)
{
    ck_assert_int_eq(check_records(TESTS_DIR "/data/adjacency.jsonl", check_adjacency), 14);
}
END_TEST

START_TEST(an_axis_of_two_never_wraps)
{
    const struct podsim_topology_spec spec = {{2, {2, 3}}, .wrap = {true, true}, .link = {1, 0}};
    struct podsim_topology *topology = podsim_topology_create(&spec, NULL);
    ck_assert_int_eq(podsim_topology_step(topology, 3, 0, 1), -1);
    ck_assert_int_eq(podsim_topology_step(topology, 5, 1, 1), 3);
    podsim_topology_destroy(topology);
}
END_TEST

START_TEST(hosts_have_switch_and_network_links)
{
    const struct podsim_topology_spec spec = {
        {1, {4}}, .islands = 2, .switched = true, .link = {100, 1}, .network = {10, 5}};
    struct podsim_topology *topology = podsim_topology_create(&spec, NULL);
    struct podsim_link_state near =
        podsim_topology_link(topology, podsim_link(5, PODSIM_PORT_SWITCH));
    struct podsim_link_state far =
        podsim_topology_link(topology, podsim_link(5, PODSIM_PORT_NETWORK));
    ck_assert(near.type == PODSIM_LINK_HIGH_SPEED && near.speed.bytes_per_s == 100);
    ck_assert(far.type == PODSIM_LINK_INTER_NODE && far.speed.latency_s == 5);
    ck_assert(!podsim_topology_has_link(topology, podsim_link(5, PODSIM_PORT_X)));
    podsim_topology_destroy(topology);
}
END_TEST

static void assert_state(const struct podsim_topology *topology, enum podsim_link_status status,
                         double bytes_per_s)
{
    ck_assert_int_eq(podsim_topology_link(topology, 0).status, status);
    ck_assert_double_eq(podsim_topology_link(topology, 0).speed.bytes_per_s, bytes_per_s);
}

START_TEST(a_links_status_follows_its_share)
{
    const struct podsim_topology_spec spec = {{1, {2}}, .link = {100, 1}};
    struct podsim_topology *topology = podsim_topology_create(&spec, NULL);
    ck_assert(podsim_topology_degrade(topology, 0, 0.25, NULL));
    assert_state(topology, PODSIM_LINK_DEGRADED, 25);
    ck_assert(podsim_topology_degrade(topology, 0, 0, NULL));
    assert_state(topology, PODSIM_LINK_ERROR, 0);
    ck_assert(podsim_topology_degrade(topology, 0, 1, NULL));

    ck_assert(!podsim_topology_degrade(topology, 0, 1.5, NULL));
    ck_assert(!podsim_topology_degrade(topology, 0, NAN, NULL));
    ck_assert(!podsim_topology_degrade(topology, podsim_link(1, PODSIM_PORT_X), 0, NULL));
    ck_assert(!podsim_topology_degrade(topology, -1, 0, NULL));
    assert_state(topology, PODSIM_LINK_ACTIVE, 100);
    podsim_topology_destroy(topology);
}
END_TEST

START_TEST(bad_specs_are_refused)
{
    const struct podsim_link_speed link = {1e9, 1e-6};
    const struct {
        struct podsim_topology_spec spec;
        const char *cause;
    } cases[] = {
        {{{0, {4}}, .link = link}, "1 to 3 axes"},
        {{{4, {4, 4, 4}}, .link = link}, "1 to 3 axes"},
        {{{2, {4, 0}}, .link = link}, "at least one chip"},
        {{{3, {1 << 30, 1 << 30, 4}}, .link = link}, "1 to 1048576 chips"},
        {{{1, {4}}, .islands = -1, .link = link}, "1 to 1048576 chips"},
        {{{1, {4}}, .chips = 5, .link = link}, "cannot keep 5 of 4"},
        {{{2, {4, 4}}, .chips = 15, .wrap = {true}, .link = link}, "cut short"},
        {{{3, {4, 4, 4}}, .wrap = {true, true, true}, .twisted = true, .link = link}, "twisted"},
        {{{3, {4, 4, 8}}, .twisted = true, .link = link}, "twisted"},
        {{{1, {4}}, .link = {0, 1}}, "positive bandwidth"},
        {{{1, {4}}, .link = {1, -1}}, "latency"},
        {{{1, {4}}, .link = {NAN, 1}}, "positive bandwidth"},
        {{{1, {4}}, .islands = 2, .link = link}, "positive bandwidth"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct podsim_error err;
        ck_assert_ptr_null(podsim_topology_create(&cases[i].spec, &err));
        ck_assert_int_eq(err.status, PODSIM_INVALID);
        assert_contains(err.message, cases[i].cause);
    }
}
END_TEST

SUITE(neighbours_and_link_types_match_upstream, an_axis_of_two_never_wraps,
      hosts_have_switch_and_network_links, a_links_status_follows_its_share, bad_specs_are_refused)

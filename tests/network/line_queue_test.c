#include "sim/network/internal/line_queue.h"
#include "suite.h"

#include <math.h>

enum { RANKS = 5 };

/* Each link of a ring of 5 carries three messages, so the whole buffer's take 2 s each. */
static struct rank_line ring_of(struct line_rank ranks[RANKS], double first_share)
{
    for (int i = 0; i < RANKS; i++)
        ranks[i] = (struct line_rank){.busy_s = {6, 6}};
    return (struct rank_line){ranks, RANKS, true, {first_share, 1 - first_share}};
}

START_TEST(a_short_lane_has_half_of_the_link_until_it_ends)
{
    struct line_rank ranks[RANKS];
    const struct rank_line line = ring_of(ranks, 0.25);
    double ends_s[MAX_LINE_LANES];
    line_queue_ends(&line, ends_s);
    ck_assert_double_eq_tol(ends_s[0], 2 * 0.25 * 6, 1e-9);
    ck_assert_double_eq_tol(ends_s[1], 6, 1e-9);
}
END_TEST

START_TEST(a_late_rank_has_its_links_to_itself)
{
    struct line_rank ranks[RANKS];
    const struct rank_line line = ring_of(ranks, 1);
    ranks[3].begins_s[0] = 100;
    double ends_s[MAX_LINE_LANES];
    line_queue_ends(&line, ends_s);
    ck_assert_double_eq_tol(ends_s[0], 100 + 2 * 2, 1e-9);
}
END_TEST

START_TEST(a_lane_that_a_rank_never_begins_never_ends_but_shares_the_link)
{
    struct line_rank ranks[RANKS];
    const struct rank_line line = ring_of(ranks, 0.5);
    ranks[2].begins_s[1] = INFINITY;
    double ends_s[MAX_LINE_LANES];
    line_queue_ends(&line, ends_s);
    ck_assert_double_eq_tol(ends_s[0], 6, 1e-9);
    ck_assert(isinf(ends_s[1]));
}
END_TEST

SUITE(a_short_lane_has_half_of_the_link_until_it_ends, a_late_rank_has_its_links_to_itself,
      a_lane_that_a_rank_never_begins_never_ends_but_shares_the_link)

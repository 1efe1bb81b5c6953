#include "analysis/calibration/fit.h"

#include "suite.h"
#include "support/memory.h"

static const double start_s[COSTS] = {[COST_BYTE] = 1e-9, [COST_HOP] = 1e-6};

/* At 100 GB/s, 2 us a hop and 300 us a launch. */
static struct equation exactly(double bytes, double hops)
{
    return (struct equation){bytes * 1e-11 + hops * 2e-6 + 300e-6, 0, {bytes, hops, 1}};
}

START_TEST(a_start_that_is_far_off_does_not_matter)
{
    const struct equation equations[] = {exactly(1e3, 1), exactly(1e3, 200), exactly(1e10, 8)};

    struct fit fit = fit_costs(equations, LENGTH(equations), start_s);

    ck_assert_double_eq_tol(fit.cost_s[COST_BYTE], 1e-11, 1e-17);
    ck_assert_double_eq_tol(fit.cost_s[COST_HOP], 2e-6, 1e-12);
    ck_assert_double_eq_tol(fit.cost_s[COST_LAUNCH], 300e-6, 1e-12);
}
END_TEST

START_TEST(no_cost_comes_out_negative)
{
    /* The line through these has a launch of -0.1 us. */
    const struct equation equations[] = {{1.9e-6, 0, {0, 1, 1}}, {19.9e-6, 0, {0, 10, 1}}};

    struct fit fit = fit_costs(equations, LENGTH(equations), start_s);

    ck_assert_double_eq(fit.cost_s[COST_LAUNCH], 0);
    ck_assert_double_eq_tol(fit.cost_s[COST_HOP], 1.95e-6, 0.05e-6);
}
END_TEST

START_TEST(without_equations_every_cost_is_held)
{
    struct fit fit = fit_costs(NULL, 0, start_s);

    for (int cost = 0; cost < COSTS; cost++) {
        ck_assert_int_eq(fit.identifiability[cost], INSENSITIVE);
        ck_assert_double_eq(fit.cost_s[cost], start_s[cost]);
    }
}
END_TEST

SUITE(a_start_that_is_far_off_does_not_matter, no_cost_comes_out_negative,
      without_equations_every_cost_is_held)

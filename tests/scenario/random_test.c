#include "fixtures.h"
#include "suite.h"

#include <math.h>

enum { DRAWS = 100000 };

static struct random_time time_of(const char *text)
{
    json_t *json = json_of(text);
    struct podsim_error err = {0};
    struct random_time time = {0};
    ck_assert_msg(key_read(field_root(json, NULL, &err), &random_time_key, &time), "%s",
                  err.message);
    json_decref(json);
    return time;
}

/* In theory, a `share` of the draws lies below `quantile_s`. Both bounds are over four standard
 * errors wide. */
static void assert_follows(const char *text, double mean_s, double share, double quantile_s)
{
    struct random_time time = time_of(text);
    ck_assert_double_eq_tol(random_time_mean(&time), mean_s, 1e-9 * mean_s);
    struct rng_stream stream = rng_stream_open(1, 2, 3);
    double sum_s = 0;
    double below = 0;
    for (int i = 0; i < DRAWS; i++) {
        double draw_s = random_time_draw(&time, &stream);
        sum_s += draw_s;
        below += draw_s < quantile_s;
    }
    ck_assert_double_eq_tol(sum_s / DRAWS, mean_s, 0.03 * mean_s);
    ck_assert_double_eq_tol(below / DRAWS, share, 0.007);
}

START_TEST(each_distribution_has_its_mean_and_quantile)
{
    assert_follows("'100s'", 100, 0, 100);
    assert_follows("{'exponential': '100s'}", 100, 0.5, 100 * log(2));
    assert_follows("{'uniform': ['100s', '300s']}", 200, 0.25, 150);
    /* 84.13% of a normal distribution lies below one sigma. */
    assert_follows("{'lognormal': {'median': '100s', 'sigma': 1}}", 100 * exp(0.5), 0.8413,
                   100 * exp(1));
    assert_follows("{'weibull': {'scale': '100s', 'shape': 0.5}}", 200, 1 - exp(-2), 400);
    assert_follows("{'gamma': {'scale': '100s', 'shape': 2}}", 200, 1 - 2 * exp(-1), 100);
    assert_follows("{'pareto': {'min': '100s', 'shape': 3}}", 150, 1 - 1 / 8.0, 200);
}
END_TEST

START_TEST(a_mean_sets_the_scale)
{
    assert_follows("{'lognormal': {'mean': '100s', 'sigma': 1}}", 100, 0.5, 100 * exp(-0.5));
    assert_follows("{'weibull': {'mean': '200s', 'shape': 0.5}}", 200, 1 - exp(-2), 400);
    assert_follows("{'gamma': {'mean': '200s', 'shape': 2}}", 200, 1 - 2 * exp(-1), 100);
    assert_follows("{'pareto': {'mean': '150s', 'shape': 3}}", 150, 1 - 1 / 8.0, 200);
}
END_TEST

START_TEST(streams_of_neighbouring_units_are_unrelated)
{
    /* Independent fractions have a mean product of 1/4; equal ones, of 1/3. */
    double sum = 0;
    for (uint64_t unit = 0; unit < DRAWS; unit++) {
        struct rng_stream one = rng_stream_open(1, 7, unit);
        struct rng_stream next = rng_stream_open(1, 7, unit + 1);
        sum += rng_stream_uniform(&one) * rng_stream_uniform(&next);
    }
    ck_assert_double_eq_tol(sum / DRAWS, 0.25, 0.005);
    ck_assert_uint_ne(rng_stream_open(1, 7, 0).state, rng_stream_open(2, 7, 0).state);
    ck_assert_uint_ne(rng_stream_open(1, 7, 0).state, rng_stream_open(1, 0, 7).state);
}
END_TEST

#define NAMED_JOB "{'name': 'a', 'chips': 1, 'duration': '1h'}"
#define PLAIN_JOB "{'chips': 2, 'duration': '1h'}"
#define FAULT "{'each': 'chip', 'every': {'exponential': '1d'}, 'do': 'fail'}"
#define DRAIN "{'at': '1h', 'target': 'chip:1', 'do': 'drain'}"

START_TEST(stream_keys_do_not_depend_on_list_position)
{
    struct scenario *a = scenario_of("{" IDEAL_POD ", 'jobs': [" NAMED_JOB "," PLAIN_JOB "],"
                                     "'events': [" FAULT "]}");
    struct scenario *b = scenario_of("{" IDEAL_POD ", 'jobs': [" PLAIN_JOB "," NAMED_JOB "],"
                                     "'events': [" DRAIN "," FAULT "]}");
    ck_assert_uint_eq(a->sources.items[0].key, b->sources.items[1].key);
    ck_assert_uint_eq(a->sources.items[1].key, b->sources.items[0].key);
    ck_assert_uint_eq(a->events.items[0].key, b->events.items[1].key);
    scenario_destroy(a);
    scenario_destroy(b);
}
END_TEST

START_TEST(stream_keys_survive_checkpoints_and_a_larger_fleet)
{
    const char *text = "{" IDEAL_POD ", 'jobs': [" PLAIN_JOB "], 'events': [" FAULT "]}";
    struct podsim_error err;
    struct scenario *plain = scenario_of(text);
    struct scenario *saving = try_scenario(text, "jobs[0].checkpoint.every=1min", &err);
    struct scenario *larger = try_scenario(text, "pod.count=2", &err);
    ck_assert_uint_eq(plain->sources.items[0].key, saving->sources.items[0].key);
    ck_assert_uint_eq(plain->events.items[0].key, larger->events.items[0].key);
    scenario_destroy(plain);
    scenario_destroy(saving);
    scenario_destroy(larger);
}
END_TEST

START_TEST(twins_draw_from_different_streams)
{
    struct scenario *scenario = scenario_of("{" IDEAL_POD ", 'jobs': [" PLAIN_JOB "," PLAIN_JOB "],"
                                            "'events': [" FAULT "," FAULT "]}");
    ck_assert_uint_ne(scenario->sources.items[0].key, scenario->sources.items[1].key);
    ck_assert_uint_ne(scenario->events.items[0].key, scenario->events.items[1].key);
    scenario_destroy(scenario);
}
END_TEST

SUITE(each_distribution_has_its_mean_and_quantile, a_mean_sets_the_scale,
      streams_of_neighbouring_units_are_unrelated, stream_keys_do_not_depend_on_list_position,
      stream_keys_survive_checkpoints_and_a_larger_fleet, twins_draw_from_different_streams)

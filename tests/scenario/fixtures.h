/* Scenarios written in C strings, where ' stands for ". */
#ifndef TESTS_SCENARIO_FIXTURES_H
#define TESTS_SCENARIO_FIXTURES_H

#include "sim/scenario/scenario.h"

#define IDEAL_POD "'pod': {'device': 'ideal', 'shape': '4x4'}"

json_t *json_of(const char *text);

/* The file is called s.json. `assignment` may be NULL. */
struct scenario *try_scenario(const char *text, const char *assignment, struct podsim_error *err);

/* These fail the test if the scenario is refused, or if it is not. */
struct scenario *scenario_of(const char *text);
void assert_refused(const char *text, const char *assignment, const char *saying);

const struct job_template *template_of(const struct scenario *scenario, int job, int job_template);

#endif

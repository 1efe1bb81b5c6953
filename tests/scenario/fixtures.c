#include "fixtures.h"

#include "suite.h"

#include <stdlib.h>

json_t *json_of(const char *text)
{
    char *copy = duplicate_text(text);
    for (char *quote = strchr(copy, '\''); quote; quote = strchr(quote, '\''))
        *quote = '"';
    json_error_t cause;
    json_t *json = json_loads(copy, JSON_DECODE_ANY, &cause);
    free(copy);
    ck_assert_msg(json, "%s: %s", text, cause.text);
    return json;
}

struct scenario *try_scenario(const char *text, const char *assignment, struct podsim_error *err)
{
    const struct settings settings = {&assignment, assignment ? 1 : 0, NULL};
    return scenario_read(json_of(text), "s.json", &settings, err);
}

struct scenario *scenario_of(const char *text)
{
    struct podsim_error err = {0};
    struct scenario *scenario = try_scenario(text, NULL, &err);
    ck_assert_msg(scenario, "%s", err.message);
    return scenario;
}

void assert_refused(const char *text, const char *assignment, const char *saying)
{
    struct podsim_error err = {0};
    ck_assert_ptr_null(try_scenario(text, assignment, &err));
    ck_assert_int_eq(err.status, PODSIM_INVALID);
    assert_contains(err.message, saying);
}

const struct job_template *template_of(const struct scenario *scenario, int job, int job_template)
{
    return &scenario->sources.items[job].job_templates[job_template];
}

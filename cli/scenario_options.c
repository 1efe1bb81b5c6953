#include "cli/scenario_options.h"

#include "cli/command.h"
#include "support/names.h"

#include <stdlib.h>

struct scenario *open_scenario(const struct arguments *arguments, const char *path,
                               struct podsim_error *err)
{
    const char *text = option_value(arguments, "seed");
    long long number = 0;
    if (text && !parse_integer(text, 0, INT64_MAX, &number, err)) {
        fail_at(err, "--seed");
        return NULL;
    }
    uint64_t seed = (uint64_t)number;
    if (!load_own_code(arguments, err))
        return NULL;
    struct words assignments = {0};
    if (option_given(arguments, "policy-command"))
        APPEND(assignments, "scheduler.queue=" COMMAND_POLICY);
    struct words given = option_values(arguments, "set");
    for (size_t i = 0; i < given.count; i++)
        APPEND(assignments, given.items[i]);
    struct settings settings = {assignments.items, assignments.count, text ? &seed : NULL};
    struct scenario *scenario = scenario_load(path, &settings, err);
    free(assignments.items);
    return scenario;
}

void print_warnings(const struct scenario *scenario)
{
    for (size_t i = 0; i < scenario->warnings.count; i++)
        warn("%s", scenario->warnings.items[i]);
}

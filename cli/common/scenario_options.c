#include "cli/common/scenario_options.h"

#include "cli/common/command.h"
#include "cli/common/overwrite_guard.h"
#include "support/names.h"
#include "support/sanitize.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>

bool assigns(const char *assignment, const char *path)
{
    g_autofree char *own = g_strndup(assignment, strcspn(assignment, "="));
    bool within = same_name(own, path);
    for (size_t end = strlen(own); !within && end-- > 0;) {
        if (own[end] == '.' || own[end] == '[') {
            own[end] = '\0';
            within = same_name(own, path);
        }
    }
    return within;
}

/* Free `items`. */
static struct words assignments_of(const struct arguments *arguments, const struct origin *origin)
{
    struct words assignments = {0};
    if (origin->command)
        APPEND(assignments, "scheduler.queue=" COMMAND_POLICY);
    struct words given = option_values(arguments, "set");
    for (size_t i = 0; i < given.count; i++)
        APPEND(assignments, given.items[i]);
    for (size_t i = 0; i < origin->assignments.count; i++)
        APPEND(assignments, origin->assignments.items[i]);
    return assignments;
}

/* Points that differ in their seeds would all be the same. */
static bool read_seed(const char *text, const struct origin *origin, uint64_t *seed,
                      struct podsim_error *err)
{
    long long number = 0;
    if (!parse_integer(text, 0, INT64_MAX, &number, err))
        return fail_at(err, "--seed");
    *seed = (uint64_t)number;
    for (size_t i = 0; i < origin->assignments.count; i++)
        if (assigns(origin->assignments.items[i], "seed"))
            return podsim_fail(err, PODSIM_INVALID, "--seed would override %s; keep one of them",
                               sanitize(origin->assignments.items[i]).text);
    return true;
}

static void warn_of_replaced_seeds(const struct arguments *arguments, struct scenario *scenario)
{
    struct words given = option_values(arguments, "set");
    for (size_t i = 0; i < given.count; i++)
        if (assigns(given.items[i], "seed"))
            APPEND(scenario->warnings, format_text("--set %s has no effect: --seed replaces it",
                                                   sanitize(given.items[i]).text));
}

struct scenario *load_origin(const struct arguments *arguments, const struct origin *origin,
                             struct podsim_error *err)
{
    const char *seed_text = option_value(arguments, "seed");
    uint64_t seed = 0;
    struct words assignments = assignments_of(arguments, origin);
    const struct settings settings = {assignments.items, assignments.count,
                                      seed_text ? &seed : NULL};
    bool ready = (!seed_text || read_seed(seed_text, origin, &seed, err)) &&
                 load_user_code(arguments, origin->command, err);
    struct scenario *scenario = ready ? scenario_load(origin->file, &settings, err) : NULL;
    free(assignments.items);
    if (scenario && seed_text)
        warn_of_replaced_seeds(arguments, scenario);
    return scenario;
}

struct scenario *open_origin(const struct arguments *arguments, const struct origin *origin,
                             struct podsim_error *err)
{
    struct scenario *scenario = load_origin(arguments, origin, err);
    if (!scenario || guard_named_files(arguments, scenario, err))
        return scenario;
    scenario_destroy(scenario);
    return NULL;
}

struct origin origin_of(const struct arguments *arguments, const char *file)
{
    return (struct origin){file, .command = option_value(arguments, "policy-command")};
}

struct scenario *open_scenario(const struct arguments *arguments, const char *file,
                               struct podsim_error *err)
{
    const struct origin origin = origin_of(arguments, file);
    return open_origin(arguments, &origin, err);
}

void print_warnings(const struct scenario *scenario)
{
    for (size_t i = 0; i < scenario->warnings.count; i++)
        warn("%s", scenario->warnings.items[i]);
}

#include "cli/common/scenario_options.h"

#include "cli/common/bundle.h"
#include "cli/common/command.h"
#include "cli/common/overwrite_guard.h"
#include "support/limits.h"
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

const char *origin_assignment(const struct origin *origin, const char *path)
{
    for (size_t i = 0; origin->assignments && i < origin->assignments->len; i++)
        if (assigns(origin->assignments->pdata[i], path))
            return origin->assignments->pdata[i];
    return NULL;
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
    for (size_t i = 0; origin->assignments && i < origin->assignments->len; i++)
        APPEND(assignments, origin->assignments->pdata[i]);
    return assignments;
}

/* Points that differ in their seeds would all be the same. */
static bool check_seed_is_free(const struct origin *origin, struct podsim_error *err)
{
    const char *assignment = origin_assignment(origin, "seed");
    return !assignment ||
           podsim_fail(err, PODSIM_INVALID, "--seed would override %s; keep one of them",
                       sanitize(assignment).text);
}

static void warn_of_replaced_seeds(const struct arguments *arguments, struct scenario *scenario)
{
    struct words given = option_values(arguments, "set");
    for (size_t i = 0; i < given.count; i++)
        if (assigns(given.items[i], "seed"))
            APPEND(scenario->warnings, (struct scenario_warning){
                                           format_text("--set %s has no effect: --seed replaces it",
                                                       sanitize(given.items[i]).text),
                                           .is_idle = true});
}

struct scenario *load_origin(const struct arguments *arguments, const struct origin *origin,
                             struct podsim_error *err)
{
    bool has_seed = option_given(arguments, "seed");
    long long seed = 0;
    if (!option_integer(arguments, "seed", 0, INT64_MAX, &seed, err) ||
        (has_seed && !check_seed_is_free(origin, err)) ||
        !load_user_code(arguments, origin->command, err))
        return NULL;
    struct words assignments = assignments_of(arguments, origin);
    const struct settings settings = {assignments.items, assignments.count,
                                      has_seed ? &(uint64_t){seed} : NULL};
    struct scenario *scenario = scenario_load(origin->file, &settings, err);
    free(assignments.items);
    if (!scenario)
        bundle_suggest(origin->file, err);
    if (scenario && has_seed)
        warn_of_replaced_seeds(arguments, scenario);
    if (scenario && unused_timeout_warning(arguments))
        APPEND(scenario->warnings,
               (struct scenario_warning){duplicate_text(unused_timeout_warning(arguments)),
                                         .is_idle = true});
    return scenario;
}

struct origin origin_of(const struct arguments *arguments, const char *file)
{
    return (struct origin){file, .command = option_value(arguments, "policy-command")};
}

struct scenario *open_scenario(const struct arguments *arguments, const char *file,
                               struct podsim_error *err)
{
    const struct origin origin = origin_of(arguments, file);
    struct scenario *scenario = load_origin(arguments, &origin, err);
    if (!scenario || guard_named_files(arguments, scenario, err))
        return scenario;
    scenario_destroy(scenario);
    return NULL;
}

bool read_at_option(const struct arguments *arguments, double *time_s, struct podsim_error *err)
{
    const char *at = option_value(arguments, "at");
    if (at && !parse_quantity(at, QUANTITY_TIME, time_s, err))
        return fail_at(err, "--at");
    return !at || *time_s <= HORIZON_S ||
           podsim_fail(err, PODSIM_INVALID, "--at: is past the limit of 1000 years");
}

void print_warnings(const struct scenario *scenario)
{
    for (size_t i = 0; i < scenario->warnings.count; i++)
        warn("%s", scenario->warnings.items[i].text);
}

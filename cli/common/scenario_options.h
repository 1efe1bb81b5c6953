/* What the commands that read a scenario share. */
#ifndef CLI_COMMON_SCENARIO_OPTIONS_H
#define CLI_COMMON_SCENARIO_OPTIONS_H

#include "cli/common/user_code.h"
#include "sim/scenario/scenario.h"

#include <glib.h>

/* Entries for a table of options. */
/* clang-format off */
#define SCENARIO_OPTIONS \
    {"set", "PATH=VALUE", "change the scenario, as in pod.count=2", .repeats = true}, \
    {"seed", "N", .help = "replace the scenario's seed, which is 1 by default"}, \
    {"policy-command", "CMD", .help = "run this program as the queue policy"}, \
    PLUGIN_OPTIONS
/* clang-format on */

/* Where a scenario comes from. The points of a study differ in this. */
struct origin {
    const char *file;
    GPtrArray *assignments; /* applied after --set; or NULL */
    const char *command;    /* its policy's, or NULL; sets the queue before any --set */
};

/* With --policy-command, and no assignments of its own. */
struct origin origin_of(const struct arguments *arguments, const char *file);

/* Loads the file with those options applied. */
struct scenario *load_origin(const struct arguments *arguments, const struct origin *origin,
                             struct podsim_error *err);

/* The same, but fails if the command would replace a file that the scenario names. */
struct scenario *open_scenario(const struct arguments *arguments, const char *file,
                               struct podsim_error *err);

/* Whether the assignment is to this path or to something within it, however it is spelt. */
bool assigns(const char *assignment, const char *path);

/* The first of the origin's own assignments that is, or NULL. */
const char *origin_assignment(const struct origin *origin, const char *path);

/* --at TIME: how far to play the scenario's events. Leaves `time_s` alone if it is not given. */
bool read_at_option(const struct arguments *arguments, double *time_s, struct podsim_error *err);

void print_warnings(const struct scenario *scenario);

#endif

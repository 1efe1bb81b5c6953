/* What the commands that read a scenario share. */
#ifndef CLI_SCENARIO_OPTIONS_H
#define CLI_SCENARIO_OPTIONS_H

#include "cli/own_code.h"
#include "sim/scenario/scenario.h"

/* Entries for a table of options. */
/* clang-format off */
#define SCENARIO_OPTIONS \
    {"set", "PATH=VALUE", "change the scenario, as in pod.count=2", .repeats = true}, \
    {"seed", "N", .help = "replace the scenario's seed, which is 1 by default"}, \
    {"policy-command", "CMD", .help = "run this program as the queue policy"}, \
    PLUGIN_OPTIONS
/* clang-format on */

/* Loads the file with those options applied. --policy-command sets the queue before any --set. */
struct scenario *open_scenario(const struct arguments *arguments, const char *path,
                               struct podsim_error *err);

void print_warnings(const struct scenario *scenario);

#endif

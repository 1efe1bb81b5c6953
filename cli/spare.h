/* Keeps a command from writing over a file that it reads. */
#ifndef CLI_SPARE_H
#define CLI_SPARE_H

#include "cli/options.h"
#include "sim/scenario/scenario.h"

/* Fails if an option that `writes` names this file. */
bool spare_input(const struct arguments *arguments, const char *path, struct podsim_error *err);

/* The same for the operands, and for the FILE of every other option. */
bool spare_arguments(const struct arguments *arguments, struct podsim_error *err);

/* The same for the logs that a scenario replays. */
bool spare_logs(const struct arguments *arguments, const struct scenario *scenario,
                struct podsim_error *err);

/* Fails if the file that --out would leave in `folder` under `name` is one of the scenario's logs,
 * or the scenario itself. */
bool spare_from_folder(const char *folder, const char *name, const struct scenario *scenario,
                       struct podsim_error *err);

#endif

/* Keeps a command from writing over a file that it reads. */
#ifndef CLI_COMMON_OVERWRITE_GUARD_H
#define CLI_COMMON_OVERWRITE_GUARD_H

#include "cli/common/options.h"
#include "sim/scenario/scenario.h"

/* Each fails if an option that `writes` names one of these files: the operands, the FILE of any
 * other option, a model's own, or the logs and models that a scenario names. */
bool guard_operands(const struct arguments *arguments, struct podsim_error *err);
bool guard_options(const struct arguments *arguments, struct podsim_error *err);
bool guard_model(const struct arguments *arguments, const struct device_model *model,
                 struct podsim_error *err);
bool guard_named_files(const struct arguments *arguments, const struct scenario *scenario,
                       struct podsim_error *err);

/* Fails if the file that --out would leave in `folder` under `name` is the scenario, or one
 * that it names. */
bool guard_folder_file(const char *folder, const char *name, const struct scenario *scenario,
                       struct podsim_error *err);

#endif

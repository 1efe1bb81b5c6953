/* --at TIME: how far a command plays the scenario's events. */
#ifndef CLI_COMMON_AT_OPTION_H
#define CLI_COMMON_AT_OPTION_H

#include "cli/common/options.h"

/* Leaves `time_s` alone if the option is not given. */
bool read_at_option(const struct arguments *arguments, double *time_s, struct podsim_error *err);

#endif

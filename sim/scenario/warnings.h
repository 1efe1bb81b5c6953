/* A scenario's warnings. */
#ifndef SIM_SCENARIO_WARNINGS_H
#define SIM_SCENARIO_WARNINGS_H

#include "sim/scenario/scenario.h"

/* Drops a warning that has been given before. Past a limit, a last one says that there are more. */
void scenario_warn(struct scenario *scenario, struct field field, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* The same for a setting that has no effect here, though it may at another point of a study. */
void scenario_warn_idle(struct scenario *scenario, struct field field, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Of users' algorithms that the scenario does not choose, and of settings that cannot affect it. */
void warn_of_unused_algorithms(struct scenario *scenario);
void warn_of_unused_settings(const struct field *root, struct scenario *scenario);

/* The part of that which is about teams, pools, storage and crews. */
void warn_of_unused_fleet_settings(const struct field *root, struct scenario *scenario);

#endif

/* Lays a job over the defaults, and a variant over its job. */
#ifndef SIM_SCENARIO_MERGE_H
#define SIM_SCENARIO_MERGE_H

#include <jansson.h>

/* A new object with `over` laid on `under`, key by key. `under` may be NULL. */
json_t *merge_jobs(json_t *under, json_t *over);

#endif

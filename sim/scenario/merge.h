/* Lays a job over the defaults, and a variant over its job. */
#ifndef SIM_SCENARIO_MERGE_H
#define SIM_SCENARIO_MERGE_H

#include <jansson.h>

/* A new object with `over` laid on `under`, key by key. `under` may be NULL. */
json_t *merge_jobs(json_t *under, json_t *over);

/* A model's name or a program's path as the object that it is short for, to which keys can be
 * added. NULL for anything else. */
json_t *long_form(const char *key, json_t *value);

#endif

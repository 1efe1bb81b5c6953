/* The parts of summary.json and scenario.json that a run's page shows. Lists are cut short, since
 * there may be an entry for each of millions of jobs. */
#ifndef ANALYSIS_REPORT_PAGE_DIGEST_H
#define ANALYSIS_REPORT_PAGE_DIGEST_H

#include <jansson.h>
#include <stdbool.h>

/* Whether this member of a summary should be given an entry at a time. */
bool digest_is_list(const char *key);

/* Each borrows `value`. A digest starts as an empty object. `name` is NULL in an array. */
void digest_add(json_t *digest, const char *key, json_t *value);
void digest_add_entry(json_t *digest, const char *key, const char *name, json_t *value);

json_t *digest_of_summary(json_t *summary);

/* The note, and the scheduler's settings. */
json_t *digest_of_scenario(json_t *scenario);

#endif

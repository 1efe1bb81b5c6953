/* The records of a study's runs, each in a file of its own: FOLDER/runs/KEY/INDEX.json. The key
 * hashes the inputs, so any number of studies and shards can share a folder without a lock. */
#ifndef ANALYSIS_STUDY_STORE_H
#define ANALYSIS_STUDY_STORE_H

#include "podsim/error.h"
#include "support/table.h"

#include <jansson.h>

/* Where one point's records are. */
struct store_dir {
    const char *folder;
    uint64_t key;
};

enum record_kind { RECORD_RESULTS, RECORD_FAILURE };

/* Comes before any run, so that a folder that cannot be written costs no wait. */
bool store_prepare(const char *folder, struct podsim_error *err);

bool store_save(struct store_dir dir, size_t index, enum record_kind kind, const json_t *record,
                struct podsim_error *err);

/* NULL if it is missing or damaged. */
json_t *store_load(struct store_dir dir, size_t index, enum record_kind kind);

void store_forget_failures(struct store_dir dir);

/* How many points' records the folder has whose keys are not among `keys`. */
size_t store_count_others(const char *folder, const struct table *keys);

#endif

/* A baseline file: for each scenario, the metrics of its replications and the hashes of its
 * inputs. podsim-results(5) lists the keys. */
#ifndef ANALYSIS_GATE_BASELINE_H
#define ANALYSIS_GATE_BASELINE_H

#include "analysis/study/study.h"

enum { BASELINE_FORMAT = 1 };

/* Checks it in full. With `may_be_absent`, a missing or empty file gives an empty baseline. */
json_t *baseline_load(const char *path, bool may_be_absent, struct podsim_error *err);

/* The entry with the point's name or, if `or_renamed`, with its jobs and pods. NULL if none. */
json_t *baseline_entry(json_t *baseline, const struct point *point, bool or_renamed);

/* Adds or replaces the point's entry. */
void baseline_record(json_t *baseline, const struct study *study, const struct point *point);

size_t entry_replications(const json_t *entry);
uint64_t entry_seed(const json_t *entry);

/* The metric's value in each replication, or NULL. */
const json_t *entry_values(const json_t *entry, const char *path);

/* The jobs that starved in its first so many replications. */
double entry_starved(const json_t *entry, size_t replications);

/* The names of the inputs that are not as the entry has them. */
json_t *entry_changes(json_t *entry, const struct point *point);

/* For a utilisation, the fleet goodput of the same chips, which is recorded with it. */
bool productive_part_of(const struct metric_ref *ref, struct metric_ref *out);

struct coverage {
    struct tolerance *items;
    size_t count;
    size_t capacity;
    size_t named;         /* the first so many are in `expect` */
    size_t first_by_size; /* from here on, the unfinished jobs of each size that has some */
};

/* What a baseline guards at this point. The metrics are borrowed; free `items`. */
struct coverage baseline_coverage(const struct study *study, const struct point *point);

#endif

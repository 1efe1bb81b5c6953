/* A run's metrics, as structs and as summary.json. */
#ifndef ANALYSIS_RESULTS_SUMMARY_H
#define ANALYSIS_RESULTS_SUMMARY_H

#include "analysis/results/groups.h"

enum { SUMMARY_FORMAT = 1 };

/* The jobs that did not complete, and that ended in one state for one reason. */
struct not_completed {
    const struct job_record *first;
    size_t count;
};

/* It borrows the scenario and the outcome. A share of nothing is NaN. */
struct summary {
    const struct scenario *scenario;
    const struct outcome *outcome;
    struct groups groups;
    LIST(struct not_completed *) not_completed; /* in the order of their first jobs */
    double total_chip_s;
    double utilization;
    double runtime_goodput;
    double fleet_goodput;
    double cost_per_productive_chip_hour_usd;
};

struct summary summary_of(const struct scenario *scenario, const struct outcome *outcome);
void summary_release(struct summary *summary);

json_t *summary_document(const struct summary *summary);

/* One entry under by_job or one of its like. */
json_t *group_document(const struct group *group, enum grouping grouping);

const char *job_state_name(enum job_state state);

#endif

/* Where the time of one step goes. */
#ifndef ANALYSIS_STEP_BREAKDOWN_H
#define ANALYSIS_STEP_BREAKDOWN_H

#include "analysis/step/critical_path.h"
#include "sim/network/comm_timer.h"
#include "sim/workload/training/step_graph.h"

struct step_part {
    const char *name;
    bool is_computing;
    double time_s; /* that it adds to the step */
    double busy_s; /* of collectives: all their time, hidden or not; otherwise NaN */
};

struct breakdown {
    double step_s; /* the parts add up to it */
    struct step_part parts[32];
    int count;
    double memory_bound_s;     /* of its computing */
    const char *limit;         /* "compute", "hbm", or the name of a part that is no computing */
    struct critical_path path; /* of a program; the caller frees its list */
};

/* A step on some chips. */
struct trial {
    struct comm_timer *timer;
    const struct step *step;
    const struct stage_work *stage; /* of a train job; otherwise NULL */
    const struct device_model *device;
    const struct network_view *view;
    double speed;        /* of the slowest chip, above 0 */
    bool is_single;      /* it is not one of many, as in a search */
    double *rank_speeds; /* or NULL, if all have that speed */
};

bool time_trial(const struct trial *trial, double *step_s, struct podsim_error *err);
bool break_down(const struct trial *trial, struct breakdown *out, struct podsim_error *err);

#endif

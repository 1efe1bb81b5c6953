/* Fits the three costs of a collective to measured times, given how each time depends on them. */
#ifndef ANALYSIS_CALIBRATION_FIT_H
#define ANALYSIS_CALIBRATION_FIT_H

#include <stddef.h>

/* All in seconds. A byte's cost is the inverse of the bandwidth, so that time is linear in it. */
enum cost { COST_BYTE, COST_HOP, COST_LAUNCH, COSTS };

/* The predicted time is fixed_s, plus each cost so many times. */
struct equation {
    double measured_s; /* above zero */
    double fixed_s;
    double times[COSTS];
};

enum identifiability {
    IDENTIFIED,
    INSENSITIVE, /* held: it is too small a part of every time */
    CONFOUNDED,  /* held: another cost can stand in for it */
};

struct fit {
    double cost_s[COSTS];
    enum identifiability identifiability[COSTS];
};

/* Minimises relative error, giving little weight to equations far from the rest. A cost that the
 * equations do not determine keeps its value in `start_s`. No cost comes out negative. */
struct fit fit_costs(const struct equation *equations, size_t count, const double start_s[COSTS]);

#endif

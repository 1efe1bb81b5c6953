/* What the scenario's strategy would choose at some time, and why. */
#ifndef ANALYSIS_SELECTION_CHOICE_H
#define ANALYSIS_SELECTION_CHOICE_H

#include "sim/cluster/dry_run.h"
#include "sim/scenario/scenario.h"

enum verdict {
    CHOSEN,
    MORE_LOAD,
    MORE_POWER,
    MORE_HOPS,
    HIGHER_ID,
    PASSED_OVER, /* by a user's strategy */
    TOO_FEW,     /* usable, in a pod that does not hold enough */
    BAD_STATUS,
    UNHEALTHY,
    VERDICTS,
};

struct candidate {
    int chip; /* in the fleet */
    struct podsim_chip_state state;
    int hops; /* from the pod's first usable chip; -1 if there is none */
    enum verdict verdict;
};

/* The first pod that suffices or, if none does, the one whose usable chips hold the most. */
struct choice {
    struct unit_location pod;
    struct podsim_error failure; /* PODSIM_OK if chips were chosen */
    struct podsim_selection selection;
    /* All the pod's chips: those chosen, in order, the other usable ones, and then the rest. */
    LIST(struct candidate) candidates;
};

/* Finding no chips is an answer, not a failure. The caller frees `out->candidates.items`. */
bool choice_make(const struct scenario *scenario, double time_s, uint64_t bytes, struct choice *out,
                 struct podsim_error *err);

#endif

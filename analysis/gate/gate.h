/* The verdicts of `check`: on each scenario's expectations, and against its baseline. */
#ifndef ANALYSIS_GATE_GATE_H
#define ANALYSIS_GATE_GATE_H

#include "analysis/study/study.h"

enum rule_kind { RULE_RUNS, RULE_EXPECT, RULE_BASELINE, RULE_STARVATION };

extern const char *const rule_kind_names[];

/* One verdict, for people and for scripts. */
struct ruling {
    enum rule_kind kind;
    const char *subject; /* a metric's path, or a phrase; borrowed */
    bool met;
    struct short_text before; /* empty unless it is against a baseline; so too the change */
    struct short_text value;
    struct short_text change;
    char limit[192];
    char *reason;         /* for a miss that the figures do not explain; otherwise NULL */
    bool lacks_tolerance; /* which a miss must say, since the scenario may never name the figure */
    json_t *figures;
};

/* The rulings on one scenario. */
struct hearing {
    const struct point *point;
    json_t *changes; /* the inputs that differ from its baseline's */
    LIST(struct ruling) rulings;
    size_t misses;
};

/* Start from all zeroes. It borrows from the study. */
struct gate {
    LIST(struct hearing) hearings;
    size_t rulings;
    size_t misses;
};

/* `entry` is the point's in the baseline, or NULL; that is a miss if `needs_entry`. */
void gate_judge(struct gate *gate, const struct study *study, const struct point *point,
                json_t *entry, bool needs_entry);
void gate_release(struct gate *gate);

json_t *gate_document(const struct gate *gate, const struct study *study);

/* A sentence on a miss, for the caller to free. */
char *ruling_complaint(const struct ruling *it);

#endif

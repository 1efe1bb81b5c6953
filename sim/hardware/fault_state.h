/* What events have done to one chip or link. A lasting value replaces the last of its verb;
 * temporary ones pile up beside it, and the worst applies. */
#ifndef SIM_HARDWARE_FAULT_STATE_H
#define SIM_HARDWARE_FAULT_STATE_H

#include "sim/scenario/scenario.h"

/* Set in the number of an occurrence that is never undone. */
#define LASTING ((uint64_t)1 << 63)

/* An empty list is NULL. */
struct effect {
    struct effect *next;
    enum fault_kind kind;
    double value;
    uint64_t occurrence;
};

/* A repair takes away failures, drains, statuses, and lost health and bandwidth. */
void effects_add(struct effect **list, enum fault_kind kind, double value, uint64_t occurrence);
void effects_undo(struct effect **list, uint64_t occurrence);
void effects_clear(struct effect **list);

/* The worst value of a verb; without any, that of a sound unit. */
double effects_value(const struct effect *list, enum fault_kind kind);

bool effects_include(const struct effect *list, enum fault_kind kind, uint64_t occurrence);

bool is_worse(enum fault_kind kind, double value, double than);

#endif

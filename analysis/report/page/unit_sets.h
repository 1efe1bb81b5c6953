/* Sets of chips or links. Each is a pattern and its first unit, so that like slices share a pattern
 * wherever they lie. */
#ifndef ANALYSIS_REPORT_PAGE_UNIT_SETS_H
#define ANALYSIS_REPORT_PAGE_UNIT_SETS_H

#include "analysis/report/page/packed.h"
#include "analysis/report/page/string_table.h"
#include "sim/hardware/pods.h"

/* All zeroes is no set. */
struct unit_set {
    int pattern; /* in `patterns` */
    int first;
    int count;
};

struct unit_run {
    int first;
    int count;
};

/* Set `pods`, and zero the rest. */
struct unit_sets {
    const struct pods *pods;
    struct string_table patterns;

    LIST(struct unit_run) runs; /* the rest is scratch */
    int *cube_of_row;           /* by its first chip; NULL until a set may be of cubes */
    bool *is_listed;            /* by cube: it is in the next */
    struct int_list cubes;
    struct packed packed;
};

/* Reads "0-3 8-11". False unless those are chips of the fleet, in ascending order. */
bool unit_set_parse(struct unit_sets *sets, const char *chips, struct unit_set *out);

/* `units` ascend. */
struct unit_set unit_set_of(struct unit_sets *sets, const struct int_list *units, bool are_chips);

/* Packs no set if its pattern was left out. */
void pack_unit_set(struct packed *packed, const struct unit_sets *sets, struct unit_set set);

/* What putting it on the page would add, in bytes; and doing so. */
size_t unit_set_bytes(const struct unit_sets *sets, struct unit_set set);
void unit_set_use(const struct unit_sets *sets, struct unit_set set);

/* The used patterns. */
json_t *patterns_json(const struct unit_sets *sets);

void unit_sets_release(struct unit_sets *sets);

#endif

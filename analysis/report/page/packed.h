/* Whole numbers as text, for the bulk of a page's data: five bits to a letter, lowest first, with a
 * sixth that says more follow. web/packed.js reads them. */
#ifndef ANALYSIS_REPORT_PAGE_PACKED_H
#define ANALYSIS_REPORT_PAGE_PACKED_H

#include <jansson.h>
#include <stdint.h>

/* Start from all zeroes. The letters end in no NUL. */
struct packed {
    char *items;
    size_t count;
    size_t capacity;
};

void pack_whole(struct packed *packed, uint64_t number);
void pack_signed(struct packed *packed, int64_t number);

/* Empties `packed` into a string. */
json_t *packed_json(struct packed *packed);

/* Times are packed as ticks: a power of ten of a second. There are up to 10^9 to the end, which a
 * browser still holds as small integers. */
struct clock {
    double ticks_per_s;
    int64_t end;
};

struct clock clock_until(double end_s);

/* Never past the end. */
int64_t clock_ticks(const struct clock *clock, double time_s);

#endif

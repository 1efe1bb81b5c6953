/* Figures over time, each in bounded memory. A series is exact until it has many steps. It then
 * merges those that fall in one span of a grid, which grows coarser as time goes on. */
#ifndef SUPPORT_SERIES_H
#define SUPPORT_SERIES_H

#include "support/memory.h"

enum { MAX_SERIES_STEPS = 1000 };

enum series_merge { MERGE_MEAN, MERGE_MAX, MERGE_MIN };

/* It lasts until the next. */
struct series_step {
    double from_s;
    double value; /* NaN for none, which merging passes over */
};

/* What a series is of. The texts are borrowed. */
struct series_owner {
    const char *group;
    const char *name;   /* or NULL */
    const char *flavor; /* or NULL */
};

struct series {
    struct series_owner owner;
    const char *metric;
    enum series_merge merge;
    double span_s; /* of the grid; 0 while it is exact */
    LIST(struct series_step) steps;
};

/* Start from all zeroes. */
struct series_list {
    struct series **items;
    size_t count;
    size_t capacity;
};

/* The list owns it. Without a list there is no series, and setting none does nothing. */
struct series *series_add(struct series_list *list, struct series_owner owner, const char *metric,
                          enum series_merge merge);

/* Times must not go back. A later value for the same time replaces the earlier. */
void series_set(struct series *series, double from_s, double value);

/* Drops the steps that begin at the end, and gives each merged series one grid throughout. */
void series_list_close(const struct series_list *list, double end_s);
void series_list_release(struct series_list *list);

#endif

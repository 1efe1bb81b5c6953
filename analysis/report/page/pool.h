/* Texts that a page holds once, however often it refers to them. Only those that are used are
 * written, and they are numbered anew for that. */
#ifndef ANALYSIS_REPORT_PAGE_POOL_H
#define ANALYSIS_REPORT_PAGE_POOL_H

#include "support/memory.h"
#include "support/table.h"

struct pooled {
    int id;     /* from 1; 0 stands for none */
    int number; /* on the page, likewise; 0 once it is known to be left out */
    size_t uses;
    size_t length;
    char text[];
};

/* Start from all zeroes. */
struct pool {
    struct table known;
    LIST(struct pooled *) entries;
};

/* Returns its id. */
int pool_add(struct pool *pool, const char *text, size_t length);

static inline struct pooled *pool_entry(const struct pool *pool, int id)
{
    return pool->entries.items[id - 1];
}

/* Never more than the id, which it is until pool_settle. */
static inline int pool_number(const struct pool *pool, int id)
{
    return id > 0 ? pool_entry(pool, id)->number : 0;
}

void pool_settle(struct pool *pool);
void pool_release(struct pool *pool);

#endif

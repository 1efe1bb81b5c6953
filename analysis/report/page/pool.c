#include "analysis/report/page/pool.h"

#include <stdlib.h>
#include <string.h>

int pool_add(struct pool *pool, const char *text, size_t length)
{
    void **place = table_place(&pool->known, text, length);
    if (!*place) {
        struct pooled *entry = allocate(1, sizeof *entry + length + 1);
        APPEND(pool->entries, entry);
        entry->id = entry->number = (int)pool->entries.count;
        entry->length = length;
        memcpy(entry->text, text, length);
        *place = entry;
    }
    return ((const struct pooled *)*place)->id;
}

void pool_settle(struct pool *pool)
{
    int used = 0;
    for (size_t i = 0; i < pool->entries.count; i++)
        pool->entries.items[i]->number = pool->entries.items[i]->uses > 0 ? ++used : 0;
}

void pool_release(struct pool *pool)
{
    table_release(&pool->known, free);
    free(pool->entries.items);
    *pool = (struct pool){0};
}

#include "analysis/report/page/string_table.h"

#include <stdlib.h>
#include <string.h>

int string_table_add(struct string_table *table, const char *text, size_t length)
{
    void **place = table_place(&table->known, text, length);
    if (!*place) {
        struct string_entry *entry = allocate(1, sizeof *entry + length + 1);
        APPEND(table->entries, entry);
        entry->id = entry->number = (int)table->entries.count;
        entry->length = length;
        memcpy(entry->text, text, length);
        *place = entry;
    }
    return ((const struct string_entry *)*place)->id;
}

void string_table_renumber(struct string_table *table)
{
    int used = 0;
    for (size_t i = 0; i < table->entries.count; i++)
        table->entries.items[i]->number = table->entries.items[i]->uses > 0 ? ++used : 0;
}

void string_table_release(struct string_table *table)
{
    table_release(&table->known, free);
    free(table->entries.items);
    *table = (struct string_table){0};
}

/* Texts that a page holds once, however often it refers to them. Only those that are used are
 * written, and they are numbered anew for that. */
#ifndef ANALYSIS_REPORT_PAGE_STRING_TABLE_H
#define ANALYSIS_REPORT_PAGE_STRING_TABLE_H

#include "support/memory.h"
#include "support/table.h"

struct string_entry {
    int id;     /* from 1; 0 stands for none */
    int number; /* on the page, likewise; 0 once it is known to be left out */
    size_t uses;
    size_t length;
    char text[];
};

/* Start from all zeroes. */
struct string_table {
    struct table known;
    LIST(struct string_entry *) entries;
};

/* Returns its id. */
int string_table_add(struct string_table *table, const char *text, size_t length);

static inline struct string_entry *string_table_entry(const struct string_table *table, int id)
{
    return table->entries.items[id - 1];
}

/* Never more than the id, which it is until string_table_renumber. */
static inline int string_table_number(const struct string_table *table, int id)
{
    return id > 0 ? string_table_entry(table, id)->number : 0;
}

void string_table_renumber(struct string_table *table);
void string_table_release(struct string_table *table);

#endif

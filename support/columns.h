/* Text for a terminal: aligned tables, and emphasis. */
#ifndef SUPPORT_COLUMNS_H
#define SUPPORT_COLUMNS_H

#include "support/memory.h"

#include <stdio.h>

/* Styles show only on a terminal, and not when NO_COLOR is set. */
enum style { STYLE_PLAIN, STYLE_BOLD, STYLE_DIM };

/* As fprintf. */
void print_styled(FILE *stream, enum style style, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* A blank line, and then one in bold. */
void print_heading(const char *heading, FILE *stream);

struct columns_row {
    enum style style;
    size_t first_cell;
    size_t cell_count;
};

/* Set the first two members, and leave the rest zero. */
struct columns {
    const char *alignment; /* 'l' or 'r' for each column; those past its end are 'l' */
    int indent;
    LIST(struct columns_row) rows;
    LIST(char *) cells;
};

/* Copies the cells, with '?' for what a terminal should not be sent. Rows may differ in length. A
 * last cell that is aligned left does not widen its column, so it can hold a long remark. */
void columns_add(struct columns *columns, enum style style, const char *const *cells, size_t count);

/* ROW(&table, STYLE_BOLD, "name", show_time(t).text) */
#define ROW(columns, style, ...)                                                                   \
    columns_add(columns, style, (const char *const[]){__VA_ARGS__},                                \
                sizeof((const char *const[]){__VA_ARGS__}) / sizeof(const char *))

/* Appends a cell to the last row, as printf would write it. */
void columns_append(struct columns *columns, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Prints the rows, with two spaces between columns, and then frees them. */
void columns_print(struct columns *columns, FILE *stream);

#endif

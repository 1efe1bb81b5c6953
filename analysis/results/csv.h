/* CSV as RFC 4180 quotes it, a cell at a time. */
#ifndef ANALYSIS_RESULTS_CSV_H
#define ANALYSIS_RESULTS_CSV_H

#include "support/line_buffer.h"

#include <stdbool.h>

/* Set `row.stream`, and zero the rest. */
struct csv {
    struct line_buffer row;
    bool in_row;
};

/* Text that a spreadsheet would run as a formula gets a leading '. NULL is an empty cell. */
void csv_text(struct csv *csv, const char *text);

/* A cell for each of the NULL-terminated `texts`. */
void csv_texts(struct csv *csv, const char *const *texts);

/* NaN and infinities are empty cells. */
void csv_number(struct csv *csv, double value);

void csv_end_row(struct csv *csv);

#endif

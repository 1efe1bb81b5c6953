/* A user's table whose columns are known by name, as rows of texts. */
#ifndef ANALYSIS_CALIBRATION_ROW_TABLE_H
#define ANALYSIS_CALIBRATION_ROW_TABLE_H

#include "support/memory.h"
#include "support/text_file.h"

#include <jansson.h>
#include <math.h>

enum { MAX_BENCHMARK_ROWS = 1000 };

struct table_format {
    const char *const *columns;       /* NULL-terminated */
    int first_number;                 /* the columns from this one on hold numbers */
    const char *const (*synonyms)[2]; /* a heading and its column; ends with NULLs */
};

/* A row as it was written. */
struct benchmark_row {
    const char *path; /* borrowed */
    long line;
    json_t *cells; /* texts by the column's own name, without the empty ones */
    bool has_extra_cells;
};

/* Start from all zeroes but the format. */
struct benchmark {
    const struct table_format *format;
    LIST(struct benchmark_row) rows;
    LIST(char *) ignored_columns;
};

/* These two leave a failure in the file. */
void benchmark_read_table(struct text_file *file, const char *path, struct benchmark *out);
void benchmark_add_row(struct text_file *file, struct benchmark_row row, struct benchmark *out);

/* In a fit, of each of so many rows of one language model. They share its quirks, so a hundred of
 * them count as ten. */
static inline double weight_among(double rows)
{
    return 1 / sqrt(rows);
}

/* Passes over a text that is NULL or empty. */
void set_cell(json_t *cells, const char *column, const char *text);

/* Applies COLUMN=VALUE to every row. */
bool benchmark_set(struct benchmark *benchmark, const char *assignment, struct podsim_error *err);

void benchmark_release(struct benchmark *benchmark);

#endif

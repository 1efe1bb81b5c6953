/* A log with rows and columns: CSV, sacct, SWF or LANL. */
#ifndef SIM_TRACE_LOG_TABLE_H
#define SIM_TRACE_LOG_TABLE_H

#include "sim/trace/reading.h"
#include "support/sheet.h"

enum { NO_COLUMN = -1 };

struct log_table {
    struct reading *reading;
    struct sheet sheet;
    int columns[ROLES];
    double unit_s[ROLES];           /* of bare numbers; 0 if nothing says */
    bool takes_the_one_unit[ROLES]; /* from a time_unit that is for all roles */
    int extra_column;               /* SWF's requested processors, LANL's system or Slurm's id */
    struct table slices;            /* to their chips */
};

static inline bool has_column(const struct log_table *table, enum role role)
{
    return table->columns[role] != NO_COLUMN;
}

static inline bool has_format(const struct log_table *table, enum trace_format format)
{
    return table->reading->trace->format == format;
}

/* headings.c */

/* NULL-terminated: every heading that may be taken for some role. The caller frees the list. */
const char **known_headings(const struct trace_options *options);

/* Settles the format, the subject and each role's column, or fails the file. */
bool find_columns(struct log_table *table);

/* cells.c: each reader stores NaN for a cell that is empty or says that it is unknown, and returns
 * false for one that it cannot read. */
const char *cell_text(const struct log_table *table, enum role role);
bool cell_moment(struct log_table *table, enum role role, double *out);
bool cell_duration(const struct log_table *table, enum role role, double *out);
bool cell_number(const struct log_table *table, enum role role, double *out);
bool cell_slice_chips(struct log_table *table, double *out);

/* rows.c: each collects the sheet's row, or notes why not. */
void read_job_row(struct log_table *table);
void read_fault_row(struct log_table *table);

#endif

/* What `podsim calibrate` found, for people and as JSON. */
#ifndef CLI_CALIBRATE_REPORT_H
#define CLI_CALIBRATE_REPORT_H

#include "analysis/calibration/calibration.h"
#include "analysis/calibration/row_table.h"

#include <stdio.h>

struct calibration_report {
    const char *path; /* of the measurements */
    struct device_model *model;
    struct measurements measurements;
    struct calibration calibration;
};

json_t *calibration_report_json(const struct calibration_report *report);
void calibration_report_print(const struct calibration_report *report, FILE *stream);

/* The skipped rows by reason, and the ignored columns. */
void calibration_report_print_unused(const struct calibration_report *report, FILE *stream);

/* These serve the reports on servers and training steps too. */

json_t *before_and_after(double before, double after);
json_t *ignored_columns_json(const struct benchmark *table);

/* Its line, after its file if there are several. The caller frees it. */
char *row_place(const struct benchmark_row *row, bool has_several_files);

/* `reasons` says for each row why it is skipped, or is NULL. */
void print_unused_of_table(const struct benchmark *table, const char *const *reasons,
                           bool has_several_files, FILE *stream);

#endif

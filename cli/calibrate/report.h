/* What `podsim calibrate` found, for people and as JSON. */
#ifndef CLI_CALIBRATE_REPORT_H
#define CLI_CALIBRATE_REPORT_H

#include "analysis/calibration/calibration.h"

#include <stdio.h>

struct findings {
    const char *path; /* of the measurements */
    struct device_model *model;
    struct measurements measurements;
    struct calibration calibration;
};

json_t *findings_json(const struct findings *findings);
void findings_print(const struct findings *findings, FILE *stream);

/* The skipped rows by reason, and the ignored columns. */
void findings_print_unused(const struct findings *findings, FILE *stream);

#endif

/* What `podsim calibrate` found of training steps, for people and as JSON. */
#ifndef CLI_CALIBRATE_STEP_REPORT_H
#define CLI_CALIBRATE_STEP_REPORT_H

#include "analysis/calibration/step_calibration.h"

#include <stdio.h>

struct step_report {
    const struct device_model *model;
    bool has_several_files;
    struct benchmark table;
    struct step_calibration calibration;
};

json_t *step_report_json(const struct step_report *report);
void step_report_print(const struct step_report *report, FILE *stream);

/* The skipped rows by reason, and the ignored columns. */
void step_report_print_unused(const struct step_report *report, FILE *stream);

#endif

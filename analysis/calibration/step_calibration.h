/* Compares a device with measured training steps, before and after fitting it to them. */
#ifndef ANALYSIS_CALIBRATION_STEP_CALIBRATION_H
#define ANALYSIS_CALIBRATION_STEP_CALIBRATION_H

#include "analysis/calibration/calibration.h"
#include "analysis/calibration/step_fit.h"

/* A third prediction follows those of a fit_phase: by a fit without the row's language model. */
enum { LEFT_OUT = FIT_PHASES, STEP_PREDICTIONS };

struct compared_step {
    const struct benchmark_row *row;
    struct step_run *run; /* NULL if it is skipped */
    char *skipped;        /* why */
    double predicted_s[STEP_PREDICTIONS];
};

struct step_calibration {
    LIST(struct compared_step) rows; /* all of the table's */
    size_t used;
    bool is_fitted[STEP_FIGURES];
    struct training_parameters parameters[FIT_PHASES];
};

/* Leaves the fitted parameters in the device, whose document stays as it was. `models` is as in
 * benchmark_setup. Release `out` even after a failure. */
bool calibrate_steps(struct device_model *device, const struct benchmark *table,
                     struct field models, struct step_calibration *out, struct podsim_error *err);
void step_calibration_release(struct step_calibration *calibration);

/* Relative to the measured time. */
double compared_step_error(const struct compared_step *row, int prediction);

/* Over the rows of one kind, or of all for RUN_KINDS. */
struct run_errors step_calibration_errors(const struct step_calibration *calibration,
                                          int prediction, enum run_kind kind);

/* A complete model file, whose fitted parameters name the file at `path` as their source. */
json_t *step_calibration_model(const struct step_calibration *calibration,
                               const struct device_model *device, const char *path);

#endif

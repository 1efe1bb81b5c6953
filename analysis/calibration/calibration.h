/* Fits a device model's link and launch parameters to measured collectives, by simulating each. */
#ifndef ANALYSIS_CALIBRATION_CALIBRATION_H
#define ANALYSIS_CALIBRATION_CALIBRATION_H

#include "analysis/calibration/fit.h"
#include "analysis/calibration/measurements.h"

/* From this size on, bandwidth decides a time; errors are summarised on each side of it. */
enum { LARGE_BYTES = 16 << 20 };

enum fit_phase { BEFORE_FIT, AFTER_FIT, FIT_PHASES };

struct prediction {
    const struct measurement *row; /* borrowed */
    double time_s[FIT_PHASES];
    const struct podsim_algorithm *algorithm; /* after the fit */
};

struct fitted_parameter {
    const char *key; /* as in a model file */
    double value[FIT_PHASES];
    const char *held; /* why the rows cannot determine it; NULL if it was fitted */
};

struct calibration {
    struct fitted_parameter parameters[COSTS];
    LIST(struct prediction) predictions; /* of the rows that are not skipped */
};

/* Marks the rows that cannot be simulated as skipped. If none is left to set the parameters, all
 * are held. Free `out->predictions.items` even after a failure. */
bool calibrate(const struct device_model *model, struct measurements *measurements,
               struct calibration *out, struct podsim_error *err);

/* Relative to the measured time, and positive when the prediction is longer. */
double prediction_error(const struct prediction *prediction, enum fit_phase phase);

/* Of the errors' sizes, from LARGE_BYTES on or below it. NaN if there is no such row. */
double calibration_median_error(const struct calibration *calibration, enum fit_phase phase,
                                bool large);

/* A model file's entry for a value, which it takes over, with the file at `path` as its source. */
json_t *fitted_record(json_t *value, const char *path);

/* A complete model file, whose fitted parameters name the file at `path` as their source. */
json_t *calibration_model(const struct calibration *calibration, const struct device_model *model,
                          const char *path);

#endif

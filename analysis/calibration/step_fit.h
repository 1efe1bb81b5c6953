/* Fits a device's training parameters to measured steps. */
#ifndef ANALYSIS_CALIBRATION_STEP_FIT_H
#define ANALYSIS_CALIBRATION_STEP_FIT_H

#include "analysis/calibration/step_run.h"

enum { STEP_FIGURES = 14 };

/* The key of one in a model file, and its place in a device. */
const char *step_figure_key(int index);
double *step_figure_at(struct training_parameters *parameters, int index);

struct step_fit;

/* Fits `parameters`, with which the runs are predicted, to those of them that are in the fit. The
 * values that it finds there settle what the runs leave open. It borrows both. */
struct step_fit *step_fit_create(struct training_parameters *parameters,
                                 struct step_run *const *runs, size_t count);
void step_fit_destroy(struct step_fit *fit);

/* Whether any run depends on it. If none does, it stays as it was. */
bool step_fit_sets(const struct step_fit *fit, int index);

/* Sets the parameters to those that fit all runs but one language model's, or all if that is NULL.
 */
void step_fit_apply(struct step_fit *fit, const char *left_out);

#endif

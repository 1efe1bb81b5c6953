/* One row of a table of measured training steps, as a job on healthy chips of its own. */
#ifndef ANALYSIS_CALIBRATION_STEP_RUN_H
#define ANALYSIS_CALIBRATION_STEP_RUN_H

#include "analysis/calibration/benchmark_run.h"
#include "sim/workload/training/training.h"

extern const struct table_format step_table;

/* Whether what is ahead is such a table. */
bool is_step_table(const struct text_file *file);

struct step_run {
    const char *model; /* as the row names it */
    bool is_in_fit;
    double measured_s;
    struct training training;
    struct device_mesh mesh;
    struct sharding sharding;

    struct benchmark_setup setup;
    struct network_view view;
    struct table collective_s; /* those timed so far */
};

/* Fills in all before `setup`. Errors give the cause alone. */
bool step_run_read(const struct benchmark_row *row, const struct benchmark_setup *setup,
                   struct step_run *out, struct podsim_error *err);

/* NULL, with PODSIM_INVALID, for a row that cannot be used. */
struct step_run *step_run_create(const struct benchmark_row *row,
                                 const struct benchmark_setup *setup, struct podsim_error *err);
void step_run_destroy(struct step_run *run);

/* A fit changes the sizes of collectives at every turn, so it interpolates between a few. */
enum collective_times { SIMULATED, INTERPOLATED };

/* With the device's training parameters as they are now. NaN if a collective cannot be timed. */
double step_run_predict_s(struct step_run *run, enum collective_times times);

#endif

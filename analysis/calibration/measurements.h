/* A user's table of measured collectives. `podsim calibrate --help` lists its columns. */
#ifndef ANALYSIS_CALIBRATION_MEASUREMENTS_H
#define ANALYSIS_CALIBRATION_MEASUREMENTS_H

#include "models/device_model.h"
#include "sim/graph/collective.h"
#include "support/memory.h"
#include "support/text_file.h"

enum { MAX_MEASUREMENTS = 10000 };

struct measurement {
    long line;
    char *skipped; /* why the row cannot be used, or NULL; owned */
    struct podsim_shape shape;
    struct collective collective;
    double time_s;
    bool is_in_fit; /* otherwise it is only compared with the prediction */
};

struct measurements {
    LIST(struct measurement) rows; /* every row of the file, in order */
    LIST(char *) ignored_columns;
};

/* A row that is about another device, or cannot be read without guessing, is kept as skipped.
 * A failure is left in the file. Release `out` even then. */
void measurements_read(struct text_file *file, const struct device_model *model,
                       struct measurements *out);
void measurements_release(struct measurements *measurements);

#endif

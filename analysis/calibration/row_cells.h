/* Cells that mean the same in tables of servers and of training steps. Errors give the cause alone.
 */
#ifndef ANALYSIS_CALIBRATION_ROW_CELLS_H
#define ANALYSIS_CALIBRATION_ROW_CELLS_H

#include "analysis/calibration/row_table.h"
#include "models/device_model.h"
#include "models/transformer.h"

struct row_reader {
    const struct benchmark_row *row;
    const struct device_model *device;
    struct field models; /* configs by name; it may be absent */
    struct field cells;
};

static inline struct field row_field(const struct row_reader *reader, const char *column)
{
    return field_key(&reader->cells, column);
}

/* Empty if there is none. */
const char *row_text(const struct row_reader *reader, const char *column);

/* Fails, saying how to add it, unless the row has that cell. */
bool row_gives(const struct row_reader *reader, const char *column);

/* Fails if the row is malformed or about another device. */
bool row_read_use(const struct row_reader *reader, bool *is_in_fit);

/* From `slice`, or else `chips`. */
bool row_read_shape(const struct row_reader *reader, struct podsim_shape *shape);

/* Adds the pairs of `parallel`, as in "tensor=8 expert=2", to an object. */
bool row_read_degrees(const struct row_reader *reader, json_t *degrees);

/* A workload_input's `read_model`, whose context is the reader. */
bool row_read_model(void *reader, struct field model, struct transformer *out);

#endif

/* Shapes: bf16[8,128]{1,0:T(8,128)S(1)}, or a tuple of shapes. */
#ifndef SIM_PROGRAM_HLO_INTERNAL_SHAPE_H
#define SIM_PROGRAM_HLO_INTERNAL_SHAPE_H

#include <stdbool.h>

struct element_type {
    int bits;
    bool is_float;
};

enum memory_space { SPACE_HBM, SPACE_ON_CHIP, SPACE_HOST };

struct hlo_shape {
    bool is_tuple;
    struct element_type type; /* of an array */
    enum memory_space space;
    int count; /* of an array's dimensions, or a tuple's parts */
    double *sizes;
    struct hlo_shape **parts;
    /* Of all its arrays together. */
    double elements;
    double bytes;
    double hbm_bytes;
};

/* NULL if the text is no shape, or is past a limit. */
struct hlo_shape *shape_parse(const char *text);
void shape_destroy(void *shape);

/* A tuple's part, or the shape itself if it has no such part. */
const struct hlo_shape *shape_part(const struct hlo_shape *shape, int index);

#endif

/* The `slices` and `slice_names` parameters. Only models/ looks inside them. */
#ifndef MODELS_SLICE_RULES_H
#define MODELS_SLICE_RULES_H

#include "models/device_model.h"

enum { MAX_LISTED_SHAPES = 256, MAX_PREFIXES = 4, PREFIX_SIZE = 24 };

/* The full pod is legal too, whatever these say. */
struct slice_shapes {
    bool any;
    bool whole_cubes; /* any box of them, up to as many as the full pod has */
    int count;
    struct podsim_shape listed[MAX_LISTED_SHAPES]; /* the first of each size is the usual one */
};

/* A name is PREFIX-SIZE. */
struct slice_names {
    int count;
    char prefixes[MAX_PREFIXES][PREFIX_SIZE]; /* all are read, and the first is written */
    enum { COUNTS_CHIPS, COUNTS_CORES } counts;
    int smallest; /* size that has a name */
};

struct slice_rules {
    struct slice_shapes shapes;
    struct slice_names names;
};

/* Both keys store into a model's `slices`. */

/* "any", or a list of shapes that may also hold "whole_cubes". */
extern const struct key_spec slice_shapes_key;
struct short_text slice_shapes_show(const struct slice_shapes *shapes);

/* As in {"prefixes": ["v5p"], "counts": "cores", "smallest": 8}, or "none". */
extern const struct key_spec slice_names_key;
struct short_text slice_names_show(const struct slice_names *names);

#endif

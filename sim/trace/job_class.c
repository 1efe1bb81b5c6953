#include "sim/trace/trace.h"

#include <math.h>
#include <string.h>

struct class_key class_key(const struct job_class *class)
{
    struct class_key key = {.numbers = {class->size, class->slices, class->in_nodes,
                                        class->has_priority ? (double)class->priority : INFINITY}};
    memcpy(key.texts, class->texts, sizeof key.texts);
    return key;
}

double class_chips(const struct job_class *class, int chips_per_node)
{
    /* So that 300 scaled by 0.01 is 3, not a hair more. */
    const double tolerance = 1 - 1e-12;
    return ceil(class->size * (class->in_nodes ? chips_per_node : 1) * tolerance);
}

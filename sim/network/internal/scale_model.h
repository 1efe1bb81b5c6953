/* The same `torus` collective on a grid of fewer chips, whose links are slower to answer so that
 * bandwidth and latency weigh as before. A method errs about as much there as on the real grid, and
 * there its error can be measured. */
#ifndef SIM_NETWORK_INTERNAL_SCALE_MODEL_H
#define SIM_NETWORK_INTERNAL_SCALE_MODEL_H

#include "sim/network/internal/link_load.h"

/* It must not move. */
struct scale_model {
    struct load_stream stream;
    struct network_view view;
    struct podsim_layout layout;
    struct podsim_call call;
    struct survey survey;
};

/* Whether it is made of passes along whole axes of a grid. */
bool has_scale_model(const struct collective_instance *instance);

/* One that takes about a second to follow. It fails if the faults, brought closer, cut a chip off.
 * Release `out` even then. */
bool scale_model_open(struct scale_model *out, const struct load_stream *real);
void scale_model_release(struct scale_model *model);

#endif

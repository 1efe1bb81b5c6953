/* The same collective on fewer chips, whose links are slower so that bandwidth and latency weigh as
 * before. A method errs about as much there as on the real slice, and there its error can be
 * measured. */
#ifndef SIM_NETWORK_INTERNAL_SCALE_MODEL_H
#define SIM_NETWORK_INTERNAL_SCALE_MODEL_H

#include "sim/network/internal/link_load.h"
#include "sim/network/internal/model_size.h"

/* It must not move. */
struct scale_model {
    struct load_stream stream;
    struct network_view view;
    struct podsim_layout layout;
    struct podsim_call call;
    struct survey survey;
};

/* On whole axes of a slice: passes of `torus`, `halving_doubling` and `pairwise`. The last two also
 * on most lists of chips on switches. */
bool has_scale_model(const struct collective_instance *instance);

/* What the model is a smaller copy of. Listed chips are taken to fill hosts of their mean size. */
struct podsim_topology_spec modelled_spec(const struct collective_instance *instance);

/* `speed` multiplies all its bandwidths. It fails if the faults, brought closer, cut a chip off.
 * Release `out` even then. */
bool scale_model_open(struct scale_model *out, const struct load_stream *real,
                      struct model_size size, double speed);
void scale_model_release(struct scale_model *model);

#endif

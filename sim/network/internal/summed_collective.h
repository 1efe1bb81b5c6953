/* Times a collective from the sums of its messages on each link, without following them. */
#ifndef SIM_NETWORK_INTERNAL_SUMMED_COLLECTIVE_H
#define SIM_NETWORK_INTERNAL_SUMMED_COLLECTIVE_H

#include "sim/network/internal/link_load.h"

bool sum_round(const struct load_stream *stream, struct link_load *load, struct podsim_error *err);

/* Whether it has a scale model, that serves well, and following it would take over about two
 * seconds. */
bool is_better_summed(const struct collective_instance *instance, const struct survey *survey,
                      int ranks);

/* Such a collective has too few rounds to put in groups. */
bool has_few_rounds(const struct collective_instance *instance);

/* `sampled_as` is as for summed_rounds_find. */
bool sum_rounds(const struct load_stream *stream, const struct network_view *sampled_as,
                struct link_load *load, struct podsim_error *err);

#endif

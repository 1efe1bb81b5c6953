/* Asking a strategy, which may be a user's. */
#ifndef PODSIM_SELECT_STRATEGY_H
#define PODSIM_SELECT_STRATEGY_H

#include "podsim/select.h"

/* Checks a user's choice before anything relies on it, which takes the chosen chips out of `bits`.
 */
bool podsim_strategy_ask(const struct podsim_strategy *strategy,
                         const struct podsim_topology *topology, const struct podsim_roster *roster,
                         uint64_t *bits, int count, int *chips, struct podsim_error *err);

#endif

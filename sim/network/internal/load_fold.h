/* Which chips stand for which in the link-load method. */
#ifndef SIM_NETWORK_INTERNAL_LOAD_FOLD_H
#define SIM_NETWORK_INTERNAL_LOAD_FOLD_H

#include "sim/network/internal/fold.h"
#include "sim/network/internal/link_load.h"

/* Streams that share links must share a fold. It must not move. */
struct load_fold {
    struct load_stream streams[MAX_STREAMS]; /* on `view`, if the faults were repeated */
    int count;
    int ranks; /* that stand for themselves */

    /* The rest is private. */
    const struct collective_instance *real;
    struct fold exact;
    struct fold healthy; /* all zeroes until it is needed */
    struct fold fold;
    bool feels_faults;
    bool leaves_islands;
    bool has_several_layouts; /* as when some list their ranks; then nothing folds */
    struct network_view view;
    struct podsim_layout layout;
};

/* Folds as far as is exact. Borrows the streams. Release `out` even after a failure. */
bool load_fold_open(struct load_fold *out, const struct load_stream *streams, int count,
                    struct podsim_error *err);
void load_fold_release(struct load_fold *fold);

/* Folds further by taking the faults to repeat, where that is possible. `scale` is as for
 * fault_period_find. */
bool load_fold_repeat_faults(struct load_fold *fold, double scale, struct podsim_error *err);

/* With no loads yet. */
struct resources load_fold_resources(const struct load_fold *fold);
struct resources unfolded_resources(const struct collective_instance *instance);

/* Names a resource of a chip after the one, of all that it stands for, that lies by a real fault.
 */
void load_fold_name(const struct load_fold *fold, struct resource *resource);

#endif

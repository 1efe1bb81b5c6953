/* Collectives made ready to play on one view: each with its algorithm chosen and its program built.
 */
#ifndef SIM_NETWORK_INTERNAL_COMPILED_COLLECTIVES_H
#define SIM_NETWORK_INTERNAL_COMPILED_COLLECTIVES_H

#include "sim/graph/step.h"
#include "sim/network/internal/compile.h"

struct compiled_collective {
    const struct collective *collective;
    const struct podsim_algorithm *algorithm;
    struct podsim_call call;
    struct program program;
    /* If not NULL, this would be over 10% faster, and is too large to simulate. */
    const struct podsim_algorithm *passed_over;
    /* An estimate can cost as much as playing does, so the last is kept. */
    const struct podsim_algorithm *estimated;
    struct podsim_estimate estimate;
};

struct compiled_collectives {
    struct network_view view;

    struct podsim_layout layout;

    bool moves_data; /* so each operation must be played as itself */
    /* See coarse_ring.h. The first only sways the choice, so that --exact chooses alike. */
    bool may_coarsen, coarsens;
    int multiplicity; /* once built: how many ranks each one that is played stands for */
    bool unrolled;    /* the view was replaced by the one-axis torus that its ring is like */
    LIST(struct compiled_collective) list;
};

/* Takes over `view`. Release `compiled` whether or not this succeeds. */
bool compiled_open(struct compiled_collectives *compiled, struct network_view view,
                   struct podsim_error *err);
void compiled_release(struct compiled_collectives *compiled);

/* Adds a collective, and settles its algorithm: `algorithm` if that is not NULL,
 * else its own, else the cheapest that is not too large to simulate. */
bool compiled_add(struct compiled_collectives *compiled, const struct collective *collective,
                  const struct podsim_algorithm *algorithm, struct podsim_error *err);

/* Adds those of a phase's collectives that are not there yet, with an algorithm for each stream. */
bool compiled_add_phase(struct compiled_collectives *compiled, const struct phase *phase,
                        const struct podsim_algorithm *const *algorithms, struct podsim_error *err);

/* Builds and binds the programs. With FAMILY_CHANNELS, every rank is played on the fleet's links.
 * With a private family, symmetry is folded. Refuses what is too large, naming what would do. */
bool compiled_build(struct compiled_collectives *compiled, int family, struct link_table *network,
                    struct podsim_error *err);

const struct compiled_collective *compiled_find(const struct compiled_collectives *compiled,
                                                const struct collective *collective);

#endif

/* Collectives made ready to time on one view: each with its algorithm chosen and, for SimGrid, its
 * program built. */
#ifndef SIM_NETWORK_INTERNAL_COMPILED_COLLECTIVES_H
#define SIM_NETWORK_INTERNAL_COMPILED_COLLECTIVES_H

#include "sim/network/internal/compile.h"
#include "sim/network/internal/link_load.h"
#include "sim/network/internal/simulation_cost.h"
#include "sim/network/listed_collective.h"

struct listed_layout {
    struct listed_collective of;
    struct podsim_layout layout; /* on the topology that all share */
};

struct compiled_collective {
    const struct collective *collective;
    struct listed_layout *listed; /* NULL unless it has groups */
    const struct podsim_algorithm *algorithm;
    struct podsim_call call;
    bool depends_on_place; /* with the faults moved along an axis, `auto` might choose otherwise */
    struct survey survey;
    struct link_load load; /* its `ranks` are 0 until it is found */
    struct program program;
};

struct compiled_collectives {
    struct network_view view;
    struct podsim_layout layout;
    struct graph_cache *graph_cache; /* or NULL */
    bool recurs;                     /* as in struct collective_instance */
    bool moves_data;                 /* so each operation must be played as itself */
    int multiplicity; /* once built: how many ranks each one that is played stands for */
    bool unrolled;    /* the view was replaced by the one-axis torus that its ring is like */
    LIST(struct compiled_collective) list;
};

/* Takes over `view`. Release `compiled` whether or not this succeeds. */
bool compiled_open(struct compiled_collectives *compiled, struct network_view view,
                   struct podsim_error *err);
void compiled_release(struct compiled_collectives *compiled);

/* Adds a collective, and settles its algorithm: `choice` if that is not NULL, else its own, else
 * the fastest. */
bool compiled_add(struct compiled_collectives *compiled, const struct collective *collective,
                  const struct algorithm_choice *choice, struct podsim_error *err);

/* Adds those of a phase's collectives that are not there yet. `choices` has one for each stream, or
 * is NULL. */
bool compiled_add_phase(struct compiled_collectives *compiled, const struct phase *phase,
                        const struct algorithm_choice *choices, struct podsim_error *err);

struct collective_instance compiled_instance(const struct compiled_collectives *compiled,
                                             const struct compiled_collective *item);
struct compiled_collective *compiled_find(const struct compiled_collectives *compiled,
                                          const struct collective *collective);

/* How many ranks each would stand for, if they were built with symmetry folded. */
bool compiled_multiplicity(const struct compiled_collectives *compiled, int *out,
                           struct podsim_error *err);
struct simulation_cost compiled_cost(const struct compiled_collectives *compiled,
                                     const struct compiled_collective *item, int multiplicity);

/* Fills the item's `load`, resources included. */
bool compiled_find_load(const struct compiled_collectives *compiled,
                        struct compiled_collective *item, struct podsim_error *err);

/* Builds and binds the programs. With FAMILY_CHANNELS, every rank is played on the fleet's links,
 * and what is too large for that is refused. With a private family, symmetry is folded. */
bool compiled_build(struct compiled_collectives *compiled, int family, struct link_table *network,
                    struct podsim_error *err);

#endif

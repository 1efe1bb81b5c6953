/* A site made ready for playing collectives: each with its algorithm chosen and its program built.
 */
#ifndef SIM_COST_STAGE_H
#define SIM_COST_STAGE_H

#include "sim/cost/compile.h"
#include "sim/scenario/step.h"

struct act {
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

struct stage {
    struct site site;
    struct podsim_topology *topology;
    struct podsim_layout layout;
    int *island_starts;
    bool moves_data; /* so each operation must be played as itself */
    /* See coarse.h. The first only sways the choice, so that --exact chooses alike. */
    bool may_coarsen, coarsens;
    struct fold fold;
    bool unrolled; /* the site was replaced by the one-axis torus that its ring is like */
    LIST(struct act) acts;
};

/* Takes over `site`. Release the stage whether or not this succeeds. */
bool stage_open(struct stage *stage, struct site site, struct podsim_error *err);
void stage_release(struct stage *stage);

/* Adds a collective unless it is there, and settles its algorithm: `algorithm` if that is not NULL,
 * else its own, else the cheapest that is not too large to simulate. */
bool stage_add(struct stage *stage, const struct collective *collective,
               const struct podsim_algorithm *algorithm, struct podsim_error *err);

/* Builds and binds the programs. With FAMILY_CHANNELS, every rank is played on the fleet's links.
 * With a private family, symmetry is folded. Refuses what is too large, naming what would do. */
bool stage_build(struct stage *stage, int family, struct network *network,
                 struct podsim_error *err);

const struct act *stage_act(const struct stage *stage, const struct collective *collective);

#endif

/* The link-load method for rounds that wait for each other. It follows each message from when its
 * sender is ready, at the rate that the loads on its links leave it. */
#ifndef SIM_NETWORK_INTERNAL_CHAINED_LOAD_H
#define SIM_NETWORK_INTERNAL_CHAINED_LOAD_H

#include "sim/network/internal/plan_symmetry.h"
#include "sim/network/internal/resources.h"
#include "sim/network/internal/round_groups.h"
#include "sim/network/internal/thinned_round.h"

/* A stream is crowded if very many of its messages share links at once. */
enum crowding { UNCROWDED, CROWDED, TOO_CROWDED_TO_PAUSE };

struct chained_stream {
    struct collective_instance instance;
    struct plan_symmetry symmetry;
    struct round_groups groups;
    double size; /* multiplies the bytes of its plans */
    double launch_s;
    struct thinned_round thinned; /* if it has messages, they take the place of the plans */
    enum crowding crowding;
};

struct chain_hooks {
    void *context;
    /* A stream's last repeat is over, or a time has come. It may start more. */
    void (*ended)(void *context, int tag);
};

struct chain;

/* Records the loads in `resources`: the bytes of one repeat of each stream. */
struct chain *chain_create(struct resources *resources, struct chain_hooks hooks);
void chain_destroy(struct chain *chain);

/* Borrows a stream, for the ranks that `resources` now lets stand for themselves. Streams are
 * numbered from 0, and must all be added before the chain runs. */
bool chain_add(struct chain *chain, const struct chained_stream *spec, int tag,
               struct podsim_error *err);

/* Each of these repeats stands for `scale` of them. */
void chain_start(struct chain *chain, int stream, int repeats, double scale);
void chain_wake(struct chain *chain, double delay_s, int tag);

/* Goes on until chain_stop, or until the time is sure to pass `give_up_s`. */
bool chain_run(struct chain *chain, double give_up_s, struct podsim_error *err);
void chain_stop(struct chain *chain);

double chain_now(const struct chain *chain);
double chain_messages(const struct chain *chain);

/* So far, in messages that have one link to themselves. It is counted, so every machine agrees. */
double chain_work(const struct chain *chain);

#endif

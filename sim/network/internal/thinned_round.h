/* Beside other collectives, a large `direct` cannot be summed: what it leaves of a link depends on
 * where else its messages are held back. So a sample of its messages is followed. Each weighs as
 * much as those that it stands for, and each link gets exactly its real load. */
#ifndef SIM_NETWORK_INTERNAL_THINNED_ROUND_H
#define SIM_NETWORK_INTERNAL_THINNED_ROUND_H

#include "sim/network/internal/resources.h"
#include "sim/network/internal/survey.h"

struct thinned_message {
    int from, to; /* chips */
    double bytes;
    float weight;
};

struct thinned_round {
    LIST(struct thinned_message) messages;
    struct resources sums; /* of all the messages */
    double rest_s;         /* what it takes beyond its busiest link: latency, and reducing */
};

/* Of its messages, those to keep. It is 1 unless they are many, from each rank to every other. */
double thinned_share(const struct collective_instance *instance, const struct survey *survey);

/* Release `out` even after a failure. */
bool thinned_round_open(struct thinned_round *out, const struct collective_instance *instance,
                        const struct survey *survey, struct podsim_error *err);
void thinned_round_release(struct thinned_round *round);

/* Stores each message's route over `resources`, in which every chip stands for itself. */
bool thinned_round_route(const struct thinned_round *round,
                         const struct collective_instance *instance, struct resources *resources,
                         struct resource_route *routes, struct podsim_error *err);

#endif

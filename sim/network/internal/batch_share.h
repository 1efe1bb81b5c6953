/* Max-min fair rates for flows so entangled that each start or end changes many of them. All rates
 * are found afresh from time to time, and in between only those at the bottleneck of a
 * flow that starts or ends. So a flow costs the same however many it meets. */
#ifndef SIM_NETWORK_INTERNAL_BATCH_SHARE_H
#define SIM_NETWORK_INTERNAL_BATCH_SHARE_H

#include "sim/network/internal/resources.h"
#include "sim/network/internal/time_queue.h"

struct batch_share;

/* The caller's name for a flow. */
struct owned_task {
    int owner;
    int task;
};

/* All rates are found again after `lives` times as long as a flow lasts on average. It puts events
 * with a negative subject in `queue`. `resources` may grow meanwhile. Its loads are replaced at the
 * end, by those of all the flows that were started. */
struct batch_share *batch_share_create(struct resources *resources, struct time_queue *queue,
                                       double lives);
void batch_share_destroy(struct batch_share *share);

/* Borrows the uses until the flow ends. */
void batch_share_start(struct batch_share *share, struct owned_task name,
                       const struct resource_use *uses, int count, double bytes);

/* Takes one of its events, and says whether a flow has ended. */
bool batch_share_handle(struct batch_share *share, struct timed_event event,
                        struct owned_task *ended);

/* Call it when all else is done at an instant. */
void batch_share_settle(struct batch_share *share, double now_s);

/* Its work so far: how often it has looked at one resource of one flow. */
size_t batch_share_visits(const struct batch_share *share);

#endif

/* What the timing methods share. */
#ifndef SIM_NETWORK_INTERNAL_TIMER_STATE_H
#define SIM_NETWORK_INTERNAL_TIMER_STATE_H

#include "sim/engine/link_table.h"
#include "sim/network/comm_timer.h"
#include "sim/network/internal/fork_server.h"
#include "sim/network/internal/graph_set.h"

struct comm_timer {
    struct fork_server *fork_server;
    bool exact;
    bool is_single;           /* during comm_timer_time_single_step */
    struct table costs;       /* of phases alone, by question */
    double played_messages;   /* for those */
    struct table joint_times; /* of contention groups */
    struct graph_cache graph_cache;
    size_t timed[TIMING_METHODS];
    struct link_table links; /* of this process's engine, on which playbacks meet */
    struct byte_buffer request;
    struct byte_buffer answer;
};

/* A key for a question that is too long to keep. */
static inline void hash_question(const struct byte_buffer *question, uint64_t key[2])
{
    for (int half = 0; half < 2; half++)
        key[half] = hash_bytes(half, question->bytes, question->size);
}

#endif

/* What the timing methods share. */
#ifndef SIM_NETWORK_INTERNAL_TIMER_STATE_H
#define SIM_NETWORK_INTERNAL_TIMER_STATE_H

#include "sim/engine/link_table.h"
#include "sim/network/comm_timer.h"
#include "sim/network/internal/fork_server.h"

struct comm_timer {
    struct fork_server *fork_server;
    bool exact;
    struct table costs;       /* of phases alone, by question */
    double played_messages;   /* for those */
    struct table joint_times; /* of contention groups */
    double joint_messages;    /* played for those */
    struct link_table links;  /* of this process's engine, on which playbacks meet */
    struct byte_buffer request;
    struct byte_buffer answer;
};

#endif

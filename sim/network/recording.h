/* When each message of one collective moved. */
#ifndef SIM_NETWORK_RECORDING_H
#define SIM_NETWORK_RECORDING_H

#include "sim/engine/program.h"
#include "sim/graph/collective.h"

enum { MAX_RECORDED_MESSAGES = 200000, MAX_FOLLOWED_CHIPS = 64, MAX_FOLLOWED_PIECES = 64 };

struct message {
    int from, to; /* chips */
    int step;     /* from 0: the longest chain of messages that had to go before it */
    int route;
    double bytes;
    double start_s;
    double sent_s; /* its last byte left */
    double landed_s;
    double taken_s, used_s; /* its receiver began, and ended, storing or reducing it */
    bool is_reduced;
};

/* A piece of the input that a chip sends, or comes to hold. */
struct piece_move {
    int step;
    int chip;
    int to; /* the chip that it is sent to, or -1 if it is held */
    int piece;
    uint64_t sources; /* a bit for each chip whose input is summed in it */
};

struct recording {
    const struct podsim_algorithm *algorithm;
    double time_s;
    int steps;
    LIST(struct message) messages; /* in the order of their starts */
    int pieces;                    /* that each input is cut into; 0 if the data is not followed */
    LIST(struct piece_move) moves;
    struct program program; /* with only its routes and links */
};

void recording_release(struct recording *recording);

#endif

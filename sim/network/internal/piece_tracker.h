/* Follows the data of a collective through its plans. Each rank's input is cut into equal pieces,
 * and the middle element of each stands for it. */
#ifndef SIM_NETWORK_INTERNAL_PIECE_TRACKER_H
#define SIM_NETWORK_INTERNAL_PIECE_TRACKER_H

#include "collective/steps.h"
#include "support/memory.h"

/* A piece at some place: in a buffer, or in a message. */
struct tracked_piece {
    enum podsim_buffer buffer;
    uint64_t offset;
    int piece;
    uint64_t sources;
};

struct tracked_pieces {
    struct tracked_piece *items;
    size_t count;
    size_t capacity;
};

/* Gives a chip the pieces of its own input. */
void pieces_begin(struct tracked_pieces *held, int chip, uint64_t length, int pieces);

/* Those that a send takes with it. Their offsets are within the message. */
struct tracked_pieces pieces_in(const struct tracked_pieces *held,
                                const struct podsim_range *range);

/* Does a step other than a send, and returns the pieces that it wrote. `arrived` is what a receive
 * was sent. */
struct tracked_pieces pieces_apply(struct tracked_pieces *held, const struct podsim_step *step,
                                   const struct tracked_pieces *arrived);

#endif

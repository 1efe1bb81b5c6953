#include "sim/network/internal/piece_tracker.h"

#include <glib.h>
#include <stdlib.h>

void pieces_begin(struct tracked_pieces *held, int chip, uint64_t length, int pieces)
{
    for (int piece = 0; length > 0 && piece < pieces; piece++)
        APPEND(*held, (struct tracked_piece){PODSIM_INPUT,
                                             (uint64_t)((piece + 0.5) * (double)length / pieces),
                                             piece, UINT64_C(1) << chip});
}

static uint64_t offset_in(const struct podsim_range *range, uint64_t index)
{
    uint64_t offset = range->offset + index % range->length;
    index /= range->length;
    for (int level = 0; level < PODSIM_RANGE_DEPTH; level++) {
        uint64_t count = MAX(range->repeat[level].count, 1);
        offset += index % count * range->repeat[level].stride;
        index /= count;
    }
    return offset;
}

/* The reverse of that, if the range holds the piece. The widest stride is taken first. */
static bool index_in(const struct podsim_range *range, const struct tracked_piece *piece,
                     uint64_t *index)
{
    if (piece->buffer != range->buffer || piece->offset < range->offset)
        return false;
    uint64_t left = piece->offset - range->offset;
    uint64_t turns[PODSIM_RANGE_DEPTH] = {0};
    for (unsigned done = 0; done != (1U << PODSIM_RANGE_DEPTH) - 1;) {
        int widest = -1;
        for (int level = 0; level < PODSIM_RANGE_DEPTH; level++)
            if (!(done >> level & 1) &&
                (widest < 0 || range->repeat[level].stride > range->repeat[widest].stride))
                widest = level;
        done |= 1U << widest;
        if (range->repeat[widest].count > 1 && range->repeat[widest].stride > 0)
            turns[widest] =
                MIN(left / range->repeat[widest].stride, range->repeat[widest].count - 1);
        left -= turns[widest] * range->repeat[widest].stride;
    }
    *index = 0;
    for (int level = PODSIM_RANGE_DEPTH - 1; level >= 0; level--)
        *index = *index * MAX(range->repeat[level].count, 1) + turns[level];
    *index = *index * range->length + left;
    return left < range->length;
}

struct tracked_pieces pieces_in(const struct tracked_pieces *held, const struct podsim_range *range)
{
    struct tracked_pieces found = {0};
    for (size_t i = 0; i < held->count; i++) {
        struct tracked_piece piece = held->items[i];
        if (index_in(range, &held->items[i], &piece.offset))
            APPEND(found, piece);
    }
    return found;
}

/* Pieces that come to one place of a block so long are summed. */
static void fold_into(struct tracked_pieces *sum, const struct tracked_pieces *part,
                      uint64_t length)
{
    for (size_t i = 0; i < part->count; i++) {
        struct tracked_piece piece = part->items[i];
        piece.offset %= length;
        size_t at = 0;
        while (at < sum->count && sum->items[at].offset != piece.offset)
            at++;
        if (at < sum->count)
            sum->items[at].sources |= piece.sources;
        else
            APPEND(*sum, piece);
    }
}

struct tracked_pieces pieces_apply(struct tracked_pieces *held, const struct podsim_step *step,
                                   const struct tracked_pieces *arrived)
{
    struct tracked_pieces written = {0};
    uint64_t length = step->action == PODSIM_JOIN ? 0 : podsim_range_elements(&step->to);
    if (length == 0)
        return written;
    if (step->action != PODSIM_RECEIVE) {
        struct tracked_pieces own = pieces_in(held, &step->from);
        fold_into(&written, &own, length);
        free(own.items);
    }
    fold_into(&written, arrived, length);

    size_t kept = 0;
    uint64_t index = 0;
    for (size_t i = 0; i < held->count; i++)
        if (!index_in(&step->to, &held->items[i], &index))
            held->items[kept++] = held->items[i];
    held->count = kept;
    for (size_t i = 0; i < written.count; i++) {
        const struct tracked_piece *it = &written.items[i];
        APPEND(*held, (struct tracked_piece){step->to.buffer, offset_in(&step->to, it->offset),
                                             it->piece, it->sources});
    }
    return written;
}

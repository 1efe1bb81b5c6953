/* The built-in algorithms, each defined beside its code, and the small tools that they share.
 *
 * Costs in their comments are for p ranks and a buffer of n bytes, on links of bandwidth b and
 * latency l, leaving out the time that reductions take. */
#ifndef PODSIM_COLLECTIVE_ALGORITHMS_H
#define PODSIM_COLLECTIVE_ALGORITHMS_H

#include "collective/build.h"

extern const struct podsim_algorithm podsim_direct, podsim_ring, podsim_axis_ring, podsim_torus,
    podsim_tree, podsim_halving_doubling, podsim_pairwise, podsim_hierarchical;

enum { MAX_ALGORITHMS = 16 };

#define OPERATION(name) (1U << PODSIM_##name)
#define GATHERS_AND_REDUCTIONS                                                                     \
    (OPERATION(ALL_REDUCE) | OPERATION(ALL_GATHER) | OPERATION(REDUCE_SCATTER))
#define ROOTED_OPERATIONS                                                                          \
    (OPERATION(BROADCAST) | OPERATION(REDUCE) | OPERATION(GATHER) | OPERATION(SCATTER))

static inline struct podsim_range span(enum podsim_buffer buffer, uint64_t offset, uint64_t length)
{
    return (struct podsim_range){buffer, offset, .length = length};
}

/* The same elements of another buffer. */
static inline struct podsim_range in_buffer(enum podsim_buffer buffer, struct podsim_range range)
{
    range.buffer = buffer;
    return range;
}

/* Part `index` of `length` elements cut into `parts`, the first ones one longer. */
static inline struct podsim_range part_of(uint64_t length, int parts, int index)
{
    uint64_t each = length / parts;
    uint64_t longer = length % parts;
    uint64_t at = (uint64_t)index;
    return span(PODSIM_INPUT, at * each + (at < longer ? at : longer), each + (at < longer));
}

/* These have one buffer of `count` elements, which may be cut into a block for each rank. */
static inline bool pads_to_blocks(enum podsim_operation operation)
{
    return operation == PODSIM_ALL_REDUCE || operation == PODSIM_BROADCAST ||
           operation == PODSIM_REDUCE;
}

/* The elements that belong to each rank. Equal blocks keep every rank's plan alike. */
static inline uint64_t block_length(const struct podsim_task *task)
{
    uint64_t count = task->call->operation == PODSIM_BARRIER ? 0 : task->call->count;
    return pads_to_blocks(task->call->operation) ? (count + task->ranks - 1) / task->ranks : count;
}

enum { MAX_LEVELS = 32 };

/* How often `ranks` can be halved, rounding up, before one is left. */
static inline int halvings(int ranks)
{
    int levels = 0;
    for (; ranks > 1; ranks = (ranks + 1) / 2)
        levels++;
    return levels;
}

/* The buffer in which blocks are summed or collected: the output if that has a block for each rank,
 * and otherwise new scratch at offset 0. */
enum podsim_buffer podsim_reserve_blocks(const struct podsim_task *task, struct podsim_plan *plan);

/* The elements that one rank of an all-to-all sends to another. */
static inline uint64_t count_between(const struct podsim_call *call, int from, int to)
{
    return call->operation == PODSIM_ALL_TO_ALL_V
               ? call->counts.between(call->counts.context, from, to)
               : call->count;
}

/* To whom a rank of a team sends in a round of `pairwise` or, if `way` is -1, from whom it
 * receives. */
int podsim_pairwise_peer(const struct podsim_group *team, int rank, int round, int way);

/* Like podsim_plan_build for some rounds of `pairwise`, at a cost that does not grow with the
 * ranks. It serves only for timing, since every block lies at offset 0. */
bool podsim_pairwise_plan_rounds(const struct podsim_call *call, const struct podsim_group *group,
                                 int rank, const int *rounds, size_t count,
                                 struct podsim_plan *plan, struct podsim_error *err);

/* Likewise for `torus`, but not an all-to-all. Along each line, about so many chunks are relayed,
 * as line_outline.h tells. */
bool podsim_torus_plan_outline(const struct podsim_call *call, const struct podsim_group *group,
                               int rank, int chunks, struct podsim_plan *plan,
                               struct podsim_error *err);

/* Into how many segments `ring` cuts a channel's part of a broadcast or a reduce: up to a limit,
 * one for each of these bytes, and one for the rest. */
enum { RING_SEGMENT_BYTES = 64 << 10 };
int podsim_ring_segments(uint64_t bytes, int ranks);

/* Where an all-to-all's block for, and from, each peer lies. */
struct podsim_blocks {
    uint64_t *sent;     /* ranks + 1 offsets into the input */
    uint64_t *received; /* and into the output */
};

/* Marks the plan exhausted on failure. */
bool podsim_blocks_open(struct podsim_blocks *blocks, const struct podsim_task *task,
                        struct podsim_plan *plan);
void podsim_blocks_release(struct podsim_blocks *blocks);

static inline struct podsim_range block_for(const struct podsim_blocks *blocks, int peer)
{
    return span(PODSIM_INPUT, blocks->sent[peer], blocks->sent[peer + 1] - blocks->sent[peer]);
}

static inline struct podsim_range block_from(const struct podsim_blocks *blocks, int peer)
{
    return span(PODSIM_OUTPUT, blocks->received[peer],
                blocks->received[peer + 1] - blocks->received[peer]);
}

#endif

#include "sim/program/chakra/internal/matching.h"

#include <math.h>
#include <stdlib.h>

/* What makes nodes alike. It has no padding. */
struct likeness {
    const struct rank_groups *group; /* NULL for messages */
    double bytes;
    int operation;
    int from, to, tag;
};

/* Like collectives, or like sends with their receives. */
struct sequence {
    struct int_list nodes;
    struct int_list receives;
    int members; /* of a collective's group that have begun it */
    size_t done; /* by the last of those */
};

/* In the others, a rank's size may depend on its part. */
static bool has_equal_sizes(enum podsim_operation operation)
{
    return operation == PODSIM_ALL_REDUCE || operation == PODSIM_ALL_GATHER ||
           operation == PODSIM_REDUCE_SCATTER;
}

static struct sequence *sequence_of(struct matching *matching, const struct trace_node *node)
{
    bool sends = node->kind == NODE_SEND;
    struct likeness key = {
        NULL,     node->bytes, 0, sends ? node->rank : node->peer, sends ? node->peer : node->rank,
        node->tag};
    if (node->kind == NODE_COLLECTIVE)
        key = (struct likeness){node->group, has_equal_sizes(node->operation) ? node->bytes : 0,
                                .operation = node->operation};
    size_t number = table_number(&matching->numbers, &key, sizeof key, matching->sequences.count);
    if (number == matching->sequences.count)
        APPEND(matching->sequences, (struct sequence){0});
    return &matching->sequences.items[number];
}

static bool fail_without(const struct trace_node *node, int rank, const struct text_list *paths,
                         struct podsim_error *err)
{
    return node_fail(node, paths->items[node->rank], err,
                     "deadlock: rank %d has no %s%s%s to match it", rank,
                     podsim_operation_name(node->operation),
                     has_equal_sizes(node->operation) ? " of that size" : "",
                     node->group->size < (int)paths->count ? " in that group" : "");
}

/* Whether the member before this one did them all. */
static bool check_done(const struct matching *matching, const struct sequence *sequence,
                       const struct text_list *paths, struct podsim_error *err)
{
    if (sequence->done == sequence->nodes.count)
        return true;
    const struct trace_node *node = &matching->nodes.items[sequence->nodes.items[sequence->done]];
    return fail_without(node, node->group->ranks[sequence->members - 1], paths, err);
}

/* Stores the node that stands for it. The group's first rank makes those. */
static bool join_collective(struct matching *matching, const struct trace_node *node, int *out,
                            const struct text_list *paths, struct podsim_error *err)
{
    struct sequence *sequence = sequence_of(matching, node);
    const int *members = node->group->ranks;
    if (sequence->members == 0 || members[sequence->members - 1] != node->rank) {
        if (!check_done(matching, sequence, paths, err))
            return false;
        if (members[sequence->members] != node->rank)
            return fail_without(node, members[sequence->members], paths, err);
        sequence->members++;
        sequence->done = 0;
    }
    if (sequence->members == 1) {
        APPEND(sequence->nodes, (int)matching->nodes.count);
        APPEND(matching->nodes, *node);
    } else if (sequence->done == sequence->nodes.count) {
        return fail_without(node, members[0], paths, err);
    }
    *out = sequence->nodes.items[sequence->done++];
    struct trace_node *joint = &matching->nodes.items[*out];
    joint->bytes = fmax(joint->bytes, node->bytes);
    return true;
}

static bool add_node(struct matching *matching, const struct trace_node *node, int *out,
                     const struct text_list *paths, struct podsim_error *err)
{
    if (node->kind == NODE_COLLECTIVE)
        return join_collective(matching, node, out, paths, err);
    *out = (int)matching->nodes.count;
    APPEND(matching->nodes, *node);
    if (node->kind == NODE_SEND || node->kind == NODE_RECEIVE) {
        struct sequence *sequence = sequence_of(matching, node);
        struct int_list *list = node->kind == NODE_SEND ? &sequence->nodes : &sequence->receives;
        APPEND(*list, *out);
    }
    return true;
}

bool matching_add(struct matching *matching, const struct rank_nodes *rank,
                  const struct text_list *paths, struct podsim_error *err)
{
    g_autofree int *joint = allocate(rank->nodes.count, sizeof *joint);
    const struct dependencies *own = &rank->dependencies;
    for (size_t i = 0; i < rank->order.count; i++) {
        int node = rank->order.items[i];
        if (!add_node(matching, &rank->nodes.items[node], &joint[node], paths, err))
            return false;
        for (int j = own->first[node]; j < own->first[node + 1]; j++)
            APPEND(matching->edges, (struct edge){joint[node], joint[own->after[j]]});
    }
    return true;
}

static bool match_messages(struct matching *matching, const struct sequence *sequence,
                           const struct text_list *paths, struct podsim_error *err)
{
    size_t pairs = MIN(sequence->nodes.count, sequence->receives.count);
    for (size_t i = 0; i < pairs; i++)
        APPEND(matching->edges,
               (struct edge){sequence->receives.items[i], sequence->nodes.items[i]});
    if (sequence->nodes.count == sequence->receives.count)
        return true;
    bool sends = sequence->nodes.count > pairs;
    const struct trace_node *node =
        &matching->nodes.items[(sends ? sequence->nodes : sequence->receives).items[pairs]];
    return node_fail(
        node, paths->items[node->rank], err,
        "deadlock: it %s rank %d, which has no %s of %s bytes with the tag %d to match it",
        sends ? "sends to" : "receives from", node->peer, sends ? "receive" : "send",
        show_count(node->bytes).text, node->tag);
}

bool matching_end(struct matching *matching, const struct text_list *paths,
                  struct podsim_error *err)
{
    for (size_t i = 0; matching->nodes.items && i < matching->sequences.count; i++) {
        const struct sequence *sequence = &matching->sequences.items[i];
        if (sequence->members == 0 ? !match_messages(matching, sequence, paths, err)
                                   : !check_done(matching, sequence, paths, err))
            return false;
        const struct trace_node *first =
            sequence->members > 0 ? &matching->nodes.items[sequence->nodes.items[0]] : NULL;
        if (first && sequence->members < first->group->size)
            return fail_without(first, first->group->ranks[sequence->members], paths, err);
    }
    return true;
}

void matching_release(struct matching *matching)
{
    for (size_t i = 0; i < matching->sequences.count; i++) {
        free(matching->sequences.items[i].nodes.items);
        free(matching->sequences.items[i].receives.items);
    }
    free(matching->sequences.items);
    table_release(&matching->numbers, free);
    free(matching->nodes.items);
    free(matching->edges.items);
}

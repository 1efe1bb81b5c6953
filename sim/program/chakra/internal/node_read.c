#include "sim/program/chakra/internal/node_read.h"

#include "support/limits.h"
#include "support/sanitize.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Both by Chakra's numbers. */
static const enum node_kind kinds[] = {NODE_MARKER,  NODE_MARKER, NODE_MEMORY,  NODE_MEMORY,
                                       NODE_COMPUTE, NODE_SEND,   NODE_RECEIVE, NODE_COLLECTIVE};
static const enum podsim_operation operations[] = {
    PODSIM_ALL_REDUCE,     PODSIM_REDUCE,    PODSIM_ALL_GATHER, PODSIM_GATHER,
    PODSIM_SCATTER,        PODSIM_BROADCAST, PODSIM_ALL_TO_ALL, PODSIM_REDUCE_SCATTER,
    PODSIM_REDUCE_SCATTER, PODSIM_BARRIER};

struct reader {
    const struct node_context *context;
    const Chakra__Node *message;
    struct trace_node *node;
};

#define FAIL(context, node, ...) node_fail(node, (context)->path, (context)->err, __VA_ARGS__)

static const Chakra__Attribute *attribute_of(const struct reader *reader, const char *name)
{
    for (size_t i = 0; i < reader->message->n_attributes; i++)
        if (strcmp(reader->message->attributes[i]->name, name) == 0)
            return reader->message->attributes[i];
    return NULL;
}

/* Writers differ in the width that they give a number. NaN if it is none. */
static double number_of(const Chakra__Attribute *attribute)
{
#define CASE(NAME, member)                                                                         \
    case CHAKRA__ATTRIBUTE__VALUE_AS_##NAME:                                                       \
        return (double)attribute->as_##member
    switch (attribute->value_case) {
        CASE(DOUBLE, double);
        CASE(FLOAT, float);
        CASE(INT32, int32);
        CASE(INT64, int64);
        CASE(UINT32, uint32);
        CASE(UINT64, uint64);
        CASE(SINT32, sint32);
        CASE(SINT64, sint64);
        CASE(FIXED32, fixed32);
        CASE(FIXED64, fixed64);
        CASE(SFIXED32, sfixed32);
        CASE(SFIXED64, sfixed64);
        CASE(BOOL, bool);
    case CHAKRA__ATTRIBUTE__VALUE__NOT_SET:
        return attribute->base.n_unknown_fields > 0 &&
                       attribute->base.unknown_fields[attribute->base.n_unknown_fields - 1].tag > 2
                   ? NAN
                   : 0;
    default:
        return NAN;
    }
#undef CASE
}

/* Leaves `out` alone if it is absent, which fails if it is NaN. */
static bool read_number(const struct reader *reader, const char *name, double most, double *out)
{
    const Chakra__Attribute *attribute = attribute_of(reader, name);
    if (!attribute)
        return !isnan(*out) || FAIL(reader->context, reader->node, "has no %s", name);
    *out = number_of(attribute);
    return (*out >= 0 && *out <= most) ||
           FAIL(reader->context, reader->node, "its %s must be a number from 0 to %s", name,
                show_count(most).text);
}

static bool read_message(const struct reader *reader)
{
    const struct node_context *context = reader->context;
    struct trace_node *node = reader->node;
    bool sends = node->kind == NODE_SEND;
    double peer = NAN;
    double tag = 0;
    node->bytes = NAN;
    if (!read_number(reader, sends ? "comm_dst" : "comm_src", INT_MAX, &peer) ||
        !read_number(reader, "comm_tag", INT_MAX, &tag) ||
        !read_number(reader, "comm_size", (double)MAX_COLLECTIVE_BYTES, &node->bytes))
        return false;
    node->peer = (int)peer;
    node->tag = (int)tag;
    return context->source->counts_only || node->peer < context->groups->ranks ||
           FAIL(context, node, "%s rank %d, which is missing: the trace has %s",
                sends ? "sends to" : "receives from", node->peer,
                show_counted(context->groups->ranks, "rank").text);
}

static bool read_dimensions(const struct reader *reader)
{
    const struct node_context *context = reader->context;
    const Chakra__Attribute *attribute = attribute_of(reader, "involved_dim");
    if (!attribute || attribute->value_case != CHAKRA__ATTRIBUTE__VALUE_AS_FLAGS ||
        context->source->counts_only)
        return true;
    const Chakra__Flags *flags = attribute->as_flags;
    bool involves_all = true;
    for (size_t i = 0; i < flags->n_values; i++)
        involves_all = involves_all && flags->values[i];
    if (involves_all)
        return true;
    reader->node->group = process_group_along(context->groups, &context->source->chips,
                                              context->rank, flags->values, (int)flags->n_values);
    return reader->node->group ||
           FAIL(context, reader->node,
                "its involved_dim leaves out some of %s, so the job needs a slice of %s whose axes "
                "are those dimensions, the first last",
                show_counted(flags->n_values, "dimension").text,
                show_counted(context->groups->ranks, "chip").text);
}

static bool read_collective(const struct reader *reader, const char **group_name)
{
    struct trace_node *node = reader->node;
    size_t types = LENGTH(operations);
    double type = NAN;
    double root = -1;
    if (!read_number(reader, "comm_type", (double)types - 1, &type))
        return false;
    node->operation = operations[(int)type];
    node->bytes = NAN;
    if (node->operation == PODSIM_BARRIER)
        node->bytes = 0;
    else if (!read_number(reader, "comm_size", (double)MAX_COLLECTIVE_BYTES, &node->bytes))
        return false;
    bool spreads = node->operation == PODSIM_BROADCAST || node->operation == PODSIM_SCATTER;
    if (podsim_operation_has_root(node->operation) &&
        !read_number(reader, spreads ? "comm_src" : "comm_dst", INT_MAX, &root))
        return false;
    node->peer = (int)root;

    const Chakra__Attribute *group = attribute_of(reader, "pg_name");
    bool is_text = group && group->value_case == CHAKRA__ATTRIBUTE__VALUE_AS_STRING;
    *group_name = g_string_chunk_insert_const(reader->context->names,
                                              is_text ? group->as_string
                                              : group ? show_exact(number_of(group)).text
                                                      : "");
    return (**group_name && strcmp(*group_name, "0") != 0) || read_dimensions(reader);
}

static bool read_metadata(const struct reader *reader)
{
    const struct node_context *context = reader->context;
    const Chakra__Inputs *inputs = reader->message->inputs;
    struct podsim_error why;
    if (inputs && !process_groups_note(context->groups, inputs->values, &why))
        return FAIL(context, reader->node, "%s", why.message);
    return context->source->counts_only || context->groups->largest <= context->groups->ranks ||
           FAIL(context, reader->node, "it has a process group of %d ranks, and rank %d is missing",
                context->groups->largest, context->groups->ranks);
}

bool node_read(const struct node_context *context, const Chakra__Node *message,
               struct trace_node *out, const char **group_name)
{
    g_autofree char *name = g_utf8_make_valid(message->name, -1);
    *out = (struct trace_node){message->id, g_string_chunk_insert_const(context->names, name),
                               .time_s = (double)message->duration_us / 1e6, .rank = context->rank};
    const struct reader reader = {context, message, out};
    if (message->type < 0 || (size_t)message->type >= LENGTH(kinds))
        return FAIL(context, out, "has the type %d, and Chakra's go up to %zu", message->type,
                    LENGTH(kinds) - 1);
    if (out->time_s > HORIZON_S)
        return FAIL(context, out, "its duration is past the limit of 1000 years");
    double is_host = 0;
    if (!read_number(&reader, "is_cpu_op", 1, &is_host))
        return false;
    /* The host's side of a collective only launches it. */
    out->kind = kinds[message->type];
    bool launches = out->kind != NODE_MARKER && !attribute_of(&reader, "comm_size");
    if (is_host > 0 && (launches || out->kind == NODE_COLLECTIVE))
        out->kind = NODE_HOST;
    switch (out->kind) {
    case NODE_MARKER:
        return read_metadata(&reader);
    case NODE_SEND:
    case NODE_RECEIVE:
        return read_message(&reader);
    case NODE_COLLECTIVE:
        return read_collective(&reader, group_name);
    default:
        return read_number(&reader, "num_ops", 1e24, &out->flop) &&
               read_number(&reader, "tensor_size", 1e24, &out->bytes);
    }
}

static bool has_member(const struct rank_groups *group, int rank)
{
    return bsearch(&rank, group->ranks, group->size, sizeof rank, compare_ints);
}

bool node_join_group(const struct node_context *context, struct trace_node *node,
                     const char *group_name)
{
    bool gathers = node->operation == PODSIM_ALL_GATHER || node->operation == PODSIM_GATHER;
    bool counts_only = context->source->counts_only;
    const struct rank_groups *group = node->group =
        node->group ? node->group : process_group_named(context->groups, group_name);
    const char *problem = context->groups->file_problem;
    if (!group)
        return (counts_only && !gathers) ||
               FAIL(context, node, "its process group \"%s\" is unknown; %s",
                    sanitize(group_name).text,
                    problem ? problem : "`groups` must name a file that lists it");
    node->bytes *= gathers ? group->size : 1;
    if (node->bytes > (double)MAX_COLLECTIVE_BYTES)
        return FAIL(context, node, "is past the limit of %s a rank",
                    show_quantity((double)MAX_COLLECTIVE_BYTES, QUANTITY_SIZE).text);
    if (counts_only)
        return true;
    if (group->ranks[group->size - 1] >= context->groups->ranks)
        return FAIL(context, node,
                    "its process group \"%s\" has rank %d, which is missing: the trace has %s",
                    sanitize(group_name).text, group->ranks[group->size - 1],
                    show_counted(context->groups->ranks, "rank").text);
    node->peer = has_member(group, node->peer) ? node->peer : -1;
    return has_member(group, node->rank) ||
           FAIL(context, node, "rank %d is not in its process group \"%s\"", node->rank,
                sanitize(group_name).text);
}

#include "sim/program/chakra/internal/rank_read.h"

#include "sim/program/chakra/internal/record_file.h"

#include <inttypes.h>
#include <stdlib.h>

/* A node as it was read. Its ids of data dependencies come first. */
struct record {
    struct trace_node node;
    const char *group_name;
    size_t first_id;
    int data_ids, control_ids;
};

struct rank_reader {
    const struct node_context *context;
    struct trace_size *size;
    LIST(struct record) records;
    LIST(uint64_t) ids;
};

static bool add_record(void *context, const Chakra__Node *message)
{
    struct rank_reader *reader = context;
    struct record record = {.first_id = reader->ids.count,
                            (int)message->n_data_dependencies,
                            (int)message->n_control_dependencies};
    if (!node_read(reader->context, message, &record.node, &record.group_name))
        return false;
    reader->size->dependencies += (size_t)record.data_ids + record.control_ids;
    if (++reader->size->nodes > MAX_TRACE_NODES ||
        reader->size->dependencies > MAX_TRACE_DEPENDENCIES)
        return node_fail(&record.node, reader->context->path, reader->context->err,
                         "the trace is past the limit of %s nodes or %s dependencies",
                         show_count(MAX_TRACE_NODES).text, show_count(MAX_TRACE_DEPENDENCIES).text);
    for (int i = 0; i < record.data_ids; i++)
        APPEND(reader->ids, message->data_dependencies[i]);
    for (int i = 0; i < record.control_ids; i++)
        APPEND(reader->ids, message->control_dependencies[i]);
    APPEND(reader->records, record);
    return true;
}

/* Each begins with its id. */
static int by_id(const void *a, const void *b)
{
    uint64_t first = *(const uint64_t *)a;
    uint64_t second = *(const uint64_t *)b;
    return (first > second) - (first < second);
}

static bool list_nodes(struct rank_reader *reader, struct rank_nodes *out)
{
    const struct node_context *context = reader->context;
    struct record *records = reader->records.items;
    size_t sorted = 1;
    while (sorted < reader->records.count && by_id(&records[sorted - 1], &records[sorted]) < 0)
        sorted++;
    if (sorted < reader->records.count)
        qsort(records, reader->records.count, sizeof *records, by_id);
    for (size_t i = 0; i < reader->records.count; i++) {
        struct trace_node *node = &records[i].node;
        node->order = (int)i;
        if (i > 0 && node->id == records[i - 1].node.id)
            return node_fail(node, context->path, context->err, "another node has that id");
        if (node->kind == NODE_COLLECTIVE && !node_join_group(context, node, records[i].group_name))
            return false;
        APPEND(out->nodes, *node);
    }
    return true;
}

/* -1 if there is none. Ids mostly count up by one. */
static int place_of(const struct rank_nodes *rank, uint64_t id)
{
    const struct trace_node *nodes = rank->nodes.items;
    uint64_t guess = id - nodes->id;
    const struct trace_node *found =
        guess < rank->nodes.count && nodes[guess].id == id
            ? &nodes[guess]
            : bsearch(&id, nodes, rank->nodes.count, sizeof *nodes, by_id);
    return found ? (int)(found - nodes) : -1;
}

static bool put_in_order(const struct rank_reader *reader, bool with_control,
                         struct rank_nodes *out, struct podsim_error *err)
{
    struct edge_list edges = {0};
    bool found = true;
    for (size_t i = 0; found && i < reader->records.count; i++) {
        const struct record *record = &reader->records.items[i];
        for (int j = 0; found && j < record->data_ids + with_control * record->control_ids; j++) {
            uint64_t id = reader->ids.items[record->first_id + j];
            APPEND(edges, (struct edge){(int)i, place_of(out, id)});
            found = edges.items[edges.count - 1].after >= 0 ||
                    node_fail(&record->node, reader->context->path, err,
                              "depends on node %" PRIu64 ", which the file lacks", id);
        }
    }
    dependencies_release(&out->dependencies);
    if (found)
        out->dependencies = dependencies_of(&edges, out->nodes.count);
    free(edges.items);
    return found && (dependencies_sort(&out->dependencies, out->nodes.count, &out->order) ||
                     fail_for_circle(out->nodes.items, &out->order, reader->context->path, err));
}

/* A converted PyTorch trace has its call tree as control dependencies, with absent nodes and
 * circles. Its data dependencies are complete. */
static bool find_order(const struct rank_reader *reader, struct rank_nodes *out)
{
    out->ignores_control = !put_in_order(reader, true, out, NULL);
    return !out->ignores_control || put_in_order(reader, false, out, reader->context->err);
}

bool rank_read(const struct node_context *context, struct trace_size *size, struct rank_nodes *out)
{
    *out = (struct rank_nodes){0};
    struct rank_reader reader = {.context = context, size};
    table_release(&context->groups->by_trace, NULL);
    bool read = read_records(context->path, add_record, &reader, &size->bytes, context->err) &&
                list_nodes(&reader, out) && find_order(&reader, out);
    free(reader.records.items);
    free(reader.ids.items);
    return read;
}

void rank_nodes_release(struct rank_nodes *rank)
{
    free(rank->nodes.items);
    dependencies_release(&rank->dependencies);
    free(rank->order.items);
}

#include "sim/program/chakra/chakra.h"

#include "sim/program/chakra/internal/matching.h"
#include "sim/program/chakra/internal/rank_files.h"
#include "sim/program/chakra/internal/step_write.h"
#include "support/sanitize.h"

#include <stdlib.h>

struct chakra {
    GStringChunk *names;
    struct process_groups groups;
    struct joint_trace trace;
};

static void add_up(const struct rank_nodes *rank, struct program_summary *summary)
{
    for (size_t i = 0; i < rank->nodes.count; i++) {
        const struct trace_node *node = &rank->nodes.items[i];
        summary->flop += node->flop;
        if (node->kind != NODE_SEND && node->kind != NODE_COLLECTIVE)
            continue;
        struct collective_total *total =
            node->kind == NODE_SEND ? &summary->sends : &summary->collectives[node->operation];
        total->count++;
        total->bytes += node->bytes;
    }
}

static bool communicates(const struct program_summary *summary)
{
    for (int operation = 0; operation < PODSIM_OPERATIONS; operation++)
        if (summary->collectives[operation].count > 0)
            return true;
    return false;
}

/* Generators save the groups beside the trace, as PREFIX.json. So might a user save a scenario, and
 * that has values other than lists. */
static bool load_groups(const struct program_source *source, struct chakra *chakra,
                        struct program_summary *summary, struct podsim_error *err)
{
    g_autofree char *prefix = trace_prefix(source->path);
    g_autofree char *beside = format_text("%s.json", prefix);
    const char *path = source->groups_path ? source->groups_path : beside;
    struct podsim_error why;
    if (process_groups_load(&chakra->groups, path, source->groups_path ? err : &why)) {
        APPEND(summary->files, duplicate_text(path));
        return true;
    }
    table_release(&chakra->groups.by_file, NULL);
    if (!source->groups_path && g_file_test(path, G_FILE_TEST_EXISTS))
        chakra->groups.file_problem = g_string_chunk_insert(chakra->names, why.message);
    return !source->groups_path;
}

static bool read_ranks(const struct program_source *source, struct chakra *chakra,
                       const struct text_list *paths, struct matching *matching,
                       struct program_summary *summary, struct podsim_error *err)
{
    struct trace_size size = {0};
    bool ignores_control = false;
    bool read = true;
    for (int number = 0; read && number < summary->ranks; number++) {
        const struct node_context context = {source, &chakra->groups,      chakra->names,
                                             number, paths->items[number], err};
        if (!context.path)
            continue;
        struct rank_nodes rank;
        read = rank_read(&context, &size, &rank) &&
               (source->counts_only || matching_add(matching, &rank, paths, err));
        if (read && number == 0)
            add_up(&rank, summary);
        ignores_control |= rank.ignores_control;
        rank_nodes_release(&rank);
        APPEND(summary->files, duplicate_text(context.path));
    }
    if (summary->ranks == 1 && communicates(summary))
        APPEND(summary->corrections,
               duplicate_text("It has only one rank, so its collectives take no time."));
    if (ignores_control)
        APPEND(summary->corrections,
               duplicate_text("Its control dependencies are left out, since some name absent nodes "
                              "or form a circle."));
    return read && (size.nodes > 0 || podsim_fail(err, PODSIM_INVALID, "%s: has no nodes",
                                                  sanitize_path(paths->items[0]).text));
}

/* Takes over the nodes. */
static bool join_ranks(struct matching *matching, const struct text_list *paths,
                       struct joint_trace *out, struct podsim_error *err)
{
    if (!matching_end(matching, paths, err))
        return false;
    out->nodes = matching->nodes.items;
    matching->nodes.items = NULL;
    out->dependencies = dependencies_of(&matching->edges, matching->nodes.count);
    return dependencies_sort(&out->dependencies, matching->nodes.count, &out->order) ||
           fail_for_circle(out->nodes, &out->order,
                           paths->items[out->nodes[out->order.items[0]].rank], err);
}

static bool read_trace(const struct program_source *source, struct program_summary *summary,
                       void **content, struct podsim_error *err)
{
    if (source->trips.count + source->costs.count > 0)
        return podsim_fail(err, PODSIM_INVALID,
                           "%s: `trips` and `costs` apply only to HLO, and this is a Chakra trace",
                           sanitize_path(source->path).text);
    struct chakra *chakra = *content = allocate(1, sizeof *chakra);
    chakra->names = g_string_chunk_new(1 << 16);
    struct text_list paths = {0};
    struct matching matching = {0};
    bool read = list_rank_files(source->path, source->counts_only, &paths, err);
    chakra->groups.ranks = summary->ranks = (int)paths.count;
    read = read && load_groups(source, chakra, summary, err) &&
           read_ranks(source, chakra, &paths, &matching, summary, err) &&
           (source->counts_only || join_ranks(&matching, &paths, &chakra->trace, err));
    matching_release(&matching);
    text_list_release(&paths);
    return read;
}

static struct graph graph_of(const void *content, const struct device_model *device)
{
    return step_of_trace(&((const struct chakra *)content)->trace, device);
}

static void destroy(void *content)
{
    struct chakra *chakra = content;
    g_string_chunk_free(chakra->names);
    process_groups_release(&chakra->groups);
    free(chakra->trace.nodes);
    dependencies_release(&chakra->trace.dependencies);
    free(chakra->trace.order.items);
    free(chakra);
}

const struct program_format chakra_format = {"chakra", has_rank_files, read_trace, graph_of,
                                             destroy};

#include "sim/program/chakra/internal/trace_graph.h"

#include "support/sanitize.h"

#include <glib.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { SHOWN_NODES = 4, SHOWN_LETTERS = 32 };

struct dependencies dependencies_of(const struct edge_list *edges, size_t nodes)
{
    struct dependencies out = {allocate(nodes + 1, sizeof *out.first),
                               allocate(edges->count, sizeof *out.after)};
    for (size_t i = 0; i < edges->count; i++)
        out.first[edges->items[i].node]++;
    for (size_t i = 1; i <= nodes; i++)
        out.first[i] += out.first[i - 1];
    for (size_t i = edges->count; i > 0; i--)
        out.after[--out.first[edges->items[i - 1].node]] = edges->items[i - 1].after;
    return out;
}

void dependencies_release(struct dependencies *dependencies)
{
    free(dependencies->first);
    free(dependencies->after);
    *dependencies = (struct dependencies){0};
}

static void list_circle(const struct int_list *path, int start, struct int_list *out)
{
    out->count = 0;
    for (size_t i = 0; i < path->count; i++)
        if (out->count > 0 || path->items[i] == start)
            APPEND(*out, path->items[i]);
}

/* Depth first, without recursion, since a chain may have millions of nodes. */
bool dependencies_sort(const struct dependencies *dependencies, size_t nodes, struct int_list *out)
{
    enum { NEW, OPEN, LISTED };
    g_autofree unsigned char *states = allocate(nodes, 1);
    g_autofree int *next = duplicate(dependencies->first, nodes, sizeof *next);
    struct int_list path = {0};
    int circle = -1;
    out->count = 0;
    for (int root = 0; circle < 0 && (size_t)root < nodes; root++) {
        if (states[root] == NEW)
            APPEND(path, root);
        while (circle < 0 && path.count > 0) {
            int node = path.items[path.count - 1];
            bool is_ready = next[node] == dependencies->first[node + 1];
            int after = is_ready ? node : dependencies->after[next[node]++];
            states[node] = is_ready ? LISTED : OPEN;
            if (is_ready)
                APPEND(*out, path.items[--path.count]);
            else if (states[after] == NEW)
                APPEND(path, after);
            else if (states[after] == OPEN)
                circle = after;
        }
    }
    if (circle >= 0)
        list_circle(&path, circle, out);
    free(path.items);
    return circle < 0;
}

char *show_node(const struct trace_node *node)
{
    if (!*node->name)
        return format_text("node %" PRIu64, node->id);
    struct sanitized_text name = sanitize(node->name);
    if (g_utf8_strlen(name.text, -1) > SHOWN_LETTERS)
        g_strlcpy(g_utf8_offset_to_pointer(name.text, SHOWN_LETTERS - 3), "...", 4);
    return format_text("node %" PRIu64 " (%s)", node->id, name.text);
}

bool fail_for_circle(const struct trace_node *nodes, const struct int_list *circle,
                     const char *path, struct podsim_error *err)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < circle->count && i < SHOWN_NODES; i++) {
        const struct trace_node *node = &nodes[circle->items[i]];
        g_autofree char *shown = show_node(node);
        g_string_append_printf(text, "rank %d's %s%s waits for ", node->rank, shown,
                               i > 0 ? ", which" : "");
    }
    if (circle->count > SHOWN_NODES)
        g_string_append_printf(text, "%zu more, and they for ", circle->count - SHOWN_NODES);
    return podsim_fail(err, PODSIM_INVALID, "%s: deadlock: %s%s", sanitize_path(path).text,
                       text->str, circle->count > 1 ? "the first" : "itself");
}

bool node_fail(const struct trace_node *node, const char *path, struct podsim_error *err,
               const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_autofree char *message = g_strdup_vprintf(format, values);
    va_end(values);
    g_autofree char *shown = show_node(node);
    return podsim_fail(err, PODSIM_INVALID, "%s: %s: %s", sanitize_path(path).text, shown, message);
}

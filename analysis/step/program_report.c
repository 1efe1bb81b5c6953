#include "analysis/step/program_report.h"

#include "analysis/results/number_text.h"
#include "support/columns.h"
#include "support/document.h"
#include "support/sanitize.h"

#include <glib.h>
#include <stdlib.h>

enum { PRINTED_OPERATIONS = 12 };

static json_t *total_document(struct collective_total total)
{
    return checked(json_pack("{s:o, s:o}", "count", json_finite(total.count), "bytes",
                             json_finite(total.bytes)));
}

static json_t *texts_document(const struct text_list *texts)
{
    json_t *list = checked(json_array());
    for (size_t i = 0; i < texts->count; i++) {
        g_autofree char *text = g_utf8_make_valid(texts->items[i], -1);
        json_array_append_new(list, json_string(text));
    }
    return list;
}

json_t *program_document(const struct imported_program *program)
{
    const struct program_summary *summary = &program->summary;
    json_t *collectives = checked(json_object());
    for (int operation = 0; operation < PODSIM_OPERATIONS; operation++)
        if (summary->collectives[operation].count > 0)
            put(collectives, podsim_operation_name(operation),
                total_document(summary->collectives[operation]));
    return checked(json_pack("{s:s, s:s, s:i, s:o, s:o, s:o, s:o, s:o}", "kind", "program",
                             "format", program->format->name, "ranks", summary->ranks, "flop",
                             json_finite(summary->flop), "collectives", collectives, "sends",
                             total_document(summary->sends), "unknown_kernels",
                             texts_document(&summary->unknown_kernels), "corrections",
                             texts_document(&summary->corrections)));
}

static void add_total(struct columns *table, const char *name, struct collective_total total)
{
    if (total.count > 0)
        ROW(table, STYLE_PLAIN, name, show_count(total.count).text, "in all",
            show_quantity(total.bytes, QUANTITY_SIZE).text);
}

void print_program(const struct imported_program *program, FILE *stream)
{
    const struct program_summary *summary = &program->summary;
    fprintf(stream, "  A program of %s, in the %s format. In one step, rank 0 does %s.\n",
            show_counted(summary->ranks, "rank").text, program->format->name,
            show_quantity(summary->flop, QUANTITY_WORK).text);
    struct columns table = {.alignment = "lrlr", .indent = 4};
    for (int operation = 0; operation < PODSIM_OPERATIONS; operation++)
        add_total(&table, podsim_operation_name(operation), summary->collectives[operation]);
    add_total(&table, "send", summary->sends);
    columns_print(&table, stream);
    for (size_t i = 0; i < summary->corrections.count; i++)
        fprintf(stream, "  %s\n", summary->corrections.items[i]);
    for (size_t i = 0; i < summary->unknown_kernels.count; i++)
        fprintf(stream, "  The cost of the kernel %s is unknown.\n",
                sanitize(summary->unknown_kernels.items[i]).text);
}

static int by_place(const void *a, const void *b)
{
    return ((const struct path_entry *)a)->place - ((const struct path_entry *)b)->place;
}

/* The caller frees them. */
static struct path_entry *longest_in_order(const struct critical_path *path, size_t count)
{
    struct path_entry *entries = duplicate(path->longest.items, count, sizeof *entries);
    qsort(entries, count, sizeof *entries, by_place);
    return entries;
}

json_t *critical_path_document(const struct critical_path *path)
{
    g_autofree struct path_entry *entries = longest_in_order(path, path->longest.count);
    json_t *list = checked(json_array());
    for (const struct path_entry *it = entries; it < entries + path->longest.count; it++) {
        g_autofree char *name = g_utf8_make_valid(it->op->name ? it->op->name : "", -1);
        json_t *entry =
            checked(json_pack("{s:s, s:s, s:o, s:o}", "name", name, "part", op_part_name(it->op),
                              "runs", json_finite(it->runs), "time_s", json_finite(it->time_s)));
        if (it->op->rank > 0)
            put(entry, "rank", json_integer(it->op->rank - 1));
        json_array_append_new(list, entry);
    }
    return list;
}

void print_critical_path(const struct critical_path *path, double step_s, FILE *stream)
{
    size_t count = MIN(path->longest.count, PRINTED_OPERATIONS);
    if (count == 0)
        return;
    print_styled(stream, STYLE_BOLD, "\nThe critical path has %s",
                 show_counted(path->operations, "operation").text);
    fputs((size_t)path->operations > count ? "; the longest, in order:\n" : "\n", stream);
    g_autofree struct path_entry *entries = longest_in_order(path, count);
    struct columns table = {.alignment = "rrrlll", .indent = 2};
    ROW(&table, STYLE_DIM, "time", "share", "runs");
    for (const struct path_entry *it = entries; it < entries + count; it++)
        ROW(&table, STYLE_PLAIN, show_time(it->time_s).text, show_part(it->time_s / step_s).text,
            show_count(it->runs).text, op_part_name(it->op),
            it->op->rank > 0 ? show_format("rank %d", it->op->rank - 1).text : "",
            sanitize(it->op->name ? it->op->name : "").text);
    columns_print(&table, stream);
}

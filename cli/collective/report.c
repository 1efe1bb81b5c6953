#include "analysis/study/inputs.h"
#include "cli/collective/inquiry.h"
#include "support/columns.h"
#include "support/document.h"

static double algorithm_bandwidth(const struct result *result)
{
    return (double)result->bytes / result->timing.time_s;
}

/* As in nccl-tests: scaled by what a rank must send, to compare with the speed of its links. */
static double bus_bandwidth(enum podsim_operation operation, const struct result *result)
{
    double ranks = result->timing.ranks;
    double factor = (ranks - 1) / ranks;
    if (operation == PODSIM_ALL_REDUCE)
        factor *= 2;
    if (operation == PODSIM_BROADCAST || operation == PODSIM_REDUCE || operation == PODSIM_PERMUTE)
        factor = 1;
    return factor * algorithm_bandwidth(result);
}

static json_t *result_json(const struct inquiry *inquiry, const struct result *result)
{
    enum podsim_operation operation = inquiry->collective.operation;
    const struct collective_timing *timing = &result->timing;
    json_t *json = checked(json_object());
    put(json, "op", json_string(podsim_operation_name(operation)));
    put(json, "algorithm", json_string(timing->algorithm->name));
    put(json, "ranks", json_integer(timing->ranks));
    put(json, "bytes", json_integer((json_int_t)result->bytes));
    put(json, "rounded_bytes", json_integer((json_int_t)result->rounded_bytes));
    put(json, "time_s", json_figure(timing->time_s));
    put(json, "bound_s", json_figure(timing->bound_s));
    put(json, "algbw_bytes_per_s", json_figure(algorithm_bandwidth(result)));
    put(json, "busbw_bytes_per_s", json_figure(bus_bandwidth(operation, result)));
    if (inquiry->options.verify) {
        put(json, "verified", json_boolean(timing->verification.verified));
        put(json, "digest", json_string(show_hash(timing->verification.digest).text));
    }
    if (inquiry->options.explain)
        put(json, "explain", explanation_json(inquiry, result));
    return json;
}

json_t *inquiry_json(const struct inquiry *inquiry)
{
    json_t *results = checked(json_array());
    for (size_t i = 0; i < inquiry->results.count; i++)
        json_array_append_new(results, result_json(inquiry, &inquiry->results.items[i]));
    json_t *skipped = checked(json_object());
    for (size_t i = 0; i < inquiry->omissions.count; i++) {
        const struct omission *omission = &inquiry->omissions.items[i];
        put(skipped, omission->algorithm->name, json_string(omission->reason.message));
    }
    json_t *json = slice_json(&inquiry->slice);
    put(json, "backend", json_string(backend_names[inquiry->backend]));
    put(json, "results", results);
    put(json, "skipped", skipped);
    return json;
}

static void print_title(const struct inquiry *inquiry, FILE *stream)
{
    print_styled(stream, STYLE_BOLD, "%s", podsim_operation_name(inquiry->collective.operation));
    fputs(" on ", stream);
    slice_print_title(&inquiry->slice, stream);
    int ranks = inquiry->results.items[0].timing.ranks;
    if (ranks < inquiry->slice.view.spec.chips)
        fprintf(stream, ", in teams of %s", show_count(ranks).text);
    fputs("\n\n", stream);
}

static bool is_fastest(const struct inquiry *inquiry, const struct result *result)
{
    for (size_t i = 0; i < inquiry->results.count; i++) {
        const struct result *rival = &inquiry->results.items[i];
        if (rival->bytes == result->bytes &&
            rival->timing.time_s < result->timing.time_s * (1 - 1e-9))
            return false;
    }
    return true;
}

static void add_row(const struct inquiry *inquiry, const struct result *result,
                    struct columns *table)
{
    const struct collective_timing *timing = &result->timing;
    bool wins = inquiry->every_algorithm && is_fastest(inquiry, result);
    ROW(table, wins ? STYLE_BOLD : STYLE_PLAIN,
        show_quantity((double)result->bytes, QUANTITY_SIZE).text, timing->algorithm->name,
        show_time(timing->time_s).text, show_time(timing->bound_s).text,
        show_quantity(algorithm_bandwidth(result), QUANTITY_RATE).text,
        show_quantity(bus_bandwidth(inquiry->collective.operation, result), QUANTITY_RATE).text);
    if (inquiry->options.verify)
        columns_append(table, "%s %s", timing->verification.verified ? "right" : "WRONG",
                       show_hash(timing->verification.digest).text);
    if (wins)
        columns_append(table, "fastest");
}

static void print_table(const struct inquiry *inquiry, FILE *stream)
{
    struct columns table = {.alignment = "rlrrrr", .indent = 2};
    ROW(&table, STYLE_DIM, "size", "algorithm", "time", "bound", "algbw", "busbw",
        inquiry->options.verify ? "data" : "");
    const struct result *results = inquiry->results.items;
    for (size_t i = 0; i < inquiry->results.count; i++) {
        if (inquiry->every_algorithm && i > 0 && results[i].bytes != results[i - 1].bytes)
            ROW(&table, STYLE_PLAIN, "");
        add_row(inquiry, &results[i], &table);
    }
    columns_print(&table, stream);
}

static void print_notes(const struct inquiry *inquiry, FILE *stream)
{
    const struct result *first = inquiry->results.items;
    bool is_rounded = (double)first->rounded_bytes > 1.01 * (double)first->bytes;
    if (is_rounded || inquiry->backend != BACKEND_SIM || inquiry->omissions.count > 0)
        fputc('\n', stream);
    if (is_rounded)
        print_styled(stream, STYLE_DIM, "%s is rounded up to %s, to make whole elements.\n",
                     show_quantity((double)first->bytes, QUANTITY_SIZE).text,
                     show_quantity((double)first->rounded_bytes, QUANTITY_SIZE).text);
    if (inquiry->backend != BACKEND_SIM)
        print_styled(stream, STYLE_DIM, "Times are this machine's own, over %s.\n",
                     inquiry->backend == BACKEND_TCP ? "loopback TCP" : "threads");
    for (size_t i = 0; i < inquiry->omissions.count; i++)
        print_styled(stream, STYLE_DIM, "Skipped: %s.\n",
                     inquiry->omissions.items[i].reason.message);
}

void inquiry_print(const struct inquiry *inquiry, FILE *stream)
{
    print_title(inquiry, stream);
    print_table(inquiry, stream);
    print_notes(inquiry, stream);
    for (size_t i = 0; inquiry->options.explain && i < inquiry->results.count; i++)
        explanation_print(inquiry, &inquiry->results.items[i], stream);
}

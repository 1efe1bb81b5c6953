/* --explain: the formula with its numbers, beside what the simulation found. */
#include "cli/collective/query.h"
#include "support/columns.h"
#include "support/document.h"

/* A team of one launches nothing. */
static double launch_s(const struct collective_query *query, const struct collective_timing *timing)
{
    return timing->ranks > 1 ? query->slice.view.launch_overhead_s : 0;
}

static double busiest_s(const struct collective_timing *timing)
{
    return timing->busiest.bytes / timing->busiest.bytes_per_s;
}

static json_t *busiest_json(const struct collective_query *query,
                            const struct collective_timing *timing)
{
    int channel = timing->busiest.channel;
    if (channel < 0)
        return json_null();
    json_t *json = checked(json_object());
    put(json, "link", json_string(show_link(podsim_channel_link(channel)).text));
    put(json, "direction", json_string(show_channel(query->slice.topology, channel).text));
    put(json, "bytes", json_finite(timing->busiest.bytes));
    put(json, "bytes_per_s", json_finite(timing->busiest.bytes_per_s));
    put(json, "busy_s", json_finite(busiest_s(timing)));
    return json;
}

json_t *explanation_json(const struct collective_query *query, const struct result *result)
{
    const struct collective_timing *timing = &result->timing;
    const struct podsim_estimate *estimate = &timing->estimate;
    json_t *json = checked(json_object());
    put(json, "launch_s", json_finite(launch_s(query, timing)));
    put(json, "hops", json_finite(estimate->hops));
    put(json, "latency_s", json_finite(estimate->latency_s));
    put(json, "link_bytes", json_finite(estimate->link_bytes));
    put(json, "transfer_s", json_finite(estimate->transfer_s));
    put(json, "memory_bytes", json_finite(estimate->memory_bytes));
    put(json, "memory_s", json_finite(estimate->memory_s));
    put(json, "formula_s", json_finite(launch_s(query, timing) + estimate->time_s));
    put(json, "busiest_link", busiest_json(query, timing));
    put(json, "ranks_played", json_integer(timing->ranks_played));
    put(json, "messages_played", json_integer((json_int_t)timing->messages_played));
    return json;
}

static void add_transfer(struct columns *table, const char *name, double bytes, double seconds)
{
    ROW(table, STYLE_PLAIN, name, show_time(seconds).text);
    if (seconds > 0)
        columns_append(table, "%s / %s", show_quantity(bytes, QUANTITY_SIZE).text,
                       show_quantity(bytes / seconds, QUANTITY_RATE).text);
}

static void add_formula(struct columns *table, double launch, const struct podsim_estimate *terms)
{
    ROW(table, STYLE_PLAIN, "  launch", show_time(launch).text);
    ROW(table, STYLE_PLAIN, "+ latency", show_time(terms->latency_s).text);
    if (terms->hops > 0)
        columns_append(table, "%s hop%s × %s", show_count(terms->hops).text,
                       terms->hops == 1 ? "" : "s", show_time(terms->latency_s / terms->hops).text);
    add_transfer(table, "+ transfer", terms->link_bytes, terms->transfer_s);
    add_transfer(table, "+ memory", terms->memory_bytes, terms->memory_s);
    ROW(table, STYLE_PLAIN, "= formula", show_time(launch + terms->time_s).text,
        "along the slowest chain of messages");
}

void explanation_print(const struct collective_query *query, const struct result *result,
                       FILE *stream)
{
    const struct collective_timing *timing = &result->timing;
    print_styled(stream, STYLE_BOLD, "\n%s by %s",
                 show_quantity((double)result->bytes, QUANTITY_SIZE).text, timing->algorithm->name);
    fprintf(stream, ": %s\n", timing->algorithm->summary);

    struct columns table = {.alignment = "lr", .indent = 2};
    add_formula(&table, launch_s(query, timing), &timing->estimate);
    ROW(&table, STYLE_BOLD, timing->method == METHOD_SIMGRID ? "  simulated" : "  by link loads",
        show_time(timing->time_s).text);
    columns_append(
        &table, "playing %s of %s ranks, and %s messages", show_count(timing->ranks_played).text,
        show_count(query->slice.view.spec.chips).text, show_count(timing->messages_played).text);
    ROW(&table, STYLE_PLAIN, "  bound", show_time(timing->bound_s).text,
        "which no algorithm can beat");
    int channel = timing->busiest.channel;
    if (channel >= 0) {
        ROW(&table, STYLE_PLAIN, "  busiest link", show_time(busiest_s(timing)).text);
        columns_append(&table, "%s / %s on %s (%s)",
                       show_quantity(timing->busiest.bytes, QUANTITY_SIZE).text,
                       show_quantity(timing->busiest.bytes_per_s, QUANTITY_RATE).text,
                       show_link(podsim_channel_link(channel)).text,
                       show_channel(query->slice.topology, channel).text);
    }
    columns_print(&table, stream);
}

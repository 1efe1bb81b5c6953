#include "analysis/report/perfetto/collective_trace.h"

#include "analysis/report/perfetto/tracks.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>

struct tracer {
    FILE *stream;
    int rows; /* are numbered through the whole trace, as viewers expect */
};

/* Whole nanoseconds, in microseconds. */
static double time_of(double time_s)
{
    return round(time_s * 1e9) / 1e3;
}

static void put_on_row(struct tracer *tracer, struct lanes *lanes, int chip, long order,
                       struct slice_event *event)
{
    int row = lanes_take(lanes, event->from_us, event->to_us, tracer->rows + 1);
    event->track = (struct track){chip + 1, row};
    if (row > tracer->rows) {
        tracer->rows = row;
        perfetto_name_row(event->track, show_format("%s %zu", event->category, lanes->count).text,
                          order + (long)lanes->count, tracer->stream);
    }
    perfetto_slice(event, tracer->stream);
}

static void write_message(struct tracer *tracer, const struct recording *recording,
                          const struct message *message, struct lanes *lanes)
{
    struct short_text name = show_format("to chip %d", message->to);
    g_autofree char *args = format_text(
        "\"step\":%d,\"from\":%d,\"to\":%d,\"bytes\":%.0f,\"links\":%d,\"latency_s\":%s",
        message->step + 1, message->from, message->to, message->bytes,
        recording->program.routes.items[message->route].links_a_path,
        show_exact(recording->program.routes.items[message->route].latency_s).text);
    put_on_row(tracer, &lanes[message->from], message->from, 0,
               &(struct slice_event){.category = "message",
                                     .name = name.text,
                                     .from_us = time_of(message->start_s),
                                     .to_us = time_of(message->landed_s),
                                     .args = args});
}

static int by_taking(const void *a, const void *b)
{
    const struct message *first = *(const struct message *const *)a;
    const struct message *second = *(const struct message *const *)b;
    if (first->taken_s != second->taken_s)
        return first->taken_s < second->taken_s ? -1 : 1;
    return (first > second) - (first < second);
}

/* What receivers spend on their memory, on a device where that is not free. */
static void write_reductions(struct tracer *tracer, const struct recording *recording,
                             struct lanes *lanes)
{
    LIST(const struct message *) slow = {0};
    for (size_t i = 0; i < recording->messages.count; i++) {
        const struct message *message = &recording->messages.items[i];
        if (time_of(message->used_s) > time_of(message->taken_s))
            APPEND(slow, message);
    }
    if (slow.count > 0)
        qsort(slow.items, slow.count, sizeof(struct message *), by_taking);
    for (size_t i = 0; i < slow.count; i++) {
        const struct message *message = slow.items[i];
        struct short_text name =
            show_format("%s from chip %d", message->is_reduced ? "reduce" : "store", message->from);
        put_on_row(tracer, &lanes[message->to], message->to, MAX_RECORDED_MESSAGES,
                   &(struct slice_event){.category = "memory",
                                         .name = name.text,
                                         .from_us = time_of(message->taken_s),
                                         .to_us = time_of(message->used_s)});
    }
    free(slow.items);
}

void write_collective_trace(const struct recording *recording, int chips, json_t *about,
                            FILE *stream)
{
    struct tracer tracer = {stream, 0};
    g_autofree struct lanes *lanes = allocate(2 * (size_t)chips, sizeof *lanes);
    perfetto_begin("chip 0", stream);
    for (int chip = 1; chip < chips; chip++)
        perfetto_name_group(chip + 1, show_format("chip %d", chip).text, stream);
    for (size_t i = 0; i < recording->messages.count; i++)
        write_message(&tracer, recording, &recording->messages.items[i], lanes);
    write_reductions(&tracer, recording, lanes + chips);
    perfetto_end(about, "ns", stream);
    for (int i = 0; i < 2 * chips; i++)
        free(lanes[i].items);
}

/* Reads HLO text, and adds up its graph. What it allocates lasts until the next reading. */
#ifndef TESTS_PROGRAM_HLO_RIG_H
#define TESTS_PROGRAM_HLO_RIG_H

#include "scratch_file.h"
#include "sim/program/hlo/hlo_format.h"
#include "suite.h"

#include <stdlib.h>

#define SUM "sum { a = f32[] parameter(0) b = f32[] parameter(1) ROOT c = f32[] add(a, b) }\n"

/* `ideal`, with an HBM of one byte a second, so that a time in seconds counts bytes. */
enum rig_device { RIG_IDEAL, RIG_COUNTING_BYTES };

struct reading {
    bool ok;
    struct podsim_error err;
    struct program_summary summary;
    void *content;
    struct graph graph;
    /* Of the graph, with calls multiplied out. */
    double compute_s;
    struct collective_total collectives[PODSIM_OPERATIONS];
    const struct rank_groups *groups; /* of its first collective */
};

static inline void add_up_body(struct reading *reading, int body, double runs)
{
    for (size_t i = 0; i < reading->graph.ops.count; i++) {
        const struct op *op = &reading->graph.ops.items[i];
        if (op->loop != body)
            continue;
        reading->compute_s += runs * op->time_s;
        if (op->kind == OP_CALL)
            add_up_body(reading, op->routine, runs * op->repeat);
        if (op->kind == OP_COLLECTIVE) {
            reading->collectives[op->collective.operation].count += runs;
            reading->collectives[op->collective.operation].bytes +=
                runs * (double)op->collective.bytes;
            reading->groups = reading->groups ? reading->groups : op->collective.groups;
        }
    }
}

static inline const struct reading *read_source(struct program_source source, enum rig_device kind)
{
    static struct reading reading;
    graph_release(&reading.graph);
    program_summary_release(&reading.summary);
    hlo_format.destroy(reading.content);
    reading = (struct reading){0};
    reading.ok = hlo_format.read(&source, &reading.summary, &reading.content, &reading.err);
    if (!reading.ok)
        return &reading;
    struct device_model *device = device_model_open("ideal", &reading.err);
    ck_assert(device);
    device->hbm_bandwidth = kind == RIG_COUNTING_BYTES;
    reading.graph = hlo_format.graph(reading.content, device);
    device_model_destroy(device);
    add_up_body(&reading, TOP_LEVEL, 1);
    return &reading;
}

static inline const struct reading *try_text(const char *text, enum rig_device kind)
{
    struct short_text path = scratch_file(text);
    const struct reading *reading = read_source((struct program_source){.path = path.text}, kind);
    close((int)strtol(strrchr(path.text, '/') + 1, NULL, 10));
    return reading;
}

static inline const struct reading *read_text(const char *text)
{
    const struct reading *reading = try_text(text, RIG_IDEAL);
    ck_assert_msg(reading->ok, "%s", reading->err.message);
    return reading;
}

/* Reads and frees text that format_text made. */
static inline const struct reading *read_made(char *text)
{
    const struct reading *reading = read_text(text);
    free(text);
    return reading;
}

static inline const char *refusal_of(const char *text)
{
    const struct reading *reading = try_text(text, RIG_IDEAL);
    ck_assert_msg(!reading->ok, "accepted: %.200s", text);
    return reading->err.message;
}

static inline void assert_refused(char *made, const char *part)
{
    const char *message = refusal_of(made);
    assert_contains(message, part);
    free(made);
}

static inline double hbm_bytes_of(const char *text)
{
    const struct reading *reading = try_text(text, RIG_COUNTING_BYTES);
    ck_assert_msg(reading->ok, "%s", reading->err.message);
    return reading->compute_s;
}

#endif

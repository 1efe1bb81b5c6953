#include "sim/workload/steps/phases.h"

#include "support/limits.h"

#include <stdlib.h>
#include <string.h>

/* One phase becomes one loop. */
struct reader {
    const struct podsim_shape *shape;
    struct graph *graph;
    int loop; /* -1 if the phase is left out, and only checked */
    int collectives;
};

static bool read_compute(struct field field, struct op *op)
{
    bool is_work = json_is_string(field.json) && strcasestr(json_string_value(field.json), "flop");
    return is_work ? field_quantity(field, QUANTITY_WORK, &op->flop)
                   : read_time(field, &op->time_s);
}

static bool read_collective(const struct reader *reader, const struct field *object, struct op *op)
{
    return collective_read(object, reader->shape, &op->collective) &&
           (reader->collectives < MAX_STREAMS ||
            field_fail(*object, "at most %d collectives can overlap", MAX_STREAMS));
}

/* Checks the keys of a phase, and reads how often it repeats. */
static bool open_phase(const struct field *object, double *repeat)
{
    static const char *const all_keys[] = {"compute", "overlap", COLLECTIVE_KEYS, "repeat", NULL};
    static const char *const compute_keys[] = {"compute", "repeat", NULL};
    static const char *const overlap_keys[] = {"overlap", "repeat", NULL};
    if (!field_require(*object) || !field_object(*object, all_keys))
        return false;
    bool computes = field_key(object, "compute").json;
    bool overlaps = field_key(object, "overlap").json;
    if (computes + overlaps + (field_key(object, "collective").json != NULL) != 1)
        return field_fail(*object, "a phase has exactly one of compute, collective and overlap");
    if ((computes || overlaps) && !field_object(*object, computes ? compute_keys : overlap_keys))
        return false;
    long long times = 1;
    bool read = field_integer(field_key(object, "repeat"), 0, MAX_REPEATS, &times);
    *repeat = (double)times;
    return read;
}

/* Adds computing or a collective to what the phase does at once. */
static bool read_op(struct reader *reader, const struct field *object, double repeat)
{
    if (field_key(object, "overlap").json)
        return field_fail(*object, "an overlap cannot hold another; list its phases in this one");
    struct field compute = field_key(object, "compute");
    struct op op = {compute.json ? OP_COMPUTE : OP_COLLECTIVE, .repeat = repeat};
    bool read = compute.json ? read_compute(compute, &op) : read_collective(reader, object, &op);
    reader->collectives += !compute.json && repeat > 0;
    if (read && repeat > 0 && reader->loop >= 0)
        graph_add(reader->graph, op, reader->loop, NULL, 0);
    else
        free((void *)op.collective.weights);
    return read;
}

static bool read_phase(struct reader reader, const struct field *object)
{
    double repeat = 1;
    if (!open_phase(object, &repeat))
        return false;
    reader.loop = repeat > 0 ? graph_add_loop(reader.graph, repeat, NULL) : -1;
    struct field overlap = field_key(object, "overlap");
    if (!overlap.json)
        return read_op(&reader, object, 1);

    bool read = field_array(overlap, MAX_PHASES);
    for (size_t i = 0; read && i < json_array_size(overlap.json); i++) {
        struct field part = field_item(&overlap, i);
        read = open_phase(&part, &repeat) && read_op(&reader, &part, repeat);
    }
    return read;
}

bool phases_read(struct field list, const struct podsim_shape *shape, struct graph *out)
{
    *out = (struct graph){0};
    bool read = field_array(list, MAX_PHASES);
    for (size_t i = 0; read && i < json_array_size(list.json); i++) {
        struct field item = field_item(&list, i);
        read = read_phase((struct reader){shape, .graph = out}, &item);
    }
    return read;
}

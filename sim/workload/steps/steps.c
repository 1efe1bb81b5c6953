#include "sim/graph/step.h"

#include "support/limits.h"
#include "support/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct reader {
    const struct podsim_shape *shape;
    struct table *known;
};

static bool read_compute(struct field field, double times, struct phase *phase)
{
    bool is_work = json_is_string(field.json) && strcasestr(json_string_value(field.json), "flop");
    double amount = 0;
    if (!(is_work ? field_quantity(field, QUANTITY_WORK, &amount) : read_time(field, &amount)))
        return false;
    double *longest = is_work ? &phase->compute_flop : &phase->compute_s;
    *longest = fmax(*longest, times * amount);
    return true;
}

static void destroy_collective(void *pointer)
{
    struct collective *collective = pointer;
    free((void *)collective->weights);
    free(collective);
}

const struct collective *collective_share(struct table *known, const struct collective *collective)
{
    void **place = table_place(known, collective, sizeof *collective);
    if (!*place)
        *place = duplicate(collective, 1, sizeof *collective);
    return *place;
}

static bool read_stream(const struct reader *reader, const struct field *object, double times,
                        struct phase *phase)
{
    struct collective collective;
    if (!collective_read(object, reader->shape, &collective)) {
        free((void *)collective.weights);
        return false;
    }
    const struct collective *shared = collective_share(reader->known, &collective);
    if (phase->stream_count == MAX_STREAMS)
        return field_fail(*object, "at most %d collectives can overlap", MAX_STREAMS);
    phase->streams =
        checked(realloc(phase->streams, (phase->stream_count + 1) * sizeof(struct comm_stream)));
    phase->streams[phase->stream_count++] = (struct comm_stream){shared, .repeat = times};
    return true;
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
static bool read_part(const struct reader *reader, const struct field *object, double times,
                      struct phase *phase)
{
    if (field_key(object, "overlap").json)
        return field_fail(*object, "an overlap cannot hold another; list its phases in this one");
    struct field compute = field_key(object, "compute");
    return compute.json ? read_compute(compute, times, phase)
                        : read_stream(reader, object, times, phase);
}

static bool read_phase(const struct reader *reader, const struct field *object, struct phase *phase)
{
    if (!open_phase(object, &phase->repeat))
        return false;
    struct field overlap = field_key(object, "overlap");
    if (!overlap.json)
        return read_part(reader, object, 1, phase);
    if (!field_array(overlap, MAX_PHASES))
        return false;
    for (size_t i = 0; i < json_array_size(overlap.json); i++) {
        struct field part = field_item(&overlap, i);
        double times = 1;
        int before = phase->stream_count;
        if (!open_phase(&part, &times) || !read_part(reader, &part, times, phase))
            return false;
        if (times == 0)
            phase->stream_count = before;
    }
    return true;
}

bool step_read(struct field field, const struct podsim_shape *shape, struct table *known,
               struct step *out)
{
    if (!field_array(field, MAX_PHASES))
        return false;
    size_t count = json_array_size(field.json);
    out->phases = allocate(count, sizeof *out->phases);
    const struct reader reader = {shape, known};
    for (size_t i = 0; i < count; i++) {
        struct field item = field_item(&field, i);
        struct phase *phase = &out->phases[out->count++];
        if (!read_phase(&reader, &item, phase))
            return false;
        if (phase->repeat == 0) {
            free(phase->streams);
            *phase = (struct phase){0};
            out->count--;
        }
    }
    return true;
}

void step_release(struct step *step)
{
    for (int i = 0; i < step->count; i++)
        free(step->phases[i].streams);
    free(step->phases);
    *step = (struct step){0};
}

void known_collectives_release(struct table *known)
{
    table_release(known, destroy_collective);
}

bool step_communicates(const struct step *step)
{
    for (int i = 0; i < step->count; i++)
        if (step->phases[i].stream_count > 0)
            return true;
    return false;
}

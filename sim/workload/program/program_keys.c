#include "sim/workload/program/program_keys.h"

#include "support/limits.h"

#include <stdlib.h>

// clang-format off
const struct key_table program_keys = {.name = "program", .is_merged = true, KEY_ROWS(
    {"file", "An XLA HLO module in text, or the PREFIX of Chakra's files PREFIX.RANK.et.", KEY_TEXT,
     .places = IN_SCENARIO},
    {"groups", "Chakra's JSON file of process groups. Default: PREFIX.json, or those in the trace.",
     KEY_TEXT, KEY_AT(struct program_source, groups_path)},
    {"mesh", "The sizes of the program's device mesh, as in [64, 4], which are laid on the slice's "
             "axes; or the rank of each partition. Default: partition i is rank i.",
     KEY_OWN, .places = IN_SCENARIO,
     .schema = SCHEMA({"type": ["array", "string", "null"], "minItems": 1,
                       "items": {"type": "integer", "minimum": 0}})},
    {"algorithm", "For those of its collectives that this algorithm can do. Default: auto.",
     KEY_CHOICE, .choice_at = collective_algorithm_at, .also = SCHEMA(["@own_algorithm"]),
     .places = IN_SCENARIO},
    {"trips", "By name, how many turns each HLO loop takes whose length the module does not fix.",
     KEY_OWN, .schema = SCHEMA({"type": ["object", "null"],
                                "additionalProperties": {"type": ["number", "string"]}})},
    {"costs", "By name, the FLOP or the time of one run of each custom HLO kernel.", KEY_OWN,
     .schema = SCHEMA({"type": ["object", "null"], "additionalProperties": {"type": "string"}})})};
// clang-format on

static bool read_trips(struct field value, struct program_source *out)
{
    long long trips = 0;
    if (!field_integer(value, 0, MAX_REPEATS, &trips))
        return false;
    APPEND(out->trips, (struct loop_trips){value.key, (double)trips});
    return true;
}

static bool read_cost(struct field value, struct program_source *out)
{
    struct kernel_cost cost = {.name = value.key};
    if (!read_time(value, &cost.time_s)) {
        cost.time_s = 0;
        if (!field_quantity(value, QUANTITY_WORK, &cost.flop))
            return field_mistyped(value, "a time or work, such as \"2ms\" or \"40GFLOP\"");
    }
    APPEND(out->costs, cost);
    return true;
}

static bool read_by_name(struct field object, const char *example,
                         bool (*read)(struct field, struct program_source *),
                         struct program_source *out)
{
    if (object.json && !json_is_object(object.json))
        return field_mistyped(object, example);
    const char *name;
    json_t *value;
    json_object_foreach(object.json, name, value)
    {
        if (!json_is_null(value) &&
            !read((struct field){value, &object, name, .err = object.err}, out))
            return false;
    }
    return true;
}

bool program_source_read(const struct field *object, struct program_source *out)
{
    return keys_store(object, &program_keys, ANY_PLACE, out) &&
           read_by_name(field_key(object, "trips"), "an object such as {\"while.1\": 10}",
                        read_trips, out) &&
           read_by_name(field_key(object, "costs"), "an object such as {\"attention\": \"2ms\"}",
                        read_cost, out);
}

void program_source_release(struct program_source *source)
{
    free(source->trips.items);
    free(source->costs.items);
}

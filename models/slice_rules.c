#include "models/slice_rules.h"

#include "support/names.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

static bool read_shape_item(struct field item, struct slice_shapes *shapes)
{
    if (field_is(item, "whole_cubes")) {
        shapes->whole_cubes = true;
        return true;
    }
    return field_require(item) && field_shape(item, &shapes->listed[shapes->count++]);
}

static bool read_shapes(struct field field, void *rules)
{
    struct slice_shapes *out = &(*(struct slice_rules **)rules)->shapes;
    *out = (struct slice_shapes){.any = field_is(field, "any")};
    if (out->any)
        return true;
    if (!json_is_array(field.json))
        return field_mistyped(field, "\"any\" or a list such as [\"2x2x1\", \"whole_cubes\"]");
    if (!field_array(field, MAX_LISTED_SHAPES))
        return false;
    for (size_t i = 0; i < json_array_size(field.json); i++)
        if (!read_shape_item(field_item(&field, i), out))
            return false;
    return true;
}

// clang-format off
const struct key_spec slice_shapes_key = {"legal_slices", .type = KEY_LIST, .read = read_shapes,
    .max = MAX_LISTED_SHAPES, .also = SCHEMA([{"const": "any"}, "@other_spelling"]),
    .schema = SCHEMA({"items": {"anyOf": [{"allOf": ["@shape", "@given"]}, {"const": "whole_cubes"},
                                          "@other_spelling"]}})};
// clang-format on

struct short_text slice_shapes_show(const struct slice_shapes *shapes)
{
    if (shapes->any)
        return show_format("any shape");
    if (shapes->count == 0)
        return show_format("%s", shapes->whole_cubes ? "whole cubes" : "the full pod");

    struct short_text listed = show_shape(&shapes->listed[0]);
    if (shapes->count > 1)
        listed = show_format("%s to %s", listed.text,
                             show_shape(&shapes->listed[shapes->count - 1]).text);
    return show_format("%s%s", listed.text, shapes->whole_cubes ? ", whole cubes" : "");
}

/* Starting with a letter is what tells a name from a shape. */
static bool is_prefix(const char *text)
{
    for (const char *next = text; *next; next++)
        if (!isalnum((unsigned char)*next) && *next != '-' && *next != '_')
            return false;
    return isalpha((unsigned char)*text) && strlen(text) < PREFIX_SIZE;
}

static bool read_prefixes(struct field list, struct slice_names *names)
{
    if (!field_array(list, MAX_PREFIXES))
        return false;
    for (size_t i = 0; i < json_array_size(list.json); i++) {
        struct field item = field_item(&list, i);
        const char *prefix = "";
        if (!field_text(item, &prefix))
            return false;
        if (!is_prefix(prefix))
            return field_fail(item, "must be a letter and up to %d more letters or digits",
                              PREFIX_SIZE - 2);
        snprintf(names->prefixes[names->count++], PREFIX_SIZE, "%s", prefix);
    }
    return true;
}

// clang-format off
#define AT(member) KEY_AT(struct slice_names, member)

static const struct key_table name_keys = {"slice_names", KEY_ROWS(
    {"prefixes", "What may come before the dash, as v5p does in v5p-256.", KEY_LIST,
     .max = MAX_PREFIXES, .is_required = true,
     .schema = SCHEMA({"items": {"type": "string", "pattern": "^[A-Za-z][A-Za-z0-9_-]{0,22}$"}})},
    {"counts", "What the number in a name counts. Default: chips.", KEY_CHOICE, AT(counts),
     .what = "thing to count", .names = NAMES("chips", "cores")},
    {"smallest", "The least number that a name may have. Default: 1.", KEY_INT, AT(smallest),
     .min = 1, .max = PODSIM_MAX_CHIPS})};
// clang-format on

static bool read_names(struct field field, void *rules)
{
    struct slice_names *out = &(*(struct slice_rules **)rules)->names;
    *out = (struct slice_names){.smallest = 1};
    return field_is(field, "none") || (keys_read(field, &name_keys, ANY_PLACE, out) &&
                                       read_prefixes(field_key(&field, "prefixes"), out));
}

const struct key_spec slice_names_key = {"names_of_slices", .type = KEY_OBJECT, .read = read_names,
                                         .table = &name_keys,
                                         .also = SCHEMA([{"const": "none"}, "@other_spelling"])};

struct short_text slice_names_show(const struct slice_names *names)
{
    if (names->count == 0)
        return show_format("none");
    return show_format("%s-N, for N %s", names->prefixes[0],
                       names->counts == COUNTS_CORES ? "cores" : "chips");
}

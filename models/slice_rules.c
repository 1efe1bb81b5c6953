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

bool slice_shapes_read(struct field field, struct slice_shapes *out)
{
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
    if (!field_require(list) || !field_array(list, MAX_PREFIXES))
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

bool slice_names_read(struct field field, struct slice_names *out)
{
    static const char *const keys[] = {"prefixes", "counts", "smallest", NULL};
    static const char *const counted[] = {"chips", "cores", NULL};
    *out = (struct slice_names){.smallest = 1};
    if (field_is(field, "none"))
        return true;

    int counts = 0;
    if (!field_object(field, keys) || !read_prefixes(field_key(&field, "prefixes"), out) ||
        !field_choice(field_key(&field, "counts"), counted, "thing to count", &counts))
        return false;
    out->counts_cores = counts == find_name(counted, "cores");
    return field_int(field_key(&field, "smallest"), 1, PODSIM_MAX_CHIPS, &out->smallest);
}

struct short_text slice_names_show(const struct slice_names *names)
{
    if (names->count == 0)
        return show_format("none");
    return show_format("%s-N, for N %s", names->prefixes[0],
                       names->counts_cores ? "cores" : "chips");
}

#include "sim/program/hlo/internal/attributes.h"

#include "sim/program/hlo/internal/cursor.h"
#include "support/names.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *const names[ATTRIBUTES] = {
    "backend_config",
    "batch_group_count",
    "body",
    "branch_computations",
    "calls",
    "channel_id",
    "condition",
    "custom_call_target",
    "dim_labels",
    "direction",
    "false_computation",
    "feature_group_count",
    "frontend_attributes",
    "index",
    "is_host_transfer",
    "is_scheduled",
    "lhs_batch_dims",
    "lhs_contracting_dims",
    "lhs_ragged_dims",
    "metadata",
    "num_partitions",
    "operand_precision",
    "replica_count",
    "replica_groups",
    "sharding",
    "source_target_pairs",
    "to_apply",
    "true_computation",
    "use_global_device_ids",
    "window",
};

static int compare_with_name(const void *key, const void *name)
{
    return strcmp(key, *(const char *const *)name);
}

static GString *start_value(struct attributes *attributes, const char *key)
{
    const char *const *name = bsearch(key, names, ATTRIBUTES, sizeof *names, compare_with_name);
    if (!name)
        return NULL;
    GString **value = &attributes->values[name - names];
    attributes->is_given[name - names] = true;
    *value = *value ? g_string_truncate(*value, 0) : g_string_new("");
    return *value;
}

static bool read_value(struct scanner *scanner, GString *value)
{
    const char *text = scan_value(scanner);
    if (text && value)
        g_string_append(value, text);
    return text != NULL;
}

/* A mesh goes on past a space, and perhaps a comma: mesh[...], device_ids=(...) {'a'} */
static bool read_rest_of_mesh(struct scanner *scanner, GString *value)
{
    if (scan_accept(scanner, ',') && !read_value(scanner, g_string_append(value, ", ")))
        return false;
    return read_value(scanner, value);
}

bool attributes_read(struct attributes *attributes, struct scanner *scanner)
{
    memset(attributes->is_given, 0, sizeof attributes->is_given);
    while (scan_accept(scanner, ',')) {
        const char *key = scan_word(scanner, "an attribute");
        if (!key)
            return false;
        GString *value = start_value(attributes, key);
        if (!scan_expect(scanner, '=') || !read_value(scanner, value))
            return false;
        if (value && starts_with(value->str, "mesh[") && !strchr(value->str, '{') &&
            !read_rest_of_mesh(scanner, value))
            return false;
    }
    return true;
}

void attributes_release(struct attributes *attributes)
{
    for (int key = 0; key < ATTRIBUTES; key++)
        if (attributes->values[key])
            g_string_free(attributes->values[key], true);
}

const char *attribute_text(const struct attributes *attributes, enum attribute key)
{
    return attributes->is_given[key] ? attributes->values[key]->str : NULL;
}

bool attribute_has(const struct attributes *attributes, enum attribute key, const char *part)
{
    return attributes->is_given[key] && strstr(attributes->values[key]->str, part);
}

double attribute_number(const struct attributes *attributes, enum attribute key, double otherwise)
{
    const char *text = attribute_text(attributes, key);
    double number = otherwise;
    return !text || (take_integer(&text, &number) && !*text) ? number : NAN;
}

const char *attribute_name(enum attribute key)
{
    return names[key];
}

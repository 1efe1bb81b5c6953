#include "cli/schema/table_schema.h"

#include "cli/schema/conditions.h"
#include "cli/schema/values.h"
#include "support/document.h"
#include "support/memory.h"

#include <glib.h>
#include <limits.h>
#include <math.h>
#include <string.h>

static json_t *json_limit(double limit)
{
    if (limit != trunc(limit))
        return json_real(limit);
    return json_integer(limit < 0x1p63 ? (json_int_t)limit : LLONG_MAX);
}

/* As a scenario usually has it: AVX-512 is avx512. */
static json_t *plain_spelling(const char *name)
{
    GString *plain = g_string_ascii_down(g_string_new(name));
    g_string_replace(plain, "-", "", 0);
    json_t *json = json_string(plain->str);
    g_string_free(plain, true);
    return json;
}

/* Names ignore case, - and _, which an enum cannot; the other alternatives allow for that. */
static json_t *choice_schema(const struct key_spec *key)
{
    json_t *names = json_array();
    json_t *meanings = json_array();
    GString *joined = g_string_new(NULL);
    struct key_choice choice;
    for (size_t i = 0; (choice = key_choice_at(key, i)).name; i++) {
        json_array_append_new(names, plain_spelling(choice.name));
        if (choice.help)
            json_array_append_new(meanings, schema_sentence(choice.help));
        if (strchr(choice.name, '_'))
            g_string_append_printf(joined, "%s%s", joined->len ? "|" : "", choice.name);
    }
    json_array_append_new(names, json_null());
    json_t *forms = json_pack("[{s:o}, o]", "enum", names, schema_ref("other_spelling"));
    if (json_array_size(meanings) > 0) {
        json_array_append_new(meanings, json_string("The default."));
        json_object_set(json_array_get(forms, 0), "enumDescriptions", meanings);
    }
    if (g_string_replace(joined, "_", "_?", 0) > 0)
        json_array_append_new(forms, json_pack("{s:s, s:o}", "type", "string", "pattern",
                                               json_sprintf("^(%s)$", joined->str)));
    json_decref(meanings);
    g_string_free(joined, true);
    return json_pack("{s:o}", "anyOf", forms);
}

/* `inner` is of its table or of what it is like, or NULL. */
static json_t *type_schema(const struct key_spec *key, json_t *inner)
{
    switch (key->type) {
    case KEY_FLAG:
        return schema_parse(SCHEMA({"type": ["boolean", "null"]}));
    case KEY_INT:
    case KEY_LONG:
    case KEY_COUNT:
    case KEY_NUMBER:
        return json_pack("{s:[s, s], s:o, s:o}", "type",
                         key->type == KEY_NUMBER ? "number" : "integer", "null", "minimum",
                         json_limit(key->min), "maximum", json_limit(key->max));
    case KEY_TIME:
        return quantity_schema(QUANTITY_TIME);
    case KEY_QUANTITY:
        return quantity_schema(key->unit);
    case KEY_BYTES:
        return quantity_schema(QUANTITY_SIZE);
    case KEY_SHAPE:
        return schema_ref("shape");
    case KEY_TEXT:
        return schema_parse(SCHEMA({"type": ["string", "null"], "minLength": 1}));
    case KEY_NAME:
        return schema_ref("name");
    case KEY_CHOICE:
        return choice_schema(key);
    case KEY_OBJECT:
    case KEY_LIKE:
        return json_incref(inner);
    case KEY_LIST:
        return json_pack("{s:[s, s], s:O*, s:o*, s:o}", "type", "array", "null", "items", inner,
                         "minItems", key->min > 0 ? json_limit(key->min) : NULL, "maxItems",
                         json_limit(key->max));
    default:
        return json_object();
    }
}

/* Whatever stands beside a $ref is ignored, so one that is to be added to goes into an allOf. */
static json_t *lay_over(json_t *schema, json_t *over)
{
    if (json_object_get(schema, "$ref"))
        schema = json_pack("{s:[o]}", "allOf", schema);
    json_object_update_new(schema, over);
    return schema;
}

static json_t *or_else(json_t *schema, json_t *alternatives)
{
    if (!json_object_get(schema, "anyOf"))
        schema = json_pack("{s:[o]}", "anyOf", schema);
    json_array_extend(json_object_get(schema, "anyOf"), alternatives);
    json_decref(alternatives);
    return schema;
}

static json_t *value_schema(const struct key_spec *key, json_t *definitions);

static json_t *shared_schema(const struct key_spec *key, json_t *definitions)
{
    if (!key->name)
        return value_schema(key, definitions);
    if (!json_object_get(definitions, key->name)) {
        put(definitions, key->name, json_null()); /* it may refer to itself */
        put(definitions, key->name, value_schema(key, definitions));
    }
    return schema_ref(key->name);
}

static json_t *value_schema(const struct key_spec *key, json_t *definitions)
{
    json_t *object = key->table ? table_schema(key->table, definitions) : NULL;
    json_t *like = key->like ? shared_schema(key->like, definitions) : NULL;
    json_t *schema = type_schema(key, like ? like : object);
    json_decref(object);
    json_decref(like);
    if (key->schema)
        schema = lay_over(schema, schema_parse(key->schema));
    if (key->names && key->type != KEY_CHOICE)
        schema = lay_over(schema, json_pack("{s:o}", "examples", schema_names(key->names)));
    if (key->or_word)
        schema = or_else(
            schema, json_pack("[{s:s}, o]", "const", key->or_word, schema_ref("other_spelling")));
    if (key->also)
        schema = or_else(schema, schema_parse(key->also));
    if (!key->wrapper)
        return schema;
    return json_pack("{s:[O, {s:[o], s:{s:o}}]}", "anyOf", schema, "allOf",
                     table_schema(key->wrapper, definitions), "properties", "value", schema);
}

/* What holds in one place only: the keys that it bars, and its own rules. */
static json_t *place_schema(const struct key_table *table, unsigned place)
{
    struct key_list all;
    struct key_list allowed;
    keys_list(table, ANY_PLACE, &all);
    keys_list(table, place, &allowed);
    json_t *barred = json_object();
    for (size_t i = 0; i < all.count; i++)
        if (!g_strv_contains(allowed.names, all.names[i]))
            put(barred, all.names[i], json_false());
    json_t *schema = json_pack("{s:o}", "properties", barred);
    schema_add_rules(schema, table, place);
    return schema;
}

static json_t *object_schema(const struct key_table *table, json_t *definitions)
{
    struct key_list keys;
    keys_list(table, ANY_PLACE, &keys);
    json_t *properties = json_object();
    for (size_t i = 0; i < keys.count; i++)
        put(properties, keys.names[i],
            schema_described(keys.items[i]->help, value_schema(keys.items[i], definitions)));
    json_t *schema = schema_object(properties);
    if (table->schema)
        schema = lay_over(schema, schema_parse(table->schema));
    if (!table->is_merged)
        schema_add_required(schema, table);
    schema_add_rules(schema, table, 0);
    for (int bit = 0; table->places && table->places[bit]; bit++)
        put(definitions, table->places[bit], place_schema(table, 1U << bit));
    return schema;
}

json_t *table_schema(const struct key_table *table, json_t *definitions)
{
    if (!table->name)
        return object_schema(table, definitions);
    if (!json_object_get(definitions, table->name)) {
        put(definitions, table->name, json_null()); /* it may refer to itself */
        put(definitions, table->name, object_schema(table, definitions));
    }
    return schema_ref(table->name);
}

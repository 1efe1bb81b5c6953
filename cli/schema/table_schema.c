#include "cli/schema/table_schema.h"

#include "support/document.h"

#include <glib.h>
#include <limits.h>
#include <math.h>

static json_t *json_limit(double limit)
{
    if (limit != trunc(limit))
        return json_real(limit);
    return json_integer(limit < 0x1p63 ? (json_int_t)limit : LLONG_MAX);
}

json_t *help_sentence(const char *text)
{
    bool is_whole = g_str_has_suffix(text, ".");
    bool keeps_case = is_whole || text[strcspn(text, " _")] == '_';
    return json_sprintf("%c%s%s", keeps_case ? *text : g_ascii_toupper(*text), text + 1,
                        is_whole ? "" : ".");
}

json_t *schema_described(const char *help, json_t *schema)
{
    json_t *described = json_pack("{s:o}", "description", help_sentence(help));
    json_object_update_new(described, schema);
    return described;
}

/* Names ignore case, - and _, which an enum cannot; the other alternatives allow for that. */
static json_t *choice_schema(const struct key_spec *key)
{
    json_t *names = json_array();
    json_auto_t *meanings = json_array();
    g_autoptr(GString) joined = g_string_new(NULL);
    struct key_choice choice;
    for (size_t i = 0; (choice = key_choice_at(key, i)).name; i++) {
        g_autoptr(GString) name = g_string_ascii_down(g_string_new(choice.name));
        g_string_replace(name, "-", "", 0); /* AVX-512 is written avx512 */
        json_array_append_new(names, json_string(name->str));
        if (choice.help)
            json_array_append_new(meanings, help_sentence(choice.help));
        if (g_string_replace(name, "_", "_?", 0) > 0)
            g_string_append_printf(joined, "|%s", name->str);
    }
    json_array_append_new(names, json_null());
    json_array_append_new(meanings, json_string("The default."));
    return json_pack(
        "{s:[{s:o, s:O*}, o, o*]}", "anyOf", "enum", names, "enumDescriptions",
        json_array_size(meanings) > 1 ? meanings : NULL,
        schema_of(SCHEMA("@other_spelling")), joined->len
                  ? schema_of(SCHEMA({"type": "string", "pattern": "^(%s)$"}), joined->str + 1)
                  : NULL);
}

// clang-format off
static const char *const fixed[KEY_GROUP] = {
    [KEY_OWN] = SCHEMA({}), [KEY_NAME] = SCHEMA("@name"), [KEY_SHAPE] = SCHEMA("@shape"),
    [KEY_TIME] = SCHEMA("@time"), [KEY_BYTES] = SCHEMA("@size"),
    [KEY_FLAG] = SCHEMA({"type": ["boolean", "null"]}),
    [KEY_TEXT] = SCHEMA({"type": ["string", "null"], "minLength": 1})};
// clang-format on

/* `inner` is of its table or of what it is like, or NULL. */
static json_t *type_schema(const struct key_spec *key, json_t *inner)
{
    if (fixed[key->type])
        return schema_of("%s", fixed[key->type]);
    if (key->type == KEY_QUANTITY)
        return schema_of(SCHEMA("@%s"), quantity_definition(key->unit));
    if (key->type == KEY_CHOICE)
        return choice_schema(key);
    if (key->type == KEY_OBJECT || key->type == KEY_LIKE)
        return json_incref(inner);
    if (key->type == KEY_LIST)
        return json_pack("{s:[s, s], s:O*, s:o*, s:o}", "type", "array", "null", "items", inner,
                         "minItems", key->min > 0 ? json_limit(key->min) : NULL, "maxItems",
                         json_limit(key->max));
    return json_pack("{s:[s, s], s:o, s:o}", "type", key->type == KEY_NUMBER ? "number" : "integer",
                     "null", "minimum", json_limit(key->min), "maximum", json_limit(key->max));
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

/* Whether the name is yet to be defined. It is taken at once, since it may refer to itself. */
static bool claim(json_t *definitions, const char *name)
{
    return !json_object_get(definitions, name) &&
           json_object_set_new(definitions, name, json_null()) == 0;
}

static json_t *value_schema(const struct key_spec *key, json_t *definitions)
{
    json_auto_t *object = key->table ? table_schema(key->table, definitions) : NULL;
    json_auto_t *like = NULL;
    if (key->like && key->like->name && claim(definitions, key->like->name))
        put(definitions, key->like->name, value_schema(key->like, definitions));
    if (key->like)
        like = key->like->name ? schema_of(SCHEMA("@%s"), key->like->name)
                               : value_schema(key->like, definitions);

    json_t *schema = type_schema(key, like ? like : object);
    if (key->schema)
        schema = lay_over(schema, schema_of("%s", key->schema));
    if (key->names && key->type != KEY_CHOICE) {
        g_autofree char *examples = g_strjoinv("\", \"", (char **)key->names);
        schema = lay_over(schema, schema_of(SCHEMA({"examples": ["%s"]}), examples));
    }
    if (key->or_word)
        schema =
            or_else(schema, schema_of(SCHEMA([{"const": "%s"}, "@other_spelling"]), key->or_word));
    if (key->also)
        schema = or_else(schema, schema_of("%s", key->also));
    if (!key->wrapper)
        return schema;
    return json_pack("{s:[O, {s:[o], s:{s:o}}]}", "anyOf", schema, "allOf",
                     table_schema(key->wrapper, definitions), "properties", "value", schema);
}

void schema_add(json_t *schema, json_t *condition)
{
    if (!json_object_get(schema, "allOf"))
        put(schema, "allOf", json_array());
    json_array_append_new(json_object_get(schema, "allOf"), condition);
}

#define LACKS SCHEMA({"properties": {"%s": "@absent"}})

/* For RULE_ONLY_IF and RULE_REQUIRED. */
static json_t *choice_rule(const struct key_table *table, const struct key_rule *rule)
{
    if (!rule->keys[1])
        return schema_of(SCHEMA("?%s"), rule->keys[0]);
    const struct key_spec *key = keys_find(table, rule->keys[1]);
    bool is_needed = rule->kind == RULE_REQUIRED;
    json_t *cases = json_array();
    for (int i = 0; key_choice_at(key, i).name; i++)
        if (rule->holds(i) == is_needed)
            json_array_append_new(cases, json_string(key_choice_at(key, i).name));
    bool covers_absent = !is_needed && !rule->holds(0);
    if (covers_absent)
        json_array_append_new(cases, json_null());
    json_t *then = is_needed ? schema_of("\"?%s\"", *rule->keys) : schema_of(LACKS, *rule->keys);
    json_t *required = covers_absent ? NULL : json_pack("[s]", key->name);
    return json_pack("{s:{s:o*, s:{s:{s:o}}}, s:o}", "if", "required", required, "properties",
                     key->name, "enum", cases, "then", then);
}

static void add_rule(json_t *schema, const struct key_table *table, const struct key_rule *rule,
                     bool is_whole)
{
    enum rule_kind kind = rule->kind;
    bool is_one_of = kind == RULE_EXACTLY_ONE || kind == RULE_AT_MOST_ONE;
    for (char **keys = (char **)rule->keys; keys[1]; keys++) {
        g_autofree char *later = g_strjoinv("\": \"@absent\", \"", keys + 1);
        if (is_one_of || (kind == RULE_EXCLUDES && *keys == *rule->keys))
            schema_add(schema, schema_of(IF_THEN, *keys, later, "absent"));
    }
    if (kind == RULE_ONLY_IF || (kind == RULE_REQUIRED && is_whole))
        schema_add(schema, choice_rule(table, rule));
    g_autofree char *any = g_strjoinv("\", \"?", (char **)rule->keys + (kind == RULE_NEEDS));
    if ((kind == RULE_EXACTLY_ONE || kind == RULE_AT_LEAST_ONE) && is_whole)
        schema_add(schema, schema_of(SCHEMA({"anyOf": ["?%s"]}), any));
    if (kind == RULE_NEEDS && is_whole)
        schema_add(schema,
                   schema_of(SCHEMA({"if": "?%s", "then": {"anyOf": ["?%s"]}}), *rule->keys, any));
}

void schema_add_rules(json_t *schema, const struct key_table *table, unsigned place, bool is_whole)
{
    for (const struct key_spec *key = table->keys; !place && (key->name || key->type); key++) {
        if (key->is_required && is_whole)
            schema_add(schema, schema_of(SCHEMA("?%s"), key->name));
        const struct key_table *group = key->type == KEY_GROUP ? key->table : NULL;
        for (const struct key_rule *rule = group ? group->rules : NULL; rule && rule->kind; rule++)
            add_rule(schema, group, rule, is_whole);
    }
    for (const struct key_rule *rule = table->rules; rule && rule->kind; rule++)
        if (place ? rule->places & place : !rule->places)
            add_rule(schema, table, rule, is_whole);
}

json_t *schema_object(json_t *properties)
{
    put(properties, "note", schema_of(SCHEMA("@note")));
    return json_pack("{s:[s, s], s:o, s:b}", "type", "object", "null", "properties", properties,
                     "additionalProperties", false);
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
    schema_add_rules(schema, table, place, !table->is_merged);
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
        schema = lay_over(schema, schema_of("%s", table->schema));
    schema_add_rules(schema, table, 0, !table->is_merged);
    for (int bit = 0; table->places && table->places[bit]; bit++)
        put(definitions, table->places[bit], place_schema(table, 1U << bit));
    return schema;
}

json_t *table_schema(const struct key_table *table, json_t *definitions)
{
    if (!table->name)
        return object_schema(table, definitions);
    if (claim(definitions, table->name))
        put(definitions, table->name, object_schema(table, definitions));
    return schema_of(SCHEMA("@%s"), table->name);
}

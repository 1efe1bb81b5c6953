#include "cli/schema/conditions.h"

#include "support/document.h"
#include "support/memory.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

json_t *schema_ref(const char *definition)
{
    return json_pack("{s:s+}", "$ref", "#/definitions/", definition);
}

json_t *schema_names(const char *const *names)
{
    json_t *list = json_array();
    for (; *names; names++)
        json_array_append_new(list, json_string(*names));
    return list;
}

json_t *schema_sentence(const char *text)
{
    /* One that has its full stop, or starts with a key, keeps its first letter. */
    if (text[strlen(text) - 1] == '.')
        return json_string(text);
    if (text[strcspn(text, " _")] == '_')
        return json_sprintf("%s.", text);
    return json_sprintf("%c%s.", toupper((unsigned char)*text), text + 1);
}

json_t *schema_described(const char *help, json_t *schema)
{
    json_t *described = json_pack("{s:o}", "description", schema_sentence(help));
    json_object_update_new(described, schema);
    return described;
}

json_t *schema_object(json_t *properties)
{
    put(properties, "note", schema_ref("note"));
    return json_pack("{s:[s, s], s:o, s:b}", "type", "object", "null", "properties", properties,
                     "additionalProperties", false);
}

json_t *schema_property(const char *key, json_t *schema)
{
    return json_pack("{s:{s:o}}", "properties", key, schema);
}

static json_t *required(const char *key, json_t *schema)
{
    return json_pack("{s:[s], s:{s:o}}", "required", key, "properties", key, schema);
}

json_t *schema_given(const char *key)
{
    return required(key, schema_ref("given"));
}

json_t *schema_given_any(const char *const *keys)
{
    json_t *each = json_array();
    for (; *keys; keys++)
        json_array_append_new(each, schema_given(*keys));
    return json_pack("{s:o}", "anyOf", each);
}

json_t *schema_chosen(const char *key, const char *text)
{
    return required(key, json_pack("{s:s}", "const", text));
}

json_t *schema_if(json_t *condition, json_t *then)
{
    return json_pack("{s:o, s:o}", "if", condition, "then", then);
}

json_t *schema_excludes(const char *key, const char *other)
{
    return schema_if(schema_given(key), schema_property(other, schema_ref("absent")));
}

/* A new reference, with "@name" and "?key" written out. */
static json_t *expand(json_t *json)
{
    const char *text = json_is_string(json) ? json_string_value(json) : "";
    const char *equals = strchr(text, '=');
    if (*text == '@')
        return schema_ref(text + 1);
    if (*text == '?')
        return equals ? schema_chosen(show_format("%.*s", (int)(equals - text - 1), text + 1).text,
                                      equals + 1)
                      : schema_given(text + 1);
    for (size_t i = 0; i < json_array_size(json); i++)
        json_array_set_new(json, i, expand(json_array_get(json, i)));
    for (void *at = json_object_iter(json); at; at = json_object_iter_next(json, at))
        json_object_iter_set_new(json, at, expand(json_object_iter_value(at)));
    return json_incref(json);
}

json_t *schema_parse(const char *text)
{
    json_error_t cause;
    json_t *json = json_loads(text, JSON_DECODE_ANY, &cause);
    if (!json) {
        fprintf(stderr, "a table's SCHEMA is not JSON: %s: %s\n", cause.text, text);
        abort();
    }
    json_t *expanded = expand(json);
    json_decref(json);
    return expanded;
}

void schema_add(json_t *schema, json_t *condition)
{
    if (!json_object_get(schema, "allOf"))
        put(schema, "allOf", json_array());
    json_array_append_new(json_object_get(schema, "allOf"), condition);
}

void schema_add_required(json_t *schema, const struct key_table *table)
{
    for (const struct key_spec *key = table->keys; key->name || key->type == KEY_GROUP; key++)
        if (key->is_required)
            schema_add(schema, schema_given(key->name));
}

static json_t *choice_rule(const struct key_table *table, const struct key_rule *rule)
{
    const char *subject = rule->keys[0];
    if (!rule->keys[1])
        return schema_given(subject);
    const struct key_spec *key = keys_find(table, rule->keys[1]);
    bool requires_it = rule->kind == RULE_REQUIRED;
    json_t *names = json_array();
    for (int i = 0; key_choice_at(key, i).name; i++)
        if (rule->holds(i) == requires_it)
            json_array_append_new(names, json_string(key_choice_at(key, i).name));
    bool covers_absent = !requires_it && !rule->holds(0);
    if (covers_absent)
        json_array_append_new(names, json_null());
    json_t *among = json_pack("{s:o}", "enum", names);
    return schema_if(covers_absent ? schema_property(key->name, among) : required(key->name, among),
                     requires_it ? schema_given(subject)
                                 : schema_property(subject, schema_ref("absent")));
}

/* The first of the keys goes with none of the others. */
static json_t *excludes_others(const char *const *keys)
{
    json_t *others = json_object();
    for (const char *const *other = keys + 1; *other; other++)
        put(others, *other, schema_ref("absent"));
    return schema_if(schema_given(*keys), json_pack("{s:o}", "properties", others));
}

static void add_rule(json_t *schema, const struct key_table *table, const struct key_rule *rule)
{
    enum rule_kind kind = rule->kind;
    if (kind == RULE_EXACTLY_ONE || kind == RULE_AT_MOST_ONE)
        for (const char *const *keys = rule->keys; keys[1]; keys++)
            schema_add(schema, excludes_others(keys));
    if (kind == RULE_EXCLUDES)
        schema_add(schema, excludes_others(rule->keys));
    if (kind == RULE_ONLY_IF)
        schema_add(schema, choice_rule(table, rule));
    if (table->is_merged)
        return; /* what the rest ask for may be inherited */
    if (kind == RULE_EXACTLY_ONE || kind == RULE_AT_LEAST_ONE)
        schema_add(schema, schema_given_any(rule->keys));
    if (kind == RULE_NEEDS)
        schema_add(schema, schema_if(schema_given(*rule->keys), schema_given_any(rule->keys + 1)));
    if (kind == RULE_REQUIRED)
        schema_add(schema, choice_rule(table, rule));
}

void schema_add_rules(json_t *schema, const struct key_table *table, unsigned place)
{
    for (const struct key_rule *rule = table->rules; rule && rule->kind; rule++)
        if (place ? rule->places & place : !rule->places)
            add_rule(schema, table, rule);
    for (const struct key_spec *key = table->keys; key->name || key->type == KEY_GROUP; key++)
        if (key->type == KEY_GROUP && key->table && !place)
            schema_add_rules(schema, key->table, 0);
}

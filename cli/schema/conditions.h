/* Pieces of JSON Schema, and the rules of tables as such. Functions return new references,
 * and take over those that they are given, other than a schema that they add to. */
#ifndef CLI_SCHEMA_CONDITIONS_H
#define CLI_SCHEMA_CONDITIONS_H

#include "support/keys.h"

/* Of SCHEMA text. */
json_t *schema_parse(const char *text);
json_t *schema_ref(const char *definition);
json_t *schema_names(const char *const *names);

/* With a capital and a full stop. */
json_t *schema_sentence(const char *text);
json_t *schema_described(const char *help, json_t *schema);

/* An object with only these keys and "note". */
json_t *schema_object(json_t *properties);

/* The object has the key, and not as null; or it has one of the keys; or the key is this text. */
json_t *schema_given(const char *key);
json_t *schema_given_any(const char *const *keys);
json_t *schema_chosen(const char *key, const char *text);

/* If the object has the one key, it lacks the other. */
json_t *schema_excludes(const char *key, const char *other);
json_t *schema_if(json_t *condition, json_t *then);
json_t *schema_property(const char *key, json_t *schema);

/* These add to the schema's allOf. A `place` of 0 gives the rules that hold in every place. */
void schema_add(json_t *schema, json_t *condition);
void schema_add_required(json_t *schema, const struct key_table *table);
void schema_add_rules(json_t *schema, const struct key_table *table, unsigned place);

#endif

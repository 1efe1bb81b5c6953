/* JSON Schema from tables of keys. These take over the references that they are given, other
 * than those that they add to. */
#ifndef CLI_SCHEMA_TABLE_SCHEMA_H
#define CLI_SCHEMA_TABLE_SCHEMA_H

#include "cli/schema/values.h"

/* What it refers to goes into `definitions`. */
json_t *table_schema(const struct key_table *table, json_t *definitions);

/* With a full stop and a capital, unless it starts with a key or is a sentence already. */
json_t *help_sentence(const char *text);

json_t *schema_described(const char *help, json_t *schema);

/* An object with only these keys and "note". */
json_t *schema_object(json_t *properties);

/* These add to the schema's allOf. A `place` of 0 gives the rules that hold in every place, and
 * `is_whole` also those that inherited keys could meet. */
void schema_add(json_t *schema, json_t *condition);
void schema_add_rules(json_t *schema, const struct key_table *table, unsigned place, bool is_whole);

#endif

/* JSON Schema from a table of keys. */
#ifndef CLI_SCHEMA_TABLE_SCHEMA_H
#define CLI_SCHEMA_TABLE_SCHEMA_H

#include "support/keys.h"

/* A new schema. What it refers to goes into `definitions`. */
json_t *table_schema(const struct key_table *table, json_t *definitions);

#endif

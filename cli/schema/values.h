/* Pieces of JSON Schema, and the schemas of plain values, which tables of keys refer to. */
#ifndef CLI_SCHEMA_VALUES_H
#define CLI_SCHEMA_VALUES_H

#include "support/keys.h"

/* A new reference, from SCHEMA text that is a format for printf. */
json_t *schema_of(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* A format for that: if the object meets a condition on a key, a second key fits a definition. */
#define IF_THEN SCHEMA({"if": "?%s", "then": {"properties": {"%s": "@%s"}}})

/* A new object, by name. */
json_t *value_definitions(void);
const char *quantity_definition(enum quantity kind);

#endif

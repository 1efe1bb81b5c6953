/* The schemas of plain values, which tables of keys refer to by name. */
#ifndef CLI_SCHEMA_VALUES_H
#define CLI_SCHEMA_VALUES_H

#include "support/field.h"

/* A new object, by name. */
json_t *value_definitions(void);

/* A new $ref to one of them. */
json_t *quantity_schema(enum quantity kind);

#endif

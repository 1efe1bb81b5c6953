/* The JSON Schema of a scenario. `./dev schema` copies it to schema/. */
#ifndef CLI_SCHEMA_SCENARIO_SCHEMA_H
#define CLI_SCHEMA_SCENARIO_SCHEMA_H

#include <stddef.h>

/* New text, whose length is stored. */
char *scenario_schema_text(size_t *length);

#endif

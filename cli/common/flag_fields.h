/* Flags as a JSON object, so that the readers of scenarios serve the command line too. */
#ifndef CLI_COMMON_FLAG_FIELDS_H
#define CLI_COMMON_FLAG_FIELDS_H

#include "cli/common/options.h"

#include <jansson.h>

/* A table of these ends with one that has no key. */
struct flag_field {
    const char *key;
    const char *flag; /* without its dashes; NULL for an operand, which needs no naming */
};

/* An object with the text of each flag that was given, which need not be valid UTF-8. */
json_t *flag_fields(const struct arguments *arguments, const struct flag_field *fields);

/* Names the flag in place of the key with which the error starts, and returns false. */
bool name_flag_in_error(const struct flag_field *fields, struct podsim_error *err);

#endif

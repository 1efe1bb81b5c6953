/* Plain words for JSON's syntax errors, with the likely fix. */
#ifndef SUPPORT_JSON_ADVICE_H
#define SUPPORT_JSON_ADVICE_H

#include <jansson.h>

#define JSON_SPACE " \t\r\n"

/* `offset` is the last character of `text` that jansson read. Where no advice fits, returns the
 * error's own text. */
const char *json_advice(const json_error_t *error, const char *text, size_t offset);

#endif

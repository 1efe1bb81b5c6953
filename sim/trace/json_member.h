/* The members of an object in a JSON log, read leniently. */
#ifndef SIM_TRACE_JSON_MEMBER_H
#define SIM_TRACE_JSON_MEMBER_H

#include "support/sanitize.h"

#include <jansson.h>

/* The member of an object, in any letter case. A number may be written as text; NaN if there is
 * none. */
json_t *member(json_t *object, const char *key);
double member_number(json_t *object, const char *key);

/* A member that names something, by text or a number. Empty if there is none. */
struct sanitized_text member_name(json_t *object, const char *key);

#endif

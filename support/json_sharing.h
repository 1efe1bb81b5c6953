/* Parses a document whose lists repeat themselves. Each object that jansson holds takes ten times
 * its text, and jansson has no hook between one value and the next. */
#ifndef SUPPORT_JSON_SHARING_H
#define SUPPORT_JSON_SHARING_H

#include <jansson.h>

/* Parses an object. Where the items of its lists have the member `key`, those that are alike are
 * one value, and so are like items of theirs. Copy such a value before changing it. NULL for any
 * other text, of which jansson can say what is wrong. */
json_t *json_parse_sharing(const char *text, const char *key);

#endif

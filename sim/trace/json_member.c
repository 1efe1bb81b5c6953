#include "sim/trace/json_member.h"

#include "support/field.h"
#include "support/numeral.h"

#include <math.h>

json_t *member(json_t *object, const char *key)
{
    json_t *value = json_object_get(object, key);
    return value ? value : json_object_get(object, field_spelling(object, key));
}

double member_number(json_t *object, const char *key)
{
    json_t *value = member(object, key);
    double number = json_is_number(value) ? json_number_value(value) : NAN;
    if (json_is_string(value))
        numeral_read(json_string_value(value), '.', &number);
    return number;
}

struct sanitized_text member_name(json_t *object, const char *key)
{
    json_t *value = member(object, key);
    if (json_is_integer(value))
        return sanitize(show_format("%" JSON_INTEGER_FORMAT, json_integer_value(value)).text);
    if (json_is_real(value))
        return sanitize(show_exact(json_real_value(value)).text);
    return sanitize(json_is_string(value) ? json_string_value(value) : "");
}

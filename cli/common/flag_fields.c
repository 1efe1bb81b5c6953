#include "cli/common/flag_fields.h"

#include "support/document.h"

#include <string.h>

json_t *flag_fields(const struct arguments *arguments, const struct flag_field *fields)
{
    json_t *object = checked(json_object());
    for (; fields->key; fields++) {
        const char *word = fields->flag ? option_value(arguments, fields->flag) : NULL;
        if (word)
            put(object, fields->key, json_string_nocheck(word));
    }
    return object;
}

bool name_flag_in_error(const struct flag_field *fields, struct podsim_error *err)
{
    const struct podsim_error cause = *err;
    size_t length = strcspn(cause.message, ":.[");
    const char *rest = cause.message + length;
    for (; fields->key && *rest; fields++) {
        if (strlen(fields->key) != length || strncmp(fields->key, cause.message, length) != 0)
            continue;
        if (!fields->flag)
            return podsim_fail(err, cause.status, "%s", rest + strspn(rest, ": "));
        bool has_subkey = *rest == '.';
        return podsim_fail(err, cause.status, "--%s%s%s", fields->flag, has_subkey ? " " : "",
                           rest + has_subkey);
    }
    return false;
}

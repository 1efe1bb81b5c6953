#include "analysis/report/page/stored.h"

#include "support/document.h"
#include "support/field.h"
#include "support/json_walk.h"
#include "support/memory.h"

#include <string.h>

static char opener_ahead(const struct text_file *file)
{
    return text_ahead(file)[strspn(text_ahead(file), " \t\n")];
}

bool stored_entries(struct text_file *file, entry_reader *read, void *context)
{
    char opener = opener_ahead(file);
    if (opener != '[' && opener != '{')
        return false;
    for (struct walk walk = walk_enter(file, opener); walk_next(&walk);) {
        json_auto_t *key = opener == '{' ? walk_key(file) : NULL;
        if (key || opener == '[')
            read(context, file, json_string_value(key));
    }
    return true;
}

struct level {
    json_t *container; /* NULL when skipping */
    int depth;
};

static void add_entry(void *context, struct text_file *file, const char *key)
{
    const struct level *outer = context;
    struct level inner = {.depth = outer->depth + 1};
    if (outer->container)
        inner.container = checked(opener_ahead(file) == '{' ? json_object() : json_array());
    json_t *value = inner.container;
    if (inner.depth > DOCUMENT_MAX_DEPTH) {
        text_fail(file, text_line(file), "is nested too deep");
    } else if (!stored_entries(file, add_entry, &inner)) {
        json_decref(value);
        value = walk_value(file);
    }
    if (key)
        json_object_set(outer->container, key, value);
    else
        json_array_append(outer->container, value);
    json_decref(value);
}

json_t *stored_value(struct text_file *file)
{
    json_auto_t *holder = checked(json_array());
    add_entry(&(struct level){holder, 0}, file, NULL);
    return json_incref(json_array_get(holder, 0));
}

void stored_skip(struct text_file *file)
{
    add_entry(&(struct level){0}, file, NULL);
}

bool stored_read(const char *path, entry_reader *read, void *context, json_t *document,
                 int newest_format, struct podsim_error *err)
{
    struct text_file *file = text_open(path, err);
    if (!file)
        return false;
    if (opener_ahead(file) != '{' || !stored_entries(file, read, context))
        text_fail(file, text_line(file), "holds no JSON object");
    walk_finish(file);
    bool whole = text_close(file);
    struct field root = field_root(document, path, err);
    /* A newer format is the better error, whatever else went wrong. */
    return (whole || json_object_get(document, "format")) &&
           field_require(field_key(&root, "format")) && field_format(&root, newest_format) && whole;
}

/* Parsed JSON keeps no lines, so an error's line is found by reading its file again. A value may
 * have been set or merged since, and so a line counts only if the file has that same value there.
 */
#include "support/field.h"

#include "support/document.h"
#include "support/json_walk.h"

#include <string.h>

/* Item by item, since a whole list may be too long for walk_value. */
static void pass_value(struct text_file *file, int depth)
{
    char opener = walk_peek(file);
    if (depth > DOCUMENT_MAX_DEPTH || (opener != '[' && opener != '{')) {
        json_decref(walk_value(file));
        return;
    }
    for (struct walk walk = walk_enter(file, opener); walk_next(&walk);) {
        if (opener == '{')
            json_decref(walk_key(file));
        pass_value(file, depth + 1);
    }
}

static bool next_key_is(struct text_file *file, const char *wanted)
{
    json_t *key = walk_key(file);
    bool same = key && strcmp(json_string_value(key), wanted) == 0;
    json_decref(key);
    return same;
}

/* Moves to the value at the field's path. Returns the line of its key or item, or 0 for none. */
static long seek(struct text_file *file, const struct field *field)
{
    if (!field->parent)
        return 1;
    if (!seek(file, field->parent))
        return 0;
    for (struct walk walk = walk_enter(file, field->key ? '{' : '['); walk_next(&walk);) {
        long line = text_line(file);
        if (field->key ? next_key_is(file, field->key) : walk.count == field->index + 1)
            return line;
        pass_value(file, 0);
    }
    return 0;
}

static const struct field *root_of(const struct field *field)
{
    return field->parent ? root_of(field->parent) : field;
}

static long line_holding(const struct field *field, const json_t *value)
{
    struct podsim_error ignored;
    struct text_file *file = text_open(root_of(field)->key, &ignored);
    if (!file)
        return 0;
    long line = seek(file, field);
    json_t *written = line ? walk_value(file) : NULL;
    bool holds = json_equal(written, value);
    json_decref(written);
    text_close(file);
    return holds ? line : 0;
}

/* What the document itself has at the field's path. */
static json_t *unmerged(const struct field *field)
{
    if (!field->parent)
        return field->json;
    json_t *container = unmerged(field->parent);
    return field->key ? json_object_get(container, field->key)
                      : json_array_get(container, field->index);
}

/* An inherited value is the very one that stands elsewhere in the document. */
static long line_of_original(const struct field *within, const json_t *value)
{
    if (within->json == value)
        return line_holding(within, value);
    long line = 0;
    struct field child = {.parent = within};
    for (; !line && (child.json = json_array_get(within->json, child.index)); child.index++)
        line = line_of_original(&child, value);
    for (void *at = json_object_iter(within->json); !line && at;
         at = json_object_iter_next(within->json, at)) {
        child.key = json_object_iter_key(at);
        child.json = json_object_iter_value(at);
        line = line_of_original(&child, value);
    }
    return line;
}

long field_line(const struct field *field)
{
    if (!field->parent || !root_of(field)->key)
        return 0;
    if (!field->json)
        return field_line(field->parent);
    json_t *own = unmerged(field);
    if (own == field->json || (json_is_object(own) && json_is_object(field->json)))
        return line_holding(field, own);

    /* jansson has only one true, one false and one null, which therefore cannot be traced. */
    if (json_is_boolean(field->json) || json_is_null(field->json))
        return 0;
    return line_of_original(root_of(field), field->json);
}

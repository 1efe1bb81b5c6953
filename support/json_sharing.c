#include "support/json_sharing.h"

#include "support/json_advice.h"
#include "support/memory.h"
#include "support/table.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

/* Bounds the memory that is spent in vain when few values are alike. */
enum { MAX_KNOWN = 20000 };

struct parser {
    const char *next;
    const char *end;
    const char *key;
    struct table known; /* by their text; the document holds them */
};

/* Passes the mark, if it comes next. */
static bool take_mark(struct parser *parser, char mark)
{
    parser->next += strspn(parser->next, JSON_SPACE);
    bool is_next = *parser->next == mark;
    parser->next += is_next;
    return is_next;
}

static json_t *take_value(struct parser *parser)
{
    json_error_t error;
    json_t *value =
        json_loadb(parser->next, parser->end - parser->next,
                   JSON_DECODE_ANY | JSON_REJECT_DUPLICATES | JSON_DISABLE_EOF_CHECK, &error);
    parser->next += value ? error.position : 0;
    return value;
}

/* An earlier value that is like this one, or else this one. */
static json_t *first_like(struct parser *parser, json_t *value)
{
    g_autofree char *text = checked(json_dumps(value, JSON_ENCODE_ANY | JSON_COMPACT));
    json_t *earlier = table_find(&parser->known, text, strlen(text));
    if (earlier)
        return earlier;
    if (parser->known.count < MAX_KNOWN)
        *table_place(&parser->known, text, strlen(text)) = value;
    for (size_t i = 0; i < json_array_size(value); i++)
        json_array_set(value, i, first_like(parser, json_array_get(value, i)));
    return value;
}

/* After its opening bracket. */
static json_t *take_list(struct parser *parser)
{
    json_auto_t *list = checked(json_array());
    for (bool is_first = true; !take_mark(parser, ']'); is_first = false) {
        json_t *item = is_first || take_mark(parser, ',') ? take_value(parser) : NULL;
        if (json_array_append_new(list, item) != 0)
            return NULL;
        json_t *member = json_object_get(item, parser->key);
        if (member)
            json_object_set(item, parser->key, first_like(parser, member));
    }
    return json_incref(list);
}

static bool take_member(struct parser *parser, json_t *object)
{
    json_auto_t *key = take_value(parser);
    const char *name = json_string_value(key);
    return name && !json_object_get(object, name) && take_mark(parser, ':') &&
           json_object_set_new(
               object, name, take_mark(parser, '[') ? take_list(parser) : take_value(parser)) == 0;
}

json_t *json_parse_sharing(const char *text, const char *key)
{
    struct parser parser = {text, text + strlen(text), .key = key};
    json_auto_t *object = checked(json_object());
    bool is_sound = take_mark(&parser, '{') && take_member(&parser, object);
    while (is_sound && !take_mark(&parser, '}'))
        is_sound = take_mark(&parser, ',') && take_member(&parser, object);
    table_release(&parser.known, NULL);
    return is_sound && take_mark(&parser, '\0') ? json_incref(object) : NULL;
}

/* jansson's own writer gives reals 17 digits and every value a line. */
#include "support/document.h"

#include "support/memory.h"
#include "support/quantity.h"
#include "support/table.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define INDENT "  "

enum { MAX_ON_ONE_LINE = 6, MAX_TEXT_ON_ONE_LINE = 60 };

/* For a few bytes, this is several times as quick as fputs. */
static void write_short(const char *text, FILE *stream)
{
    for (; *text; text++)
        putc_unlocked(*text, stream);
}

static void put_escape(struct line_buffer *line, uint32_t code)
{
    if (code == '"' || code == '\\')
        line_put(line, code == '"' ? "\\\"" : "\\\\");
    else if (code == '\n')
        line_put(line, "\\n");
    else if (code == '\t')
        line_put(line, "\\t");
    else
        line_put(line, show_format("\\u%04x", (unsigned)code).text);
}

/* Goes past whole words of ASCII that need no escape. */
static const char *skip_plain_words(const char *text, const char *end)
{
    const uint64_t ones = UINT64_MAX / 255;
    for (uint64_t word; end - text >= (ptrdiff_t)sizeof word; text += sizeof word) {
        memcpy(&word, text, sizeof word);
        /* A byte that is less than what is taken from it gains its high bit. */
        if ((word | (word - ' ' * ones) | ((word ^ '"' * ones) - ones) |
             ((word ^ '\\' * ones) - ones)) &
            0x80 * ones)
            break;
    }
    return text;
}

void document_put_text(struct line_buffer *line, const char *text)
{
    const char *unwritten = text;
    line_put(line, "\"");
    text = skip_plain_words(text, text + strlen(text));
    for (;;) {
        while ((signed char)*text >= ' ' && *text != '"' && *text != '\\')
            text++;
        if (!*text)
            break;
        uint32_t code = *text & 0x80 ? g_utf8_get_char_validated(text, -1) : (uint32_t)*text;
        bool is_valid = code <= 0x10ffff;
        const char *next = is_valid ? g_utf8_next_char(text) : text + 1;
        /* Readers of text drop a byte-order mark wherever it is, so one in a name is escaped. */
        if (!is_valid || code < ' ' || code == '"' || code == '\\' || code == 0xfeff) {
            line_put_bytes(line, unwritten, text - unwritten);
            put_escape(line, is_valid ? code : 0xfffd);
            unwritten = next;
        }
        text = next;
    }
    line_put_bytes(line, unwritten, text - unwritten);
    line_put(line, "\"");
}

void document_write_text(const char *text, FILE *stream)
{
    struct line_buffer line;
    line_open(&line, stream);
    document_put_text(&line, text);
    line_flush(&line);
}

/* Walks the items of an array or the members of an object. */
struct walk {
    json_t *container;
    void *member;
    size_t count;    /* of those visited */
    const char *key; /* NULL in an array */
    json_t *value;
};

static struct walk walk_over(const json_t *container)
{
    json_t *json = (json_t *)container; /* jansson's iterators take no const */
    return (struct walk){.container = json, .member = json_object_iter(json)};
}

static bool walk_on(struct walk *walk)
{
    if (walk->member) {
        walk->key = json_object_iter_key(walk->member);
        walk->value = json_object_iter_value(walk->member);
        walk->member = json_object_iter_next(walk->container, walk->member);
    } else {
        walk->value = json_array_get(walk->container, walk->count);
    }
    walk->count++;
    return walk->value != NULL;
}

static bool is_container(const json_t *json)
{
    return json_is_object(json) || json_is_array(json);
}

static bool fits_one_line(const json_t *container)
{
    size_t text = 0;
    for (struct walk walk = walk_over(container); walk_on(&walk);) {
        text += json_string_length(walk.value);
        if (is_container(walk.value) || walk.count > MAX_ON_ONE_LINE || text > MAX_TEXT_ON_ONE_LINE)
            return false;
    }
    return true;
}

static void write_plain(const json_t *json, FILE *stream)
{
    if (json_is_string(json))
        document_write_text(json_string_value(json), stream);
    else if (json_is_integer(json))
        fprintf(stream, "%" JSON_INTEGER_FORMAT, json_integer_value(json));
    else if (json_is_real(json))
        write_short(show_exact(json_real_value(json)).text, stream);
    else if (json_is_boolean(json))
        fputs(json_is_true(json) ? "true" : "false", stream);
    else
        fputs("null", stream);
}

struct output {
    FILE *stream;
    const struct deferred_object *deferred; /* those still to come */
    size_t deferred_count;
};

struct member_writer {
    struct output *output;
    int depth; /* of the container */
    bool one_line;
    size_t count; /* so far */
};

static void start_line(int depth, FILE *stream)
{
    putc_unlocked('\n', stream);
    for (int i = 0; i < depth; i++)
        write_short(INDENT, stream);
}

static void write_value(const json_t *json, int depth, struct output *output);

/* `key` is NULL in an array. */
static void write_item(struct member_writer *writer, const char *key, const json_t *value)
{
    FILE *stream = writer->output->stream;
    if (writer->count++ > 0)
        write_short(writer->one_line ? ", " : ",", stream);
    if (!writer->one_line)
        start_line(writer->depth + 1, stream);
    if (key) {
        document_write_text(key, stream);
        write_short(": ", stream);
    }
    write_value(value, writer->depth + 1, writer->output);
}

void document_write_member(struct member_writer *writer, const char *key, json_t *value)
{
    write_item(writer, key, value);
    json_decref(value);
}

static void write_value(const json_t *json, int depth, struct output *output)
{
    if (!is_container(json)) {
        write_plain(json, output->stream);
        return;
    }
    struct member_writer writer = {output, .depth = depth};
    putc_unlocked(json_is_object(json) ? '{' : '[', output->stream);
    if (output->deferred_count > 0 && output->deferred->stand_in == json) {
        const struct deferred_object *object = output->deferred++;
        output->deferred_count--;
        object->write_members(object, &writer);
    } else {
        writer.one_line = fits_one_line(json);
        for (struct walk walk = walk_over(json); walk_on(&walk);)
            write_item(&writer, walk.key, walk.value);
    }
    if (!writer.one_line && writer.count > 0)
        start_line(depth, output->stream);
    putc_unlocked(json_is_object(json) ? '}' : ']', output->stream);
}

void document_write(const json_t *json, FILE *stream)
{
    write_value(json, 0, &(struct output){.stream = stream});
    putc_unlocked('\n', stream);
}

void large_document_write(const struct large_document *document, FILE *stream)
{
    write_value(document->json, 0,
                &(struct output){stream, document->deferred.items, document->deferred.count});
    putc_unlocked('\n', stream);
}

void large_document_release(struct large_document *document)
{
    json_decref(document->json);
    free(document->deferred.items);
    *document = (struct large_document){0};
}

json_t *json_finite(double value)
{
    return isfinite(value) ? checked(json_real(value)) : json_null();
}

char *document_text(const json_t *json, size_t *length)
{
    char *text = NULL;
    FILE *stream = checked(open_memstream(&text, length));
    document_write(json, stream);
    fclose(stream);
    return checked(text);
}

uint64_t document_hash(uint64_t seed, const json_t *json)
{
    g_autofree char *text =
        json ? checked(json_dumps(json, JSON_ENCODE_ANY | JSON_COMPACT | JSON_SORT_KEYS)) : NULL;
    return hash_bytes(seed, text, text ? strlen(text) : 0);
}

void put(json_t *object, const char *key, json_t *value)
{
    if (json_object_set_new_nocheck(object, key, value) != 0)
        checked(NULL);
}

/* From a file to bytes, to UTF-8, to JSON. */
#include "support/document.h"

#include "support/decoder.h"
#include "support/json_advice.h"
#include "support/json_sharing.h"
#include "support/memory.h"
#include "support/names.h"
#include "support/quantity.h"
#include "support/sanitize.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A document in UTF-8, with a NUL after its end. */
struct source {
    char *text;
    size_t length;
    const char *name;
    struct podsim_error *err;
};

struct read_options {
    bool is_from_python;
    const char *shared_key; /* or NULL */
};

static bool refuse_file(const char *name, const char *cause, struct podsim_error *err)
{
    return podsim_fail(err, PODSIM_INVALID, "%s: %s", sanitize_path(name).text, cause);
}

static bool refuse_size(const char *name, struct podsim_error *err)
{
    return podsim_fail(err, PODSIM_INVALID, "%s: is too large; the limit is %d MiB",
                       sanitize_path(name).text, DOCUMENT_MAX_BYTES >> 20);
}

static bool refuse_at(const struct source *source, size_t offset, const char *cause)
{
    size_t line = 1;
    size_t column = 1;
    for (size_t i = 0; i < offset; i++) {
        if (source->text[i] == '\n') {
            line++;
            column = 1;
        } else if ((source->text[i] & 0xc0) != 0x80) {
            column++;
        }
    }
    podsim_fail(source->err, PODSIM_INVALID, "%s", cause);
    return fail_at(source->err, "%s:%zu:%zu", sanitize_path(source->name).text, line, column);
}

static bool decode_source(struct source *source, const char *bytes, size_t length)
{
    char *end = source->text;
    struct decoder *decoder = decoder_open(UNICODE_ONLY);
    bool is_whole = decode(decoder, &bytes, bytes + length, true, &end);
    decoder_close(decoder);
    source->length = strlen(source->text);
    if (source->text + source->length < end)
        return refuse_at(source, source->length, "found a NUL byte; this is not a JSON text file");
    if (!is_whole)
        return refuse_at(source, source->length,
                         "this is not UTF-8 text; if the file is in Windows-1252 or Latin-1, "
                         "save it as UTF-8");
    return source->text[strspn(source->text, JSON_SPACE)] ||
           refuse_file(source->name, "is empty; it should hold JSON", source->err);
}

static bool check_depth(const struct source *source)
{
    int depth = 0;
    bool quoted = false;
    for (size_t i = 0; i < source->length; i++) {
        char next = source->text[i];
        if (next == '"')
            quoted = !quoted;
        else if (quoted)
            i += next == '\\';
        else
            depth += (next == '[' || next == '{') - (next == ']' || next == '}');

        if (depth > DOCUMENT_MAX_DEPTH)
            return refuse_at(
                source, i,
                show_format("nested too deep; the limit is %d levels", DOCUMENT_MAX_DEPTH).text);
    }
    return true;
}

static void explain(const struct source *source, const json_error_t *error)
{
    if (json_error_code(error) == json_error_out_of_memory) {
        podsim_out_of_memory(source->err);
        return;
    }
    /* jansson stops just past the character that it could not accept. */
    size_t offset = error->position > 0 ? (size_t)error->position - 1 : 0;
    while (offset > 0 && (source->text[offset] & 0xc0) == 0x80)
        offset--;
    refuse_at(source, offset, json_advice(error, source->text, offset));
}

/* Each becomes a null of the same length, so that errors keep their places. */
static void blank_infinities(char *text)
{
    bool quoted = false;
    for (char *at = text; *at; at++) {
        if (*at == '"') {
            quoted = !quoted;
        } else if (quoted) {
            at += *at == '\\' && at[1];
        } else if (starts_with(at + (*at == '-'), "Infinity")) {
            memset(at, ' ', strlen("Infinity") + (*at == '-'));
            memcpy(at, (char[]){'n', 'u', 'l', 'l'}, 4);
        }
    }
}

static json_t *parse(const char *bytes, size_t length, const char *name,
                     struct read_options options, struct podsim_error *err)
{
    if (length > DOCUMENT_MAX_BYTES) {
        refuse_size(name, err);
        return NULL;
    }
    g_autofree char *text = allocate(DECODED_SIZE(length) + 1, 1);
    struct source source = {text, .name = name, .err = err};
    if (!decode_source(&source, bytes, length) || !check_depth(&source))
        return NULL;
    if (options.is_from_python)
        blank_infinities(text);
    json_t *json = options.shared_key ? json_parse_sharing(text, options.shared_key) : NULL;
    if (json)
        return json;
    json_error_t error;
    json = json_loads(text, JSON_DECODE_ANY | JSON_REJECT_DUPLICATES, &error);
    if (!json)
        explain(&source, &error);
    return json;
}

json_t *document_parse(const char *bytes, size_t length, const char *name, struct podsim_error *err)
{
    return parse(bytes, length, name, (struct read_options){0}, err);
}

static bool measure_file(int file, const char *path, size_t *size, struct podsim_error *err)
{
    struct stat status;
    if (fstat(file, &status) != 0)
        return refuse_file(path, strerror(errno), err);
    if (S_ISDIR(status.st_mode))
        return refuse_file(path, "is a directory; name a JSON file", err);
    if (!S_ISREG(status.st_mode))
        return refuse_file(path, "is a pipe or a device; save the JSON to a file first", err);
    if (status.st_size > DOCUMENT_MAX_BYTES)
        return refuse_size(path, err);
    *size = (size_t)status.st_size;
    return true;
}

static json_t *read_file(int file, const char *path, struct read_options options,
                         struct podsim_error *err)
{
    size_t size = 0;
    if (!measure_file(file, path, &size, err))
        return NULL;

    g_autofree char *bytes = allocate(size, 1);
    size_t used = 0;
    ssize_t got = 0;
    while (used < size && (got = read(file, bytes + used, size - used)) > 0)
        used += (size_t)got;
    if (got >= 0)
        return parse(bytes, used, path, options, err);
    refuse_file(path, strerror(errno), err);
    return NULL;
}

static json_t *load(const char *path, struct read_options options, struct podsim_error *err)
{
    /* Without O_NONBLOCK, opening a FIFO would wait for a writer. */
    int file = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (file < 0) {
        refuse_file(path, strerror(errno), err);
        return NULL;
    }
    json_t *json = read_file(file, path, options, err);
    close(file);
    return json;
}

json_t *document_load(const char *path, struct podsim_error *err)
{
    return load(path, (struct read_options){0}, err);
}

json_t *document_load_from_python(const char *path, struct podsim_error *err)
{
    return load(path, (struct read_options){.is_from_python = true}, err);
}

json_t *document_load_sharing(const char *path, const char *key, struct podsim_error *err)
{
    return load(path, (struct read_options){.shared_key = key}, err);
}

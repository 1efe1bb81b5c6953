#include "support/text_file.h"

#include "support/decoder.h"
#include "support/memory.h"
#include "support/names.h"
#include "support/sanitize.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum {
    CHUNK = 1 << 16,
    WINDOW = 2 * TEXT_MAX_LINE + DECODED_SIZE(CHUNK), /* twice, so that text is moved once */
    BYTE_ORDER_MARK = 0xfeff,
    ESCAPE = 0x1b,
};

struct text_file {
    const char *path;
    struct podsim_error *err;
    gzFile source;
    struct decoder *decoder;
    uint64_t unpacked;
    bool drained; /* the source has no more */
    bool failed;
    bool after_return;
    bool in_escape;
    long line;

    size_t raw_length;
    char raw[CHUNK + 1];

    size_t start;
    size_t end;
    char window[WINDOW + 1];
};

bool text_fail(struct text_file *file, long line, const char *format, ...)
{
    if (file->failed)
        return false;
    file->failed = file->drained = true;
    file->start = file->end = file->raw_length = 0;

    char cause[sizeof file->err->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    podsim_fail(file->err, PODSIM_INVALID, "%s", cause);
    return line > 0 ? fail_at(file->err, "%s:%ld", sanitize_path(file->path).text, line)
                    : fail_at(file->err, "%s", sanitize_path(file->path).text);
}

/* zlib passes a file that is not gzipped through as it is. */
static void read_chunk(struct text_file *file)
{
    unsigned room = CHUNK - (unsigned)file->raw_length;
    int got = gzread(file->source, file->raw + file->raw_length, room);
    int code = Z_OK;
    gzerror(file->source, &code);
    if (code != Z_OK) {
        text_fail(file, 0, "%s",
                  code == Z_ERRNO ? strerror(errno) : "the gzip data is damaged or cut short");
        return;
    }
    file->drained = (unsigned)got < room;
    file->raw_length += (size_t)got;
    file->raw[file->raw_length] = '\0';
    file->unpacked += (uint64_t)got;
    if (file->unpacked > (uint64_t)TEXT_MAX_GIB << 30)
        text_fail(file, 0, "is too large; the limit is %d GiB, unpacked", TEXT_MAX_GIB);
}

/* Follows a terminal's colour codes, such as ESC[1;32m, which end at their first letter. */
static bool is_in_escape(struct text_file *file, uint32_t code)
{
    bool inside = code == ESCAPE || (file->in_escape && code > ' ');
    file->in_escape = inside && (code < '@' || code == '[');
    return inside;
}

/* Marks are dropped anywhere, since files are joined with cat. */
static void put_character(struct text_file *file, uint32_t code)
{
    if (is_in_escape(file, code))
        return;
    bool completes_line_end = code == '\n' && file->after_return;
    file->after_return = code == '\r';
    if (code != 0 && code != BYTE_ORDER_MARK && !completes_line_end)
        file->end += g_unichar_to_utf8(code == '\r' ? '\n' : code, file->window + file->end);
}

/* The text is decoded into the window, and cleaned where it lies. */
static void decode_chunk(struct text_file *file)
{
    const char *rest = file->raw;
    char *next = file->window + file->end;
    char *end = next;
    decode(file->decoder, &rest, file->raw + file->raw_length, file->drained, &end);
    file->raw_length -= (size_t)(rest - file->raw);
    memmove(file->raw, rest, file->raw_length);

    for (*end = '\0'; next < end;) {
        /* 0xef starts a byte-order mark. */
        size_t plain = file->after_return || file->in_escape ? 0 : strcspn(next, "\r\033\xef");
        memmove(file->window + file->end, next, plain);
        file->end += plain;
        uint32_t code = g_utf8_get_char(next + plain);
        next = g_utf8_next_char(next + plain);
        if (next <= end)
            put_character(file, code);
    }
}

static void refill(struct text_file *file)
{
    file->end -= file->start;
    memmove(file->window, file->window + file->start, file->end);
    file->start = 0;
    while (!file->drained && file->end + DECODED_SIZE(CHUNK) <= WINDOW) {
        read_chunk(file);
        decode_chunk(file);
    }
    file->window[file->end] = '\0';
}

static void refuse_binary(struct text_file *file)
{
    static const struct {
        const char *magic;
        const char *cause;
    } kinds[] = {
        {"PK\3\4", "is a workbook or a zip archive; save it as CSV, or unpack it"},
        {"\xd0\xcf\x11\xe0", "is a workbook; save it as CSV"},
        {"PAR1\x15", "is a Parquet file; save it as CSV"},
        {"BZh9", "is packed with bzip2; unpack it, or use gzip"},
        {"\3757zXZ", "is packed with xz; unpack it, or use gzip"},
        {"\x28\xb5\x2f\xfd", "is packed with zstd; unpack it, or use gzip"},
    };
    for (size_t i = 0; i < LENGTH(kinds); i++)
        if (starts_with(file->raw, kinds[i].magic))
            text_fail(file, 0, "%s", kinds[i].cause);
}

static bool open_source(struct text_file *file)
{
    /* Without O_NONBLOCK, opening a FIFO would wait for a writer. */
    int descriptor = open(file->path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        return text_fail(file, 0, "%s", strerror(errno));
    file->source = checked(gzdopen(descriptor, "rb"));

    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return text_fail(file, 0, "%s", strerror(errno));
    if (S_ISDIR(status.st_mode))
        return text_fail(file, 0, "is a directory; name a file");
    return S_ISREG(status.st_mode) ||
           text_fail(file, 0, "is a pipe or a device; save the text to a file first");
}

struct text_file *text_open(const char *path, struct podsim_error *err)
{
    struct text_file *file = allocate(1, sizeof *file);
    file->path = path;
    file->err = err;
    file->line = 1;
    file->decoder = decoder_open(UNICODE_OR_LATIN1);
    if (open_source(file)) {
        read_chunk(file);
        refuse_binary(file);
        decode_chunk(file);
        refill(file);
    }
    if (!file->failed)
        return file;
    text_close(file);
    return NULL;
}

bool text_close(struct text_file *file)
{
    bool ok = !file->failed;
    if (file->source)
        gzclose(file->source);
    decoder_close(file->decoder);
    free(file);
    return ok;
}

const char *text_ahead(const struct text_file *file)
{
    return file->failed ? "" : file->window + file->start;
}

size_t text_ahead_length(const struct text_file *file)
{
    return file->end - file->start;
}

bool text_skip(struct text_file *file, size_t length)
{
    if (length > TEXT_MAX_LINE)
        return text_fail(file, file->line, "the line is too long; the limit is %d MiB",
                         TEXT_MAX_LINE >> 20);
    if (file->failed)
        return false;

    const char *next = text_ahead(file);
    const char *end = next + length;
    for (; (next = memchr(next, '\n', (size_t)(end - next))); next++)
        file->line++;
    file->start += length;
    if (!file->drained && text_ahead_length(file) <= TEXT_MAX_LINE)
        refill(file);
    return !file->failed;
}

long text_line(const struct text_file *file)
{
    return file->line;
}

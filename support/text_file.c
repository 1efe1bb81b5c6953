#include "support/text_file.h"

#include "support/memory.h"
#include "support/names.h"
#include "support/sanitize.h"
#include "support/utf16.h"
#include "support/utf8.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum {
    CHUNK = 1 << 16,
    /* Twice a line, so that text is moved once; and a chunk may double as it is decoded. */
    WINDOW = 2 * TEXT_MAX_LINE + 2 * CHUNK,
    ESCAPE = 0x1b,
};

struct text_file {
    const char *path;
    struct podsim_error *err;
    gzFile source;
    enum encoding encoding;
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

/* A byte that cannot be UTF-8 is taken as Latin-1. */
static size_t decode_utf8(const char *bytes, uint32_t *code)
{
    size_t length = utf8_decode(bytes, code);
    if (length == 0)
        *code = (unsigned char)*bytes;
    return length > 0 ? length : 1;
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
        file->end += utf8_encode(code == '\r' ? '\n' : code, file->window + file->end);
}

/* Nearly all text needs no decoding. Returns how much of it was copied. */
static size_t copy_ascii(struct text_file *file, const char *bytes, size_t length)
{
    size_t plain = 0;
    while (plain < length && ((signed char)bytes[plain] >= ' ' || bytes[plain] == '\n'))
        plain++;
    memcpy(file->window + file->end, bytes, plain);
    file->end += plain;
    return plain;
}

/* The chunk's last bytes wait for the next one, which may hold the rest of their character. */
static void decode_chunk(struct text_file *file)
{
    size_t whole = file->drained ? file->raw_length : file->raw_length - UTF8_MAX_BYTES;
    size_t done = 0;
    while (done < whole) {
        if (file->encoding == UTF8 && !file->after_return && !file->in_escape)
            done += copy_ascii(file, file->raw + done, whole - done - 1);
        const char *next = file->raw + done;
        uint32_t code;
        done += file->encoding == UTF8
                    ? decode_utf8(next, &code)
                    : utf16_decode(next, file->raw_length - done, file->encoding, &code);
        bool is_half_a_pair = code >= 0xd800 && code <= 0xdfff;
        put_character(file, is_half_a_pair ? REPLACEMENT_CHARACTER : code);
    }
    file->raw_length -= done;
    memmove(file->raw, file->raw + done, file->raw_length);
}

static void refill(struct text_file *file)
{
    file->end -= file->start;
    memmove(file->window, file->window + file->start, file->end);
    file->start = 0;
    while (!file->drained && file->end + 2 * CHUNK <= WINDOW) {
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
    if (open_source(file)) {
        read_chunk(file);
        refuse_binary(file);
        file->encoding = encoding_of(file->raw, file->raw_length);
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

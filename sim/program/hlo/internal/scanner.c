#include "sim/program/hlo/internal/scanner.h"

#include "sim/program/hlo/internal/limits.h"
#include "support/sanitize.h"

#include <glib.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    STRIDE = TEXT_MAX_LINE / 2, /* which leaves as much again to look ahead in */
    KEPT_BYTES = 4096,          /* of a string or a literal */
};

static void look_ahead(struct scanner *scanner)
{
    size_t length = text_ahead_length(scanner->file);
    scanner->next = length > 0 ? text_ahead(scanner->file) : "";
    scanner->refill_at = scanner->next + MIN(length, STRIDE);
}

bool scanner_open(struct scanner *scanner, const char *path, struct podsim_error *err)
{
    *scanner = (struct scanner){text_open(path, err), .line = 1};
    if (scanner->file)
        look_ahead(scanner);
    return scanner->file != NULL;
}

bool scanner_close(struct scanner *scanner)
{
    free(scanner->token.items);
    return text_close(scanner->file);
}

bool scan_fail(struct scanner *scanner, const char *format, ...)
{
    char cause[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    bool is_cut_short = scanner->ending && text_ahead_length(scanner->file) <= TEXT_MAX_LINE &&
                        !strchr(scanner->next, '}');
    text_fail(scanner->file, scanner->line, "%s", is_cut_short ? scanner->ending : cause);
    look_ahead(scanner);
    return false;
}

static inline char take(struct scanner *scanner)
{
    char taken = *scanner->next;
    if (!taken)
        return 0;
    scanner->line += taken == '\n' && scanner->next[1];
    if (++scanner->next == scanner->refill_at) {
        text_skip(scanner->file, (size_t)(scanner->next - text_ahead(scanner->file)));
        look_ahead(scanner);
    }
    return taken;
}

static bool skip_comment(struct scanner *scanner)
{
    if (scanner->next[0] != '/' || (scanner->next[1] != '*' && scanner->next[1] != '/'))
        return false;
    take(scanner);
    if (take(scanner) == '/') {
        while (*scanner->next && *scanner->next != '\n')
            take(scanner);
        return true;
    }
    while (*scanner->next && !(take(scanner) == '*' && *scanner->next == '/'))
        continue;
    take(scanner);
    return true;
}

/* Text that is copied from a web page is indented with no-break spaces. */
static bool skip_space(struct scanner *scanner)
{
    if (scanner->next[0] == '\xc2' && scanner->next[1] == '\xa0')
        take(scanner);
    else if (!g_ascii_isspace(*scanner->next))
        return false;
    take(scanner);
    return true;
}

char scan_peek(struct scanner *scanner)
{
    while (skip_space(scanner) || skip_comment(scanner))
        continue;
    return *scanner->next;
}

bool scan_accept(struct scanner *scanner, char wanted)
{
    return scan_peek(scanner) == wanted && take(scanner);
}

static bool fail_expecting(struct scanner *scanner, const char *what)
{
    char *found = g_strndup(scanner->next, MIN(strcspn(scanner->next, "\n"), 30));
    scan_fail(scanner, "expected %s, found \"%s\"", what, sanitize(found).text);
    g_free(found);
    return false;
}

bool scan_expect(struct scanner *scanner, char wanted)
{
    return scan_accept(scanner, wanted) ||
           fail_expecting(scanner, (const char[]){'"', wanted, '"', 0});
}

static size_t word_length(const char *text)
{
    size_t length = 0;
    while (length <= HLO_MAX_NAME && (g_ascii_isalnum(text[length]) || text[length] == '_' ||
                                      text[length] == '.' || text[length] == '-'))
        length++;
    return length;
}

bool scan_keyword(struct scanner *scanner, const char *word)
{
    size_t length = strlen(word);
    if (scan_peek(scanner) != *word || word_length(scanner->next) != length ||
        memcmp(scanner->next, word, length) != 0)
        return false;
    while (length-- > 0)
        take(scanner);
    return true;
}

static inline void keep(struct scanner *scanner, char character)
{
    APPEND(scanner->token, character);
}

static const char *finish_token(struct scanner *scanner)
{
    keep(scanner, 0);
    return scanner->token.items;
}

const char *scan_word(struct scanner *scanner, const char *what)
{
    scan_accept(scanner, '%');
    size_t length = word_length(scanner->next);
    if (length == 0 || length > HLO_MAX_NAME) {
        if (length == 0)
            fail_expecting(scanner, what);
        else
            scan_fail(scanner, "a name is too long; the limit is %d characters", HLO_MAX_NAME);
        return NULL;
    }
    for (scanner->token.count = 0; length > 0; length--)
        keep(scanner, take(scanner));
    return finish_token(scanner);
}

/* The rest of a string, after its opening quote. Older dumps write all of `backend_config` as one,
 * with a kernel's cost after its code, so its end is kept as well as its start. */
static void keep_string(struct scanner *scanner)
{
    size_t tail = scanner->token.count + KEPT_BYTES;
    for (bool is_escaped = false; *scanner->next;) {
        char character = take(scanner);
        keep(scanner, character);
        if (character == '"' && !is_escaped)
            return;
        is_escaped = character == '\\' && !is_escaped;
        if (scanner->token.count == tail + 2 * (size_t)KEPT_BYTES) {
            char *kept = scanner->token.items + tail;
            memcpy(kept, kept + KEPT_BYTES, KEPT_BYTES);
            scanner->token.count -= KEPT_BYTES;
        }
    }
}

static int nesting_of(char character)
{
    return (character == '(' || character == '[' || character == '{') -
           (character == ')' || character == ']' || character == '}');
}

/* One character, a string, or brackets with all that is between them, up to `most` bytes. */
static bool keep_piece(struct scanner *scanner, size_t most)
{
    long depth = 0;
    do {
        if (skip_comment(scanner))
            continue;
        char character = take(scanner);
        if (!character)
            return scan_fail(scanner, "a bracket is not closed");
        keep(scanner, character);
        if (character == '"')
            keep_string(scanner);
        depth += nesting_of(character);
        scanner->token.count = MIN(scanner->token.count, most);
        if (scanner->token.count > HLO_MAX_VALUE_BYTES)
            return scan_fail(scanner, "a value is too long; the limit is %d MiB",
                             HLO_MAX_VALUE_BYTES >> 20);
    } while (depth > 0);
    return true;
}

static bool ends_value(char character)
{
    return !character || character == ',' || g_ascii_isspace(character) ||
           nesting_of(character) < 0;
}

const char *scan_value(struct scanner *scanner)
{
    scanner->token.count = 0;
    if (ends_value(scan_peek(scanner))) {
        fail_expecting(scanner, "a value");
        return NULL;
    }
    while (!ends_value(*scanner->next))
        if (!keep_piece(scanner, SIZE_MAX))
            return NULL;
    return finish_token(scanner);
}

bool scan_is_at_shape(struct scanner *scanner)
{
    return scan_peek(scanner) == '(' || scanner->next[word_length(scanner->next)] == '[';
}

/* A computation's body may follow its result's shape with no space between. */
static bool is_at_layout(const struct scanner *scanner)
{
    return scanner->next[0] == '{' && scanner->next[1] && strchr("0123456789:}", scanner->next[1]);
}

const char *scan_shape(struct scanner *scanner)
{
    if (!scan_is_at_shape(scanner)) {
        fail_expecting(scanner, "a shape");
        return NULL;
    }
    scanner->token.count = 0;
    for (size_t length = word_length(scanner->next); length > 0; length--)
        keep(scanner, take(scanner));
    if (!keep_piece(scanner, SIZE_MAX) || (is_at_layout(scanner) && !keep_piece(scanner, SIZE_MAX)))
        return NULL;
    return finish_token(scanner);
}

const char *scan_brackets(struct scanner *scanner)
{
    scanner->token.count = 0;
    if (nesting_of(scan_peek(scanner)) <= 0) {
        fail_expecting(scanner, "a bracket");
        return NULL;
    }
    return keep_piece(scanner, KEPT_BYTES) ? finish_token(scanner) : NULL;
}

#include "support/sanitize.h"

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum { SANITIZED_BYTES = 84 };

static const char ellipsis[] = "...";

static bool is_control(uint32_t code)
{
    bool reorders = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
    return code < 0x20 || (code >= 0x7f && code < 0xa0) || reorders;
}

void copy_printable(char *out, size_t size, const char *text)
{
    size_t room = strnlen(text, size) < size ? size - 1 : size - sizeof ellipsis;
    size_t used = 0;
    while (*text) {
        uint32_t code = *text & 0x80 ? g_utf8_get_char_validated(text, -1) : (uint32_t)*text;
        bool is_valid = code <= 0x10ffff;
        bool printable = is_valid && !is_control(code);
        size_t length = is_valid ? (size_t)(g_utf8_next_char(text) - text) : 1;
        size_t written = printable ? length : 1;
        if (used + written > room) {
            memcpy(out + used, ellipsis, sizeof ellipsis);
            return;
        }
        memcpy(out + used, printable ? text : "?", written);
        used += written;
        text += length;
    }
    out[used] = '\0';
}

struct sanitized_text sanitize(const char *text)
{
    struct sanitized_text safe;
    copy_printable(safe.text, SANITIZED_BYTES, text);
    return safe;
}

struct sanitized_text sanitize_path(const char *path)
{
    struct sanitized_text safe;
    size_t length = strlen(path);
    size_t used = 0;
    if (length >= sizeof safe.text) {
        used = strlen(ellipsis);
        memcpy(safe.text, ellipsis, used);
        path += length - (sizeof safe.text - sizeof ellipsis);
    }
    copy_printable(safe.text + used, sizeof safe.text - used, path);
    return safe;
}

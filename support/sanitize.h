/* A user's text made fit for a message: short, valid UTF-8 and free of control characters. */
#ifndef SUPPORT_SANITIZE_H
#define SUPPORT_SANITIZE_H

#include <stddef.h>

/* Returned by value, so that it can go straight into printf: sanitize(name).text */
struct sanitized_text {
    char text[256];
};

/* Keeps the first 80 bytes or so. */
struct sanitized_text sanitize(const char *text);

/* Keeps as much of the end as fits, since that names the file. */
struct sanitized_text sanitize_path(const char *path);

/* Copies `text` into the `size` bytes at `out`, with '?' for whatever a terminal should not be
 * sent, and "..." for what does not fit. */
void copy_printable(char *out, size_t size, const char *text);

#endif

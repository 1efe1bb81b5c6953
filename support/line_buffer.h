/* Gathers the short pieces of a line for one write. Results hold millions of pieces, and a call to
 * stdio costs more than making one. */
#ifndef SUPPORT_LINE_BUFFER_H
#define SUPPORT_LINE_BUFFER_H

#include "support/quantity.h"

#include <stdio.h>
#include <string.h>

/* Set the stream, and zero the rest. A line may be longer than `text`. */
struct line_buffer {
    FILE *stream;
    size_t length;
    char text[320];
};

/* The same without zeroing the text, for one that is made for each line. */
static inline void line_open(struct line_buffer *line, FILE *stream)
{
    line->stream = stream;
    line->length = 0;
}

static inline void line_flush(struct line_buffer *line)
{
    fwrite(line->text, 1, line->length, line->stream);
    line->length = 0;
}

static inline void line_put_bytes(struct line_buffer *line, const char *bytes, size_t size)
{
    if (size <= sizeof line->text - line->length) {
        memcpy(line->text + line->length, bytes, size);
        line->length += size;
    } else {
        line_flush(line);
        fwrite(bytes, 1, size, line->stream);
    }
}

static inline void line_put(struct line_buffer *line, const char *text)
{
    line_put_bytes(line, text, strlen(text));
}

/* As show_exact has it. */
static inline void line_put_exact(struct line_buffer *line, double value)
{
    if (sizeof line->text - line->length < sizeof(struct short_text))
        line_flush(line);
    line->length = put_exact(line->text + line->length, value) - line->text;
}

#endif

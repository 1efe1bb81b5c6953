/* Turns a user's bytes into UTF-8. ICU detects the encoding and converts it. */
#ifndef SUPPORT_DECODER_H
#define SUPPORT_DECODER_H

#include <stdbool.h>
#include <stddef.h>

/* The room that the text of that many bytes may need. */
#define DECODED_SIZE(length) (4 * ((length) + 1))

enum encodings {
    UNICODE_ONLY,      /* UTF-8 or UTF-16; a malformed character stops the decoding */
    UNICODE_OR_LATIN1, /* a malformed byte is spelt out, as in \xE9, so names stay distinct */
};

struct decoder *decoder_open(enum encodings accepted);
void decoder_close(struct decoder *decoder);

/* Moves `*bytes` past what it has decoded, and `*out` past the text, which has no leading
 * byte-order mark. Unless `is_last`, it leaves a few bytes, with which the next block must start.
 * False if it stopped at a malformed character. */
bool decode(struct decoder *decoder, const char **bytes, const char *end, bool is_last, char **out);

#endif

/* Cuts HLO text into words, punctuation and whole values. It streams, so a line may be of any
 * length. After a failure the text seems to have ended. */
#ifndef SIM_PROGRAM_HLO_INTERNAL_SCANNER_H
#define SIM_PROGRAM_HLO_INTERNAL_SCANNER_H

#include "support/memory.h"
#include "support/text_file.h"

struct scanner {
    struct text_file *file;
    const char *next;
    const char *refill_at;
    long line;
    LIST(char) token;
    const char *ending; /* what to say if the text ends too soon, or NULL */
};

bool scanner_open(struct scanner *scanner, const char *path, struct podsim_error *err);

/* False if anything has failed. */
bool scanner_close(struct scanner *scanner);

/* Moves past spaces and comments, and returns the next character: 0 at the end. */
char scan_peek(struct scanner *scanner);

bool scan_accept(struct scanner *scanner, char wanted);
bool scan_expect(struct scanner *scanner, char wanted);

/* Takes this word if it is next. */
bool scan_keyword(struct scanner *scanner, const char *word);

/* These return text that lasts until the next of them, or NULL after a failure. */

/* A name, less its '%', or a number. `what` is for the error if there is none. */
const char *scan_word(struct scanner *scanner, const char *what);

/* An attribute's value: all up to a space or comma outside brackets and strings. Of a long string,
 * such as a kernel's code, only the start and the end are kept. */
const char *scan_value(struct scanner *scanner);

/* An array's or a tuple's shape, with its layouts. */
const char *scan_shape(struct scanner *scanner);

/* A pair of brackets, with no more than the start of what is between them. */
const char *scan_brackets(struct scanner *scanner);

/* Whether a shape is next, rather than a name. */
bool scan_is_at_shape(struct scanner *scanner);

/* Fails at the current line, or with `ending` if no brace closes after it. Returns false. */
bool scan_fail(struct scanner *scanner, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

#endif

/* podsim's own names, which ignore case, '-' and '_'. */
#ifndef SUPPORT_NAMES_H
#define SUPPORT_NAMES_H

#include "podsim/error.h"

#include <stddef.h>

bool same_name(const char *a, const char *b);

/* For any text, and so letter for letter. */
bool starts_with(const char *text, const char *start);

/* The index of `name` in the NULL-terminated `names`, or -1. */
int find_name(const char *const *names, const char *name);

/* The name that `wrong` most likely misspells, or NULL if none is close. */
const char *nearest_name(const char *const *names, const char *wrong);

/* Stores the index of `name`, or fails with: unknown WHAT "NAME"; did you mean "X"?
 * When no name is close, the message lists them all. */
bool choose_name(const char *const *names, const char *name, const char *what, int *index,
                 struct podsim_error *err);

/* Puts "PLACE: " before the message in `err`, and returns false. */
bool fail_at(struct podsim_error *err, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

#endif

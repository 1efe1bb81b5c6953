/* A file in memory, for readers that take a path. It lasts as long as the test's process. */
#ifndef TESTS_SCRATCH_FILE_H
#define TESTS_SCRATCH_FILE_H

#include "support/quantity.h"

#include <check.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Returns its path. */
static inline struct short_text scratch_bytes(const void *bytes, size_t size)
{
    int file = memfd_create("scratch", 0);
    ck_assert(file >= 0 && write(file, bytes, size) == (ssize_t)size);
    return show_format("/proc/self/fd/%d", file);
}

static inline struct short_text scratch_file(const char *text)
{
    return scratch_bytes(text, strlen(text));
}

#endif

/* A list that owns its texts. */
#ifndef ANALYSIS_STUDY_TEXTS_H
#define ANALYSIS_STUDY_TEXTS_H

#include <stddef.h>

/* Start from all zeroes. */
struct texts {
    char **items;
    size_t count;
    size_t capacity;
};

/* With spaces between them. The caller frees it. */
char *texts_joined(const struct texts *texts);

void texts_release(struct texts *texts);

#endif

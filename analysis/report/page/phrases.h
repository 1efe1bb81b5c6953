/* Names and reasons, each as a wording and a number: eval#17 and eval#18 share their text. */
#ifndef ANALYSIS_REPORT_PAGE_PHRASES_H
#define ANALYSIS_REPORT_PAGE_PHRASES_H

#include "analysis/report/page/packed.h"
#include "analysis/report/page/pool.h"

#include <stdbool.h>

/* All zeroes is no text. */
struct phrase {
    int wording; /* in the pool */
    int number;  /* -1 for a text without digits */
};

/* `text` may be NULL. */
struct phrase phrase_of(struct pool *wordings, const char *text);

/* The caller frees it. */
char *phrase_text(const struct pool *wordings, struct phrase phrase);

void pack_phrase(struct packed *packed, const struct pool *wordings, struct phrase phrase);

/* Puts it on the page, and returns the bytes that this adds at the least. */
size_t phrase_use(const struct pool *wordings, struct phrase phrase);

/* The bytes that the used wordings take in full, beyond that least. */
size_t wordings_extra_bytes(const struct pool *wordings);

/* The used wordings. To keep within `most_bytes`, the middle is cut from those that are long for
 * how often they are used. */
json_t *wordings_json(const struct pool *wordings, size_t most_bytes, size_t *shortened);

#endif

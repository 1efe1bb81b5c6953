/* Names and reasons, each as a template and a number: eval#17 and eval#18 share their text. */
#ifndef ANALYSIS_REPORT_PAGE_TEXT_REF_H
#define ANALYSIS_REPORT_PAGE_TEXT_REF_H

#include "analysis/report/page/packed.h"
#include "analysis/report/page/string_table.h"

#include <stdbool.h>

/* All zeroes is no text. */
struct text_ref {
    int template_id; /* in the table of templates */
    int number;      /* -1 for a text without digits */
};

/* `text` may be NULL. */
struct text_ref text_ref_of(struct string_table *templates, const char *text);

/* The caller frees it. */
char *text_ref_expand(const struct string_table *templates, struct text_ref ref);

void pack_text_ref(struct packed *packed, const struct string_table *templates,
                   struct text_ref ref);

/* Puts it on the page, and returns the bytes that this adds at the least. */
size_t text_ref_use(const struct string_table *templates, struct text_ref ref);

/* The bytes that the used templates take in full, beyond that least. */
size_t templates_extra_bytes(const struct string_table *templates);

/* The used templates. To keep within `most_bytes`, the middle is cut from those that are long for
 * how often they are used. */
json_t *templates_json(const struct string_table *templates, size_t most_bytes, size_t *shortened);

#endif

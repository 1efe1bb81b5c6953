/* Reads stored results back. They can be larger than a document may be, so they are streamed. */
#ifndef ANALYSIS_REPORT_PAGE_STORED_H
#define ANALYSIS_REPORT_PAGE_STORED_H

#include "support/text_file.h"

#include <jansson.h>

/* Must read the value ahead. `key` is NULL in an array. */
typedef void entry_reader(void *context, struct text_file *file, const char *key);

/* Calls `read` at each entry of the array or object ahead. False if neither is ahead. */
bool stored_entries(struct text_file *file, entry_reader *read, void *context);

/* The value ahead, of any size; NULL after a mistake. */
json_t *stored_value(struct text_file *file);
void stored_skip(struct text_file *file);

/* Calls `read` at each member of a file, and checks the `format` that this leaves in `document`. */
bool stored_read(const char *path, entry_reader *read, void *context, json_t *document,
                 int newest_format, struct podsim_error *err);

#endif

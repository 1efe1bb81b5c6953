/* Where a command's JSON document goes: to standard output with --json, to a file with --out. */
#ifndef CLI_COMMON_PUBLISH_H
#define CLI_COMMON_PUBLISH_H

#include "cli/common/options.h"

#include <jansson.h>
#include <stdio.h>

#define OUT_FILE_OPTION                                                                            \
    {                                                                                              \
        "out", "FILE", .help = "write the JSON document to a file", .writes = true                 \
    }

/* Each takes over `document`. The first is for a command whose --out means something else. */
void print_document(json_t *document);
bool publish(const struct arguments *arguments, json_t *document, struct podsim_error *err);

/* The same for a document too large to hold, which `write` may be asked for twice. */
bool publish_stream(const struct arguments *arguments, void (*write)(void *context, FILE *stream),
                    void *context, struct podsim_error *err);

#endif

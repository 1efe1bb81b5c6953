/* JSON files, in and out. */
#ifndef SUPPORT_DOCUMENT_H
#define SUPPORT_DOCUMENT_H

#include "podsim/error.h"
#include "support/line_buffer.h"
#include "support/memory.h"

#include <jansson.h>
#include <stdint.h>
#include <stdio.h>

enum { DOCUMENT_MAX_BYTES = 64 << 20, DOCUMENT_MAX_DEPTH = 32 };

/* Reads UTF-8 or UTF-16, with or without a byte-order mark. Errors are PODSIM_INVALID and start
 * with "FILE:LINE:COLUMN: " or "FILE: ". A repeated key is an error. */
json_t *document_load(const char *path, struct podsim_error *err);

/* The same for a file that Python wrote, in which Infinity is read as null. */
json_t *document_load_from_python(const char *path, struct podsim_error *err);

/* As document_load, with like values of a key held once, as json_sharing.h describes. */
json_t *document_load_sharing(const char *path, const char *key, struct podsim_error *err);

/* As document_load, for bytes in memory; `name` stands for the file in errors. */
json_t *document_parse(const char *bytes, size_t length, const char *name,
                       struct podsim_error *err);

/* Writes indented JSON and a newline, with keys in the order of insertion and reals in their
 * shortest exact form. An array or object of a few plain values stays on one line. The caller
 * checks the stream for errors. */
void document_write(const json_t *json, FILE *stream);

/* The same as new text, whose length is stored. */
char *document_text(const json_t *json, size_t *length);

struct member_writer;

/* An object with too many members to hold, each an object or an array. They are made as they are
 * written. Its stand-in has only those that other readers need. */
struct deferred_object {
    const json_t *stand_in;
    void (*write_members)(const struct deferred_object *self, struct member_writer *writer);
    const void *context;
    size_t index; /* for `write_members` too */
};

/* Takes over `value`. */
void document_write_member(struct member_writer *writer, const char *key, json_t *value);

/* A document with such objects, which are listed in the order of the text. */
struct large_document {
    json_t *json;
    LIST(struct deferred_object) deferred;
};

void large_document_write(const struct large_document *document, FILE *stream);
void large_document_release(struct large_document *document);

/* Write `text` as a JSON string. */
void document_write_text(const char *text, FILE *stream);
void document_put_text(struct line_buffer *line, const char *text);

/* As hash_bytes, whatever the order of keys. `json` may be NULL. */
uint64_t document_hash(uint64_t seed, const json_t *json);

/* Sets a key, taking over `value`. */
void put(json_t *object, const char *key, json_t *value);

/* A real, or null for NaN and infinities. */
json_t *json_finite(double value);

#endif

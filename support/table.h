/* A hash table from byte strings to pointers. It copies keys. Start from all zeroes. */
#ifndef SUPPORT_TABLE_H
#define SUPPORT_TABLE_H

#include <stddef.h>
#include <stdint.h>

struct table {
    void *set; /* a GHashTable */
    size_t count;
};

/* Where the key's value is kept: NULL for a new key. The place stays valid until release. */
void **table_place(struct table *table, const void *key, size_t size);

/* The key's value, or NULL. */
void *table_find(const struct table *table, const void *key, size_t size);

/* For numbering keys: the key's number, which is `next` if the key is new. Release with free. */
int table_number(struct table *table, const void *key, size_t size, size_t next);

/* Empties the table, passing each value to `release_value` unless that is NULL. */
void table_release(struct table *table, void (*release_value)(void *));

/* These never change: they seed the random streams, and users' baselines store them. */
uint64_t hash_mix(uint64_t value);
uint64_t hash_bytes(uint64_t seed, const void *bytes, size_t size);

#endif

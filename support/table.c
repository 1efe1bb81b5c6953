#include "support/table.h"

#include "support/memory.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>

struct entry {
    const void *key; /* in a table, the copy that follows this struct */
    size_t size;
    void *value;
};

/* The finaliser of SplitMix64 (Steele, Lea and Flood, 2014). */
uint64_t hash_mix(uint64_t value)
{
    value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9U;
    value = (value ^ (value >> 27)) * 0x94d049bb133111ebU;
    return value ^ (value >> 31);
}

uint64_t hash_bytes(uint64_t seed, const void *bytes, size_t size)
{
    const unsigned char *next = bytes;
    uint64_t hash = hash_mix(hash_mix(seed + 1) + size);
    for (; size >= sizeof(uint64_t); size -= sizeof(uint64_t), next += sizeof(uint64_t)) {
        uint64_t word;
        memcpy(&word, next, sizeof word);
        hash = hash_mix(hash + word);
    }
    uint64_t rest = 0;
    for (size_t i = 0; i < size; i++)
        rest |= (uint64_t)next[i] << (8 * i);
    return hash_mix(hash + rest);
}

/* Keys are often hundreds of bytes, and a table needs less mixing than hash_bytes gives. */
static guint hash_entry(const void *pointer)
{
    const struct entry *entry = pointer;
    const unsigned char *next = entry->key;
    uint64_t hash = entry->size;
    size_t left = entry->size;
    for (uint64_t word; left >= sizeof word; left -= sizeof word, next += sizeof word) {
        memcpy(&word, next, sizeof word);
        hash = ((hash << 29 | hash >> 35) ^ word) * 0x9e3779b97f4a7c15U;
    }
    for (; left > 0; left--)
        hash = hash * 257 + *next++;
    return (guint)hash_mix(hash);
}

static gboolean same_key(const void *first, const void *second)
{
    const struct entry *a = first;
    const struct entry *b = second;
    return a->size == b->size && memcmp(a->key, b->key, a->size) == 0;
}

static struct entry *find_entry(const struct table *table, const void *key, size_t size)
{
    return table->set ? g_hash_table_lookup(table->set, &(struct entry){key, size, NULL}) : NULL;
}

void **table_place(struct table *table, const void *key, size_t size)
{
    struct entry *entry = find_entry(table, key, size);
    if (!entry) {
        entry = allocate(1, sizeof *entry + size);
        *entry = (struct entry){memcpy(entry + 1, key, size), size, NULL};
        table->set = table->set ? table->set : g_hash_table_new(hash_entry, same_key);
        g_hash_table_add(table->set, entry);
        table->count++;
    }
    return &entry->value;
}

void *table_find(const struct table *table, const void *key, size_t size)
{
    const struct entry *entry = find_entry(table, key, size);
    return entry ? entry->value : NULL;
}

int table_number(struct table *table, const void *key, size_t size, size_t next)
{
    void **place = table_place(table, key, size);
    if (!*place)
        *place = duplicate(&(int){(int)next}, 1, sizeof(int));
    return *(int *)*place;
}

void table_release(struct table *table, void (*release_value)(void *))
{
    if (!table->set)
        return;
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, table->set);
    for (void *entry; g_hash_table_iter_next(&iterator, &entry, NULL); free(entry))
        if (release_value)
            release_value(((struct entry *)entry)->value);
    g_hash_table_destroy(table->set);
    *table = (struct table){0};
}

#include "support/table.h"

#include "support/memory.h"

#include <stdlib.h>
#include <string.h>

struct table_entry {
    void *value;
    uint64_t hash;
    size_t size;
    unsigned char key[];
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

static struct table_entry **slot_for(const struct table *table, uint64_t hash, const void *key,
                                     size_t size)
{
    for (size_t i = hash;; i++) {
        struct table_entry **slot = &table->slots[i & (table->capacity - 1)];
        const struct table_entry *entry = *slot;
        if (!entry ||
            (entry->hash == hash && entry->size == size && !memcmp(entry->key, key, size)))
            return slot;
    }
}

static void grow(struct table *table)
{
    struct table old = *table;
    table->capacity = old.capacity ? 2 * old.capacity : 16;
    table->slots = allocate(table->capacity, sizeof(struct table_entry *));
    for (size_t i = 0; i < old.capacity; i++) {
        struct table_entry *entry = old.slots[i];
        if (entry)
            *slot_for(table, entry->hash, entry->key, entry->size) = entry;
    }
    free(old.slots);
}

void **table_place(struct table *table, const void *key, size_t size)
{
    if (2 * table->count >= table->capacity)
        grow(table);
    uint64_t hash = hash_bytes(0, key, size);
    struct table_entry **slot = slot_for(table, hash, key, size);
    if (!*slot) {
        struct table_entry *entry = allocate(1, sizeof *entry + size);
        entry->hash = hash;
        entry->size = size;
        memcpy(entry->key, key, size);
        *slot = entry;
        table->count++;
    }
    return &(*slot)->value;
}

void *table_find(const struct table *table, const void *key, size_t size)
{
    if (table->count == 0)
        return NULL;
    const struct table_entry *entry = *slot_for(table, hash_bytes(0, key, size), key, size);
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
    for (size_t i = 0; i < table->capacity; i++) {
        if (table->slots[i] && release_value)
            release_value(table->slots[i]->value);
        free(table->slots[i]);
    }
    free(table->slots);
    *table = (struct table){0};
}

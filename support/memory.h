/* Allocation for the program. Running out of memory ends it with exit status 3, so callers need no
 * check. libpodsim, which must never exit, does not use this. */
#ifndef SUPPORT_MEMORY_H
#define SUPPORT_MEMORY_H

#include <stddef.h>

#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))

/* Zeroed, and never NULL. */
void *allocate(size_t count, size_t size) __attribute__((returns_nonnull));
void *duplicate(const void *items, size_t count, size_t size) __attribute__((returns_nonnull));
char *duplicate_text(const char *text) __attribute__((returns_nonnull));

/* New text, as printf would write it. */
char *format_text(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));

/* Returns `items`, moved if need be, with room for `count`. New room is not zeroed. */
void *reserve(void *items, size_t *capacity, size_t count, size_t size)
    __attribute__((returns_nonnull));

/* Returns `pointer`, from an allocator that may have failed. */
void *checked(void *pointer) __attribute__((returns_nonnull));

/* A growing array. Start from all zeroes, and free `items`. */
#define LIST(type)                                                                                 \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count;                                                                              \
        size_t capacity;                                                                           \
    }

#define APPEND(list, ...)                                                                          \
    do {                                                                                           \
        if ((list).count == (list).capacity)                                                       \
            (list).items = reserve((list).items, &(list).capacity, (list).count + 1,               \
                                   sizeof(__typeof__(*(list).items)));                             \
        (list).items[(list).count++] = (__VA_ARGS__);                                              \
    } while (0)

struct int_list {
    int *items;
    size_t count;
    size_t capacity;
};

/* Sorts in ascending order and drops repeats. */
void sort_unique(struct int_list *list);

/* For qsort and bsearch. */
int compare_ints(const void *a, const void *b);

#endif

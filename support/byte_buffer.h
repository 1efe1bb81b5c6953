/* Bytes to send to another process of the same program, or to use as a key. */
#ifndef SUPPORT_BYTE_BUFFER_H
#define SUPPORT_BYTE_BUFFER_H

#include "support/memory.h"

#include <string.h>

/* Start from all zeroes, and free `bytes`. Things come out in the order in which they went in. */
struct byte_buffer {
    unsigned char *bytes;
    size_t size;
    size_t capacity;
    size_t taken;
};

/* Inline, since a key is put together from many small members for every question. */
static inline void byte_buffer_put(struct byte_buffer *buffer, const void *bytes, size_t size)
{
    if (size == 0)
        return;
    if (buffer->size + size > buffer->capacity)
        buffer->bytes = reserve(buffer->bytes, &buffer->capacity, buffer->size + size, 1);
    memcpy(buffer->bytes + buffer->size, bytes, size);
    buffer->size += size;
}

void byte_buffer_take(struct byte_buffer *buffer, void *bytes, size_t size);

#define PUT(buffer, value) byte_buffer_put(buffer, &(value), sizeof(__typeof__(value)))
#define TAKE(buffer, value) byte_buffer_take(buffer, &(value), sizeof(__typeof__(value)))

/* An array with its count. An empty one comes out as NULL; any other is the caller's to free. */
void byte_buffer_put_array(struct byte_buffer *buffer, const void *items, size_t count,
                           size_t size);
void *byte_buffer_take_array(struct byte_buffer *buffer, size_t *count, size_t size);

/* The same for a LIST. */
#define PUT_LIST(buffer, list)                                                                     \
    byte_buffer_put_array(buffer, (list).items, (list).count, sizeof *(list).items)
#define TAKE_LIST(buffer, list)                                                                    \
    ((list).items = byte_buffer_take_array(buffer, &(list).count, sizeof *(list).items),           \
     (list).capacity = (list).count)

#endif

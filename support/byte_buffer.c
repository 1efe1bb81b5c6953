#include "support/byte_buffer.h"

void byte_buffer_take(struct byte_buffer *buffer, void *bytes, size_t size)
{
    memcpy(bytes, buffer->bytes + buffer->taken, size);
    buffer->taken += size;
}

void byte_buffer_put_array(struct byte_buffer *buffer, const void *items, size_t count, size_t size)
{
    PUT(buffer, count);
    byte_buffer_put(buffer, items, count * size);
}

void *byte_buffer_take_array(struct byte_buffer *buffer, size_t *count, size_t size)
{
    byte_buffer_take(buffer, count, sizeof *count);
    if (*count == 0)
        return NULL;
    void *items = allocate(*count, size);
    byte_buffer_take(buffer, items, *count * size);
    return items;
}

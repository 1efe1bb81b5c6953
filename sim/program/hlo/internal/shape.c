#include "sim/program/hlo/internal/shape.h"

#include "sim/program/hlo/internal/cursor.h"
#include "support/memory.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>

enum { XLA_HOST_SPACE = 5 };

/* A type's name has its width, as f8e4m3fn and s4 do. */
static bool take_type(const char **at, struct element_type *type)
{
    if (take_text(at, "token") || take_text(at, "opaque"))
        return true;
    type->bits = 8;
    if (take_text(at, "pred"))
        return true;
    type->is_float = take_text(at, "bf") || take_text(at, "f") || take_text(at, "c");
    double bits;
    if (!(type->is_float || take_text(at, "s") || take_text(at, "u")) || !take_integer(at, &bits) ||
        bits < 1 || bits > 128)
        return false;
    type->bits = (int)bits;
    while (g_ascii_isalnum(**at))
        ++*at;
    return true;
}

static bool take_layout(const char **at, enum memory_space *space)
{
    for (int depth = 1; depth > 0;) {
        double number;
        if (**at == 'S' && take_text(at, "S(") && take_integer(at, &number) && number > 0)
            *space = number == XLA_HOST_SPACE ? SPACE_HOST : SPACE_ON_CHIP;
        if (!**at)
            return false;
        depth += (**at == '{') - (**at == '}');
        ++*at;
    }
    return true;
}

static bool take_array(const char **at, struct hlo_shape *shape)
{
    struct dimensions sizes;
    if (!take_type(at, &shape->type) || !take_dimensions(at, "[]", &sizes) ||
        (take_text(at, "{") && !take_layout(at, &shape->space)))
        return false;
    shape->count = sizes.count;
    shape->sizes = duplicate(sizes.items, (size_t)sizes.count, sizeof *sizes.items);
    shape->elements = dimensions_product(&sizes);
    shape->bytes = shape->elements * shape->type.bits / 8;
    shape->hbm_bytes = shape->space == SPACE_HBM ? shape->bytes : 0;
    return shape->elements <= HLO_MAX_ELEMENTS;
}

static bool take_shape(const char **at, struct hlo_shape *shape, int depth)
{
    if (!take_text(at, "("))
        return take_array(at, shape);
    shape->is_tuple = true;
    size_t capacity = 0;
    while (!take_text(at, ")")) {
        if (depth == HLO_MAX_NESTING || (shape->count > 0 && !take_text(at, ",")))
            return false;
        struct hlo_shape *part = allocate(1, sizeof *part);
        shape->parts =
            reserve(shape->parts, &capacity, (size_t)shape->count + 1, sizeof(struct hlo_shape *));
        shape->parts[shape->count++] = part;
        if (!take_shape(at, part, depth + 1))
            return false;
        shape->elements += part->elements;
        shape->bytes += part->bytes;
        shape->hbm_bytes += part->hbm_bytes;
    }
    return true;
}

struct hlo_shape *shape_parse(const char *text)
{
    struct hlo_shape *shape = allocate(1, sizeof *shape);
    if (take_shape(&text, shape, 0) && !*text)
        return shape;
    shape_destroy(shape);
    return NULL;
}

void shape_destroy(void *shape)
{
    struct hlo_shape *it = shape;
    if (!it)
        return;
    for (int i = 0; it->is_tuple && i < it->count; i++)
        shape_destroy(it->parts[i]);
    free(it->parts);
    free(it->sizes);
    free(it);
}

const struct hlo_shape *shape_part(const struct hlo_shape *shape, int index)
{
    return shape->is_tuple && index < shape->count ? shape->parts[index] : shape;
}

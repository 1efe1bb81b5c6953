#include "models/slice_names.h"

#include "models/slice_rules.h"
#include "support/memory.h"
#include "support/names.h"
#include "support/sanitize.h"

#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

struct name {
    char prefix[2 * PREFIX_SIZE];
    const char *size; /* a number or a shape */
};

/* False if `text` does not look like a name. */
static bool split_name(const char *text, struct name *out)
{
    text += strspn(text, " ");
    size_t length = strlen(text);
    while (length > 0 && text[length - 1] != '-' && text[length - 1] != '_')
        length--;
    if (!isalpha((unsigned char)*text) || length == 0 || length > sizeof out->prefix)
        return false;
    snprintf(out->prefix, length, "%s", text);
    out->size = text + length;
    return true;
}

static bool has_prefix(const struct slice_names *names, const char *prefix)
{
    for (int i = 0; i < names->count; i++)
        if (same_name(names->prefixes[i], prefix))
            return true;
    return false;
}

/* Kept, since every job may name a slice, and opening a model takes far longer than reading a job.
 */
static const struct slice_names *names_of_built_in(size_t index)
{
    static LIST(struct slice_names) kept;
    while (kept.count <= index) {
        struct device_model *model =
            checked(device_model_open(device_model_names()[kept.count], NULL));
        APPEND(kept, model->slices->names);
        device_model_destroy(model);
    }
    return &kept.items[index];
}

const char *slice_device(const char *text)
{
    struct name name;
    if (!split_name(text, &name))
        return NULL;
    for (size_t i = 0; device_model_names()[i]; i++)
        if (has_prefix(names_of_built_in(i), name.prefix))
            return device_model_names()[i];
    return NULL;
}

/* What one chip adds to the number in a name. */
static int count_per_chip(const struct device_model *model)
{
    int cores = podsim_device_compute_units(&model->device);
    return model->slices->names.counts == COUNTS_CORES && cores > 1 ? cores : 1;
}

/* The number in the name of this shape, or 0 if it is too small to have one. */
static long long size_in_name(const struct device_model *model, const struct podsim_shape *shape)
{
    long long size = (long long)podsim_shape_volume(shape) * count_per_chip(model);
    return size >= model->slices->names.smallest ? size : 0;
}

struct short_text slice_name(const struct device_model *model, const struct podsim_shape *shape)
{
    const struct slice_names *names = &model->slices->names;
    if (names->count == 0 || size_in_name(model, shape) == 0)
        return (struct short_text){0};
    struct podsim_shape usual = slice_at_least(model, podsim_shape_volume(shape));
    if (!is_rotation(shape, &usual))
        return (struct short_text){0};
    return show_format("%s-%lld", names->prefixes[0], size_in_name(model, shape));
}

static struct short_text show_slice(const struct device_model *model,
                                    const struct podsim_shape *shape)
{
    struct short_text name = slice_name(model, shape);
    return *name.text ? show_format("%s (%s)", show_shape(shape).text, name.text)
                      : show_shape(shape);
}

/* Names the slices nearest in size to `chips`. */
static bool refuse_slice(const struct device_model *model, const char *asked, int chips,
                         struct podsim_error *err)
{
    struct podsim_shape below = slice_at_most(model, chips);
    struct podsim_shape above = slice_at_least(model, chips);
    if (below.axes > 0 && above.axes > 0 && !is_rotation(&below, &above))
        return podsim_fail(err, PODSIM_INVALID, "%s has no slice %s; the nearest are %s and %s",
                           model->name, asked, show_slice(model, &below).text,
                           show_slice(model, &above).text);
    return podsim_fail(err, PODSIM_INVALID, "%s has no slice %s; the %s is %s", model->name, asked,
                       above.axes > 0 ? "nearest" : "largest",
                       show_slice(model, above.axes > 0 ? &above : &below).text);
}

bool slice_check(const struct device_model *model, const struct podsim_shape *shape, bool twisted,
                 struct podsim_error *err)
{
    if (!slice_is_offered(model, shape))
        return refuse_slice(model, show_shape(shape).text, podsim_shape_volume(shape), err);
    if (twisted && !model->twistable)
        return podsim_fail(err, PODSIM_INVALID, "%s has no twisted slices", model->name);
    if (twisted && !podsim_shape_can_twist(shape))
        return podsim_fail(err, PODSIM_INVALID,
                           "%s cannot be twisted; the shape must be k x k x 2k or k x 2k x 2k, "
                           "with k at least 3, such as 4x4x8 or 4x8x8",
                           show_shape(shape).text);
    return true;
}

static bool parse_plain_shape(const struct device_model *model, const char *text,
                              struct podsim_shape *out, struct podsim_error *err)
{
    if (!parse_shape(text, out, err))
        return false;
    if (out->axes == 2 && model->pod.axes == 3 && !model->slices->shapes.any)
        out->axes = 3;
    return true;
}

static bool shape_of_size(const struct device_model *model, const char *text, long long size,
                          struct podsim_shape *out, struct podsim_error *err)
{
    long long rounded = (size + count_per_chip(model) - 1) / count_per_chip(model);
    int chips = rounded <= PODSIM_MAX_CHIPS ? (int)rounded : PODSIM_MAX_CHIPS + 1;
    struct podsim_shape shape = slice_at_least(model, chips);
    if (size_in_name(model, &shape) != size)
        return refuse_slice(model, sanitize(text).text, chips, err);
    *out = shape;
    return true;
}

static bool refuse_name(const struct device_model *model, const char *text,
                        struct podsim_error *err)
{
    const char *owner = slice_device(text);
    if (owner && !same_name(owner, model->name))
        return podsim_fail(err, PODSIM_INVALID, "\"%s\" names a slice of %s, but the device is %s",
                           sanitize(text).text, owner, model->name);
    struct short_text name = slice_name(model, &model->pod);
    return podsim_fail(err, PODSIM_INVALID,
                       "\"%s\" is not a slice of %s; write a shape such as %s%s%s",
                       sanitize(text).text, model->name, show_shape(&model->pod).text,
                       *name.text ? " or a name such as " : "", name.text);
}

bool slice_parse(const struct device_model *model, const char *text, struct podsim_shape *out,
                 struct podsim_error *err)
{
    if (!isalpha((unsigned char)text[strspn(text, " ")]))
        return parse_plain_shape(model, text, out, err);

    struct name name;
    if (!split_name(text, &name) || !has_prefix(&model->slices->names, name.prefix))
        return refuse_name(model, text, err);
    long long size;
    if (parse_integer(name.size, 1, INT_MAX, &size, NULL))
        return shape_of_size(model, text, size, out, err);
    struct podsim_shape shape;
    if (!parse_plain_shape(model, name.size, &shape, NULL))
        return refuse_name(model, text, err);
    *out = shape;
    return true;
}

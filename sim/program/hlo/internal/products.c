#include "sim/program/hlo/internal/products.h"

#include "sim/program/hlo/internal/cursor.h"

#include <math.h>
#include <string.h>

enum dtype product_dtype(struct element_type left, struct element_type right)
{
    if (left.bits > 8 || right.bits > 8)
        return DTYPE_BF16;
    return left.is_float || right.is_float ? DTYPE_FP8 : DTYPE_INT8;
}

static double share_of(double whole, double parts)
{
    return parts > 0 ? whole / parts : 0;
}

/* A GPU's call of cuBLAS has its dimensions in JSON, as ["1","2"]. */
static bool read_axes(const struct attributes *attributes, enum attribute key, const char *json_key,
                      struct dimensions *axes)
{
    const char *text = attribute_text(attributes, key);
    if (text)
        return take_dimensions(&text, "{}", axes);
    axes->count = 0;
    text = find_json_value(attribute_text(attributes, ATTRIBUTE_BACKEND_CONFIG), json_key);
    while (text && axes->count < HLO_MAX_RANK) {
        text += strspn(text, "[\\\", ");
        if (!take_integer(&text, &axes->items[axes->count]))
            break;
        axes->count++;
    }
    return true;
}

/* NaN if the shape lacks one of them. */
static double size_along(const struct hlo_shape *shape, const struct dimensions *axes)
{
    double size = 1;
    for (int i = 0; i < axes->count; i++)
        size *= axes->items[i] >= 0 && axes->items[i] < shape->count
                    ? shape->sizes[(int)axes->items[i]]
                    : NAN;
    return size;
}

static bool has_axis(const struct dimensions *axes, double axis)
{
    for (int i = 0; i < axes->count; i++)
        if (axes->items[i] == axis)
            return true;
    return false;
}

/* The groups of a ragged dot divide one dimension between them, taken to be evenly. */
static void divide_among_groups(struct product *product, double groups, bool divides_inner)
{
    product->count *= groups;
    product->is_ragged = true;
    if (divides_inner) {
        product->inner = share_of(product->inner, groups);
        product->columns = share_of(product->columns, groups); /* each has its own result */
    } else {
        product->rows = share_of(product->rows, groups);
    }
}

static bool read_dot(const struct hlo_module *module, const struct attributes *attributes,
                     struct hlo_instruction *it)
{
    const struct hlo_shape *left = operand_shape(module, it, 0);
    struct dimensions batch;
    struct dimensions inner;
    struct dimensions ragged;
    if (!read_axes(attributes, ATTRIBUTE_LHS_BATCH_DIMS, "lhs_batch_dimensions", &batch) ||
        !read_axes(attributes, ATTRIBUTE_LHS_CONTRACTING_DIMS, "lhs_contracting_dimensions",
                   &inner) ||
        !read_axes(attributes, ATTRIBUTE_LHS_RAGGED_DIMS, "lhs_ragged_dimensions", &ragged))
        return false;
    struct product *product = &it->product.shape;
    product->count = size_along(left, &batch);
    product->inner = size_along(left, &inner);
    product->rows = share_of(left->elements, product->count * product->inner);
    product->columns = share_of(shape_part(it->shape, 0)->elements, product->count * product->rows);

    const struct hlo_shape *groups = operand_shape(module, it, it->operand_count - 1);
    if (ragged.count == 1 && !has_axis(&batch, ragged.items[0]) && !groups->is_tuple &&
        groups->count > 0)
        divide_among_groups(product, groups->sizes[groups->count - 1],
                            has_axis(&inner, ragged.items[0]));
    return true;
}

struct window_axis {
    double size;
    double stride;
    double padding; /* before the input */
    double input_dilation;
    double window_dilation;
};

/* One axis of such a field as `size=3x3` or `pad=0_1x0_1`. */
static double window_field(const char *window, const char *key, int axis, double otherwise)
{
    const char *at = window ? strstr(window, key) : NULL;
    if (!at)
        return otherwise;
    at += strlen(key);
    for (; axis > 0; axis--) {
        at += strcspn(at, "x }");
        if (*at++ != 'x')
            return NAN;
    }
    double value;
    return take_integer(&at, &value) ? value : NAN;
}

/* Euclid's: returns the greatest common divisor, which is `factor` times a, modulo b. */
static double common_divisor(double a, double b, double *factor)
{
    double next_factor = 0;
    *factor = 1;
    while (b > 0) {
        double remainder = fmod(a, b);
        double following = *factor - (a - remainder) / b * next_factor;
        *factor = next_factor;
        next_factor = following;
        a = b;
        b = remainder;
    }
    return a;
}

/* Of the (output, window) positions along one axis, those that land on real input, and not on
 * padding or the holes of a dilation. A TPU writes batches and heads as windows that are nearly all
 * padding or holes. A very long window is sampled. */
static double real_pairs(const struct window_axis *axis, double inputs, double outputs)
{
    enum { MOST_COUNTED = 1024 };
    double last_input = (inputs - 1) * axis->input_dilation;
    double factor;
    double common = common_divisor(axis->stride, axis->input_dilation, &factor);
    double period = axis->input_dilation / common; /* of the outputs that miss the holes */
    double pairs = 0;
    int counted = (int)fmin(axis->size, MOST_COUNTED);
    for (int i = 0; i < counted; i++) {
        double position = floor((i + 0.5) * axis->size / counted);
        double offset = position * axis->window_dilation - axis->padding;
        double first = fmax(0, ceil(-offset / axis->stride));
        double last = fmin(outputs - 1, floor((last_input - offset) / axis->stride));
        double hit = fmod(-offset / common * factor, period);
        if (last >= first && fmod(offset, common) == 0)
            pairs += floor((last - hit) / period) - floor((first - 1 - hit) / period);
    }
    return counted > 0 ? pairs * axis->size / counted : 0;
}

/* `labels` starts with a letter for each of the shape's dimensions. */
static double labelled_size(const char *labels, const struct hlo_shape *shape, char label)
{
    for (int i = 0; !shape->is_tuple && i < shape->count && g_ascii_isalnum(labels[i]); i++)
        if (labels[i] == label)
            return shape->sizes[i];
    return NAN;
}

/* Along a spatial axis, each window position adds to the inner dimension. Each output adds rows if
 * the outputs share their weights, columns if they share their input, and otherwise is a product
 * of its own. */
static void add_spatial_axis(struct product *product, const struct window_axis *axis, double inputs,
                             double outputs)
{
    double depth = share_of(real_pairs(axis, inputs, outputs), outputs);
    product->inner *= depth;
    if (depth > 1 || axis->size == 1 || outputs == 1)
        product->rows *= outputs;
    else
        *(inputs == 1 ? &product->columns : &product->count) *= outputs;
}

static bool read_convolution(const struct hlo_module *module, const struct attributes *attributes,
                             struct hlo_instruction *it)
{
    const char *input_labels = attribute_text(attributes, ATTRIBUTE_DIM_LABELS);
    const char *kernel_labels = input_labels ? strchr(input_labels, '_') : NULL;
    const char *output_labels = kernel_labels ? strchr(kernel_labels, '>') : NULL;
    if (!output_labels)
        return false;
    const struct hlo_shape *input = operand_shape(module, it, 0);
    const struct hlo_shape *output = shape_part(it->shape, 0);
    struct product *product = &it->product.shape;
    product->count = attribute_number(attributes, ATTRIBUTE_FEATURE_GROUP_COUNT, 1) *
                     attribute_number(attributes, ATTRIBUTE_BATCH_GROUP_COUNT, 1);
    product->rows = labelled_size(output_labels + 1, output, 'b');
    product->inner = labelled_size(kernel_labels + 1, operand_shape(module, it, 1), 'i');
    product->columns = labelled_size(output_labels + 1, output, 'f') / product->count;

    const char *window = attribute_text(attributes, ATTRIBUTE_WINDOW);
    for (int i = 0; i < input->count - 2; i++) {
        const struct window_axis axis = {
            window_field(window, "size=", i, 1),       window_field(window, "stride=", i, 1),
            window_field(window, "pad=", i, 0),        window_field(window, "lhs_dilate=", i, 1),
            window_field(window, "rhs_dilate=", i, 1),
        };
        double inputs = labelled_size(input_labels, input, (char)('0' + i));
        double outputs = labelled_size(output_labels + 1, output, (char)('0' + i));
        if (!(axis.size >= 0 && axis.stride >= 1 && axis.input_dilation >= 1 &&
              axis.window_dilation >= 1) ||
            isnan(axis.padding + inputs + outputs))
            return false;
        add_spatial_axis(product, &axis, inputs, outputs);
    }
    return product->count >= 0;
}

/* A matrix unit multiplies in bf16, and reaches f32's precision in several passes. */
static double passes_of(const struct attributes *attributes, struct element_type type)
{
    if (!type.is_float || type.bits < 32)
        return 1;
    if (attribute_has(attributes, ATTRIBUTE_OPERAND_PRECISION, "highest"))
        return 6;
    return attribute_has(attributes, ATTRIBUTE_OPERAND_PRECISION, "high") ? 3 : 1;
}

bool product_read(const struct hlo_module *module, const struct attributes *attributes,
                  struct hlo_instruction *it)
{
    const struct hlo_shape *left = operand_shape(module, it, 0);
    const struct hlo_shape *right = operand_shape(module, it, 1);
    it->product = (struct hlo_product){{.dtype = product_dtype(left->type, right->type)},
                                       passes_of(attributes, left->type)};
    return !left->is_tuple && !right->is_tuple &&
           (it->opcode == HLO_DOT ? read_dot : read_convolution)(module, attributes, it) &&
           product_flop(&it->product.shape) <= HLO_MAX_ELEMENTS * HLO_MAX_ELEMENTS;
}

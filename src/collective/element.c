/* Element types, and storing one element. */
#include "collective/element.h"
#include "collective/half.h"

static const struct {
    const char *name;
    size_t size;
    bool is_float;
} types[PODSIM_TYPES] = {
    [PODSIM_F16] = {"f16", 2, true},  [PODSIM_BF16] = {"bf16", 2, true},
    [PODSIM_F32] = {"f32", 4, true},  [PODSIM_F64] = {"f64", 8, true},
    [PODSIM_U8] = {"u8", 1, false},   [PODSIM_I32] = {"i32", 4, false},
    [PODSIM_U32] = {"u32", 4, false}, [PODSIM_I64] = {"i64", 8, false},
};

const char *podsim_type_name(enum podsim_type type)
{
    return (unsigned)type < PODSIM_TYPES ? types[type].name : "unknown";
}

size_t podsim_type_size(enum podsim_type type)
{
    return (unsigned)type < PODSIM_TYPES ? types[type].size : 0;
}

bool podsim_type_is_float(enum podsim_type type)
{
    return (unsigned)type < PODSIM_TYPES && types[type].is_float;
}

/* The whole part modulo 2^64, and 0 if there is none. A plain cast is undefined out of range. */
static uint64_t wrapped(double value)
{
    if (!isfinite(value))
        return 0;
    double magnitude = fabs(value);
    uint64_t whole = (uint64_t)(magnitude < 0x1p64 ? magnitude : fmod(magnitude, 0x1p64));
    return value < 0 ? -whole : whole;
}

void podsim_array_set(const struct podsim_array *array, uint64_t index, double value)
{
    switch (array->type) {
    case PODSIM_F16:
        ((uint16_t *)array->data)[index] = f16_narrow(round_to_odd(value));
        break;
    case PODSIM_BF16:
        ((uint16_t *)array->data)[index] = bf16_narrow(round_to_odd(value));
        break;
    case PODSIM_F32:
        ((float *)array->data)[index] = (float)value;
        break;
    case PODSIM_F64:
        ((double *)array->data)[index] = value;
        break;
    case PODSIM_U8:
        ((uint8_t *)array->data)[index] = (uint8_t)wrapped(value);
        break;
    case PODSIM_I32:
    case PODSIM_U32:
        ((uint32_t *)array->data)[index] = (uint32_t)wrapped(value);
        break;
    case PODSIM_I64:
        ((uint64_t *)array->data)[index] = wrapped(value);
        break;
    default:
        break;
    }
}

#include "sim/workload/base/dtype.h"

bool keep_to_dtype(const struct workload_input *input, struct field field, enum dtype dtype,
                   uint64_t *barred_kinds)
{
    const struct device_model *lacking = NULL;
    bool any_has_it = false;
    for (int kind = 0; kind < input->pods->kind_count; kind++) {
        const struct device_model *device = input->pods->kinds[kind].model;
        if (input->request->barred_kinds >> kind & 1)
            continue;
        if (dtype_speedup(device, dtype) > 0) {
            any_has_it = true;
        } else {
            lacking = device;
            *barred_kinds |= (uint64_t)1 << kind;
        }
    }
    if (!lacking || any_has_it)
        return true;
    enum dtype other = dtype == DTYPE_INT8 ? DTYPE_FP8 : DTYPE_INT8;
    bool has_other = dtype_speedup(lacking, other) > 0;
    return field_fail(field, "%s has no %s; use bf16%s%s", lacking->name, dtype_names[dtype],
                      has_other ? " or " : "", has_other ? dtype_names[other] : "");
}

#include "sim/program/hlo/internal/module.h"

#include "support/names.h"
#include "support/sanitize.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void module_release(struct hlo_module *module)
{
    for (size_t i = 0; i < module->groups.count; i++)
        groups_destroy(module->groups.items[i]);
    free(module->groups.items);
    free(module->computations.items);
    free(module->instructions.items);
    free(module->links.items);
    table_release(&module->shapes, shape_destroy);
    if (module->names)
        g_string_chunk_free(module->names);
}

double collective_growth(const struct hlo_module *module, const struct hlo_collective *collective)
{
    return collective->operation == PODSIM_ALL_GATHER
               ? module->groups.items[collective->groups]->size
               : 1;
}

double collective_bytes(const struct hlo_module *module, const struct hlo_instruction *it)
{
    double bytes = 0;
    for (int i = 0; i < it->operand_count; i++)
        bytes += operand_shape(module, it, i)->bytes;
    return bytes * collective_growth(module, &it->collective);
}

bool module_fail(const struct hlo_module *module, const struct hlo_instruction *it,
                 struct podsim_error *err, const char *format, ...)
{
    char cause[sizeof err->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    podsim_fail(err, PODSIM_INVALID, "%s", cause);
    return fail_at(err, "%s:%d", sanitize_path(module->path).text, it->line);
}

#include "sim/program/hlo/internal/memory_traffic.h"

#include <math.h>
#include <stdlib.h>

struct counter {
    const struct hlo_module *module;
    double *needed;  /* for each instruction, the share of its result that is used */
    double *kept;    /* and the bytes of its result that are an operand's, left in place */
    int *parameters; /* for each computation from its `first`, its parameters by number */
};

static double ratio(double part, double whole)
{
    return whole > 0 ? fmin(1, part / whole) : 0;
}

static bool updates_in_place(const struct hlo_instruction *it)
{
    return it->opcode == HLO_UPDATE_SLICE || it->opcode == HLO_SCATTER;
}

static double updated_share(const struct hlo_module *module, const struct hlo_instruction *it)
{
    int update = it->opcode == HLO_UPDATE_SLICE ? 1 : it->operand_count - 1;
    return ratio(operand_shape(module, it, update)->elements, it->shape->elements);
}

static const struct hlo_computation *fused_by(const struct hlo_module *module,
                                              const struct hlo_instruction *it)
{
    return it->opcode == HLO_FUSION ? &module->computations.items[callee_of(module, it, 0)] : NULL;
}

/* The share of an operand that it reads to give all of its result. */
static double read_share(const struct counter *counter, const struct hlo_instruction *it, int index)
{
    const struct hlo_module *module = counter->module;
    const struct hlo_computation *fused = fused_by(module, it);
    if (fused) {
        int parameter =
            index < fused->end - fused->first ? counter->parameters[fused->first + index] : 0;
        return parameter > 0 ? fmin(1, counter->needed[parameter - 1]) : 0;
    }
    if (index == 0 && is_slice(it->opcode))
        return ratio(it->shape->elements, operand_shape(module, it, 0)->elements);
    if (index == 0 && updates_in_place(it))
        return it->opcode == HLO_SCATTER ? updated_share(module, it) : 0;
    return 1;
}

static void find_needs(struct counter *counter, const struct hlo_computation *computation)
{
    const struct hlo_module *module = counter->module;
    counter->needed[computation->root] = 1;
    for (int i = computation->end - 1; i >= computation->first; i--) {
        const struct hlo_instruction *it = &module->instructions.items[i];
        double own = fmin(1, counter->needed[i]);
        bool needs_all = is_product(it->opcode) || it->opcode == HLO_BROADCAST;
        for (int index = 0; does_work(it) && index < it->operand_count; index++)
            counter->needed[operand_of(module, it, index)] +=
                (needs_all ? 1 : own) * read_share(counter, it, index);
        if (it->opcode == HLO_PARAMETER && it->index < computation->end - computation->first)
            counter->parameters[computation->first + it->index] = i + 1;
    }
}

static double kept_bytes(const struct counter *counter, const struct hlo_instruction *it)
{
    const struct hlo_module *module = counter->module;
    const struct hlo_computation *fused = fused_by(module, it);
    if (fused)
        return counter->kept[fused->root];
    if (updates_in_place(it))
        return it->shape->hbm_bytes * (1 - updated_share(module, it));
    double bytes = 0;
    for (int i = 0;
         (it->opcode == HLO_TUPLE || it->opcode == HLO_IDENTITY) && i < it->operand_count; i++)
        bytes += counter->kept[operand_of(module, it, i)];
    return fmin(bytes, it->shape->hbm_bytes);
}

static double traffic_of(const struct counter *counter, int index)
{
    const struct hlo_instruction *it = &counter->module->instructions.items[index];
    double bytes = fmax(0, it->shape->hbm_bytes - counter->kept[index]);
    for (int i = 0; i < it->operand_count; i++)
        bytes += operand_shape(counter->module, it, i)->hbm_bytes * read_share(counter, it, i);
    return bytes;
}

double *memory_traffic_of(const struct hlo_module *module)
{
    size_t count = module->instructions.count;
    struct counter counter = {module, allocate(count, sizeof(double)),
                              allocate(count, sizeof(double)), allocate(count, sizeof(int))};
    double *bytes = allocate(count, sizeof *bytes);
    for (int index = 0; index <= module->entry; index++) {
        const struct hlo_computation *computation = &module->computations.items[index];
        find_needs(&counter, computation);
        for (int i = computation->first; i < computation->end; i++) {
            const struct hlo_instruction *it = &module->instructions.items[i];
            if (!does_work(it))
                continue;
            counter.kept[i] = kept_bytes(&counter, it);
            bytes[i] = traffic_of(&counter, i);
        }
    }
    free(counter.needed);
    free(counter.kept);
    free(counter.parameters);
    return bytes;
}

#include "sim/program/hlo/internal/totals.h"

#include "sim/program/hlo/internal/limits.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Of one run of a computation. */
struct totals {
    double flop;
    double bytes; /* of all collectives */
    struct collective_total collectives[PODSIM_OPERATIONS];
    double most_runs; /* of any computation below it */
    /* With calls and fusions expanded. */
    double instructions;
    double operands;
};

static void add_runs(struct totals *sum, const struct totals *part, double runs)
{
    sum->flop += runs * part->flop;
    sum->bytes += runs * part->bytes;
    for (int i = 0; i < PODSIM_OPERATIONS; i++) {
        sum->collectives[i].count += runs * part->collectives[i].count;
        sum->collectives[i].bytes += runs * part->collectives[i].bytes;
    }
    sum->most_runs = fmax(sum->most_runs, runs * part->most_runs);
}

/* With no device to time them on, by FLOP and then by bytes. */
static void add_dearest_branch(const struct hlo_module *module, const struct hlo_instruction *it,
                               const struct totals *all, struct totals *sum)
{
    const struct totals *dearest = NULL;
    for (int i = 0; i < it->callee_count; i++) {
        const struct totals *branch = &all[callee_of(module, it, i)];
        sum->most_runs = fmax(sum->most_runs, branch->most_runs);
        if (!dearest || branch->flop > dearest->flop ||
            (branch->flop == dearest->flop && branch->bytes > dearest->bytes))
            dearest = branch;
    }
    if (dearest)
        add_runs(sum, dearest, 1);
}

static void add_instruction(const struct hlo_module *module, const struct hlo_computation *owner,
                            const struct hlo_instruction *it, const struct totals *all,
                            struct totals *sum)
{
    if (is_product(it->opcode)) {
        sum->flop += product_flop(&it->product.shape);
    } else if (it->opcode == HLO_SEND ||
               (it->opcode == HLO_COLLECTIVE && owner->part <= PART_START)) {
        double bytes = collective_bytes(module, it);
        sum->collectives[it->collective.operation].count++;
        sum->collectives[it->collective.operation].bytes += bytes;
        sum->bytes += bytes;
    } else if (it->opcode == HLO_WHILE) {
        add_runs(sum, &all[callee_of(module, it, 0)], it->trips + 1);
        add_runs(sum, &all[callee_of(module, it, 1)], it->trips);
    } else if (it->opcode == HLO_CONDITIONAL) {
        add_dearest_branch(module, it, all, sum);
    } else if (it->callee_count > 0) {
        const struct totals *callee = &all[callee_of(module, it, 0)];
        add_runs(sum, callee, 1);
        sum->instructions += callee->instructions;
        sum->operands += callee->operands;
    }
}

static bool check_size(const struct hlo_module *module, const struct totals *all,
                       struct podsim_error *err)
{
    const struct hlo_computation *entry = &module->computations.items[module->entry];
    const struct hlo_instruction *place = &module->instructions.items[entry->root];
    if (all[module->entry].most_runs > HLO_MAX_RUNS)
        return module_fail(module, place, err, "its loops take too many turns; the limit is %g",
                           HLO_MAX_RUNS);
    double instructions = 0;
    double operands = 0;
    for (int i = 0; i <= module->entry; i++) {
        instructions += module->computations.items[i].is_body ? all[i].instructions : 0;
        operands += module->computations.items[i].is_body ? all[i].operands : 0;
    }
    return (instructions <= HLO_MAX_INSTRUCTIONS && operands <= HLO_MAX_OPERANDS) ||
           module_fail(module, place, err,
                       "its calls expand to too much; the limit is %s instructions, with %s "
                       "operands",
                       show_count(HLO_MAX_INSTRUCTIONS).text, show_count(HLO_MAX_OPERANDS).text);
}

bool totals_add_up(const struct hlo_module *module, struct program_summary *summary,
                   struct podsim_error *err)
{
    struct totals *all = allocate((size_t)module->entry + 1, sizeof *all);
    for (int index = 0; index <= module->entry; index++) {
        const struct hlo_computation *computation = &module->computations.items[index];
        all[index].most_runs = 1;
        for (int i = computation->first; i < computation->end; i++) {
            const struct hlo_instruction *it = &module->instructions.items[i];
            all[index].instructions++;
            all[index].operands += it->operand_count;
            if (does_work(it))
                add_instruction(module, computation, it, all, &all[index]);
        }
    }
    summary->ranks = module->replicas * module->partitions;
    summary->flop = all[module->entry].flop;
    memcpy(summary->collectives, all[module->entry].collectives, sizeof summary->collectives);
    bool ok = check_size(module, all, err);
    free(all);
    return ok;
}

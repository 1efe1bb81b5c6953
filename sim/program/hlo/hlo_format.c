/* The text is read into a module, whose loops and kernels are then settled. Each computation that
 * runs becomes tasks: by its own schedule if it has an accelerator's, and otherwise by rewriting,
 * fusing and ordering it as XLA would. Only the graph depends on a device. */
#include "sim/program/hlo/hlo_format.h"

#include "sim/program/hlo/internal/fusion.h"
#include "sim/program/hlo/internal/graph_writer.h"
#include "sim/program/hlo/internal/module_read.h"
#include "sim/program/hlo/internal/overlap.h"
#include "sim/program/hlo/internal/rewrites.h"
#include "sim/program/hlo/internal/scheduled.h"
#include "sim/program/hlo/internal/totals.h"
#include "sim/program/hlo/internal/unknowns.h"
#include "support/names.h"
#include "support/sanitize.h"

#include <stdlib.h>

struct hlo_program {
    struct hlo_module module;
    struct tasks *bodies; /* for each computation, or NULL */
};

static bool recognises(const char *path)
{
    return g_str_has_suffix(path, ".hlo") || g_str_has_suffix(path, ".hlo.gz") ||
           starts_as_module(path);
}

static void note(struct program_summary *summary, const char *correction, int count)
{
    if (count > 0)
        APPEND(summary->corrections,
               format_text("%s (%s in the text).", correction, show_count(count).text));
}

static void compile(struct hlo_program *program, struct program_summary *summary)
{
    const struct hlo_module *module = &program->module;
    struct rewrites rewrites = {0};
    for (int index = 0; index <= module->entry; index++) {
        if (!module->computations.items[index].is_body)
            continue;
        struct dataflow flow = dataflow_of(module, index);
        rewrite_collectives(&flow, &rewrites);
        program->bodies[index] = fuse(&flow);
        dataflow_release(&flow);
        arrange_overlap(&program->bodies[index]);
    }
    if (module->is_for_cpu)
        APPEND(summary->corrections,
               duplicate_text("It was compiled for a CPU, and is fused and ordered again as for an "
                              "accelerator."));
    note(summary, "Collectives that the CPU widened send the program's own narrower type",
         rewrites.narrowed);
    note(summary, "All-reduces whose results are added up are merged", rewrites.reassociated);
    note(summary, "All-reduces of which each device keeps only its share run as reduce-scatters",
         rewrites.scattered);
}

static bool read_program(const struct program_source *source, struct program_summary *summary,
                         void **content, struct podsim_error *err)
{
    struct hlo_program *program = allocate(1, sizeof *program);
    struct hlo_module *module = &program->module;
    *content = program;
    if (source->groups_path) {
        podsim_fail(err, PODSIM_INVALID, "`groups` is for Chakra; an HLO module has its own");
        return fail_at(err, "%s", sanitize_path(source->path).text);
    }
    APPEND(summary->files, duplicate_text(source->path));
    if (!module_read(source->path, module, err) || !unknowns_settle(module, source, summary, err) ||
        !totals_add_up(module, summary, err))
        return false;
    program->bodies = allocate(module->computations.count, sizeof *program->bodies);
    if (keeps_schedule(module))
        scheduled_tasks(module, program->bodies);
    else
        compile(program, summary);
    return true;
}

static struct graph write_graph(const void *content, const struct device_model *device)
{
    const struct hlo_program *program = content;
    return graph_of_tasks(&program->module, program->bodies, device);
}

static void destroy(void *content)
{
    struct hlo_program *program = content;
    if (!program)
        return;
    for (size_t i = 0; program->bodies && i < program->module.computations.count; i++)
        tasks_release(&program->bodies[i]);
    free(program->bodies);
    module_release(&program->module);
    free(program);
}

const struct program_format hlo_format = {"hlo", recognises, read_program, write_graph, destroy};

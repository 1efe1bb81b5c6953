#include "sim/program/hlo/internal/unknowns.h"

#include "sim/program/hlo/internal/trip_count.h"
#include "support/names.h"
#include "support/sanitize.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_LISTED = 8 };

/* The names of `trips` or of `costs`. */
struct given {
    struct table places; /* to their struct given_name */
    GString *known;      /* some names that the module has, for an error */
    int known_count;
};

struct given_name {
    size_t index;
    bool is_used;
};

struct settler {
    struct hlo_module *module;
    const struct program_source *source;
    struct program_summary *summary;
    struct given trips;
    struct given costs;
    struct table named_kernels;
    const struct hlo_instruction *open_loop; /* the first whose turns are unknown */
    int open_loops;
    bool assumes_start;
};

static struct given_name *find_given(const struct given *given, const char *name)
{
    name += *name == '%';
    return table_find(&given->places, name, strlen(name));
}

static void add_given(struct given *given, const char *name, size_t index)
{
    name += *name == '%';
    void **place = table_place(&given->places, name, strlen(name));
    if (!*place)
        *place = duplicate(&(struct given_name){.index = index}, 1, sizeof(struct given_name));
}

/* The entry for the first of these names that has one. */
static const struct given_name *use_given(struct given *given, const char *const *names, int count)
{
    struct given_name *found = NULL;
    for (int i = 0; !found && i < count; i++)
        found = names[i] ? find_given(given, names[i]) : NULL;
    if (found)
        found->is_used = true;
    return found;
}

static void list_known(struct given *given, const char *name)
{
    if (given->known_count++ <= MOST_LISTED)
        g_string_append_printf(given->known, "%s%s", given->known_count > 1 ? ", " : "",
                               given->known_count > MOST_LISTED ? "..." : sanitize(name).text);
}

static void settle_loop(struct settler *settler, int computation, struct hlo_instruction *loop)
{
    const struct hlo_module *module = settler->module;
    const char *names[] = {loop->name, module->computations.items[callee_of(module, loop, 1)].name};
    const struct given_name *given = use_given(&settler->trips, names, LENGTH(names));
    list_known(&settler->trips, loop->name);
    bool assumes_start = false;
    if (given)
        loop->trips = settler->source->trips.items[given->index].trips;
    else if (isnan(loop->trips))
        loop->trips = trip_count_of(module, computation, loop, &assumes_start);
    settler->assumes_start |= assumes_start;
    if (isnan(loop->trips) && settler->open_loops++ == 0)
        settler->open_loop = loop;
}

/* XLA numbers the calls of one kernel: splash_mha_fwd.3 */
static char *stem_of(const char *name)
{
    const char *dot = strrchr(name, '.');
    bool is_numbered = dot && dot > name && !dot[1 + strspn(dot + 1, "0123456789")];
    return g_strndup(name, is_numbered ? (size_t)(dot - name) : strlen(name));
}

/* All Pallas kernels have one target, and are told apart by their names. */
static const char *shown_name(const struct hlo_kernel *kernel, const char *stem)
{
    if (kernel->name)
        return kernel->name;
    bool is_pallas = kernel->target && strcmp(kernel->target, "tpu_custom_call") == 0;
    return !kernel->target || (is_pallas && strcmp(stem, "custom-call") != 0) ? stem
                                                                              : kernel->target;
}

static enum kernel_kind kind_of(const char *name)
{
    static const char *const attention[] = {"attention", "attn", "flash", "splash", "mha", "mqa"};
    for (size_t i = 0; i < LENGTH(attention); i++)
        if (strstr(name, attention[i]))
            return KERNEL_ATTENTION;
    return strstr(name, "gmm") || strstr(name, "ragged") ? KERNEL_EXPERTS : KERNEL_MATMUL;
}

static void settle_kernel(struct settler *settler, struct hlo_instruction *it)
{
    struct hlo_kernel *kernel = &it->kernel;
    char *stem = stem_of(it->name);
    const char *names[] = {it->name, kernel->name, stem, kernel->target};
    const struct given_name *given = use_given(&settler->costs, names, LENGTH(names));
    const char *name = shown_name(kernel, stem);
    kernel->kind = kind_of(name);
    bool *is_named = table_find(&settler->named_kernels, name, strlen(name));
    if (!is_named) {
        is_named = allocate(1, sizeof *is_named);
        *table_place(&settler->named_kernels, name, strlen(name)) = is_named;
        list_known(&settler->costs, name);
    }
    if (given) {
        kernel->flop = settler->source->costs.items[given->index].flop;
        kernel->time_s = settler->source->costs.items[given->index].time_s;
    } else if (kernel->flop == 0 && kernel->bytes == 0 && !*is_named) {
        APPEND(settler->summary->unknown_kernels, duplicate_text(sanitize(name).text));
        *is_named = true;
    }
    g_free(stem);
}

static void settle_reachable(struct settler *settler)
{
    struct hlo_module *module = settler->module;
    for (int index = module->entry; index >= 0; index--) {
        const struct hlo_computation *computation = &module->computations.items[index];
        for (int i = computation->first; computation->is_reached && i < computation->end; i++) {
            struct hlo_instruction *it = &module->instructions.items[i];
            if (does_work(it) && it->opcode == HLO_WHILE)
                settle_loop(settler, index, it);
            else if (does_work(it) && it->opcode == HLO_KERNEL)
                settle_kernel(settler, it);
        }
    }
}

static bool check_used(const struct settler *settler, const struct given *given, const char *name,
                       struct podsim_error *err)
{
    if (find_given(given, name)->is_used)
        return true;
    bool is_loop = given == &settler->trips;
    podsim_fail(err, PODSIM_INVALID, "`%s` names \"%s\", which matches no %s here; it has %s",
                is_loop ? "trips" : "costs", sanitize(name).text, is_loop ? "loop" : "kernel",
                given->known_count > 0 ? given->known->str : "none");
    return fail_at(err, "%s", sanitize_path(settler->module->path).text);
}

static bool check_settled(const struct settler *settler, struct podsim_error *err)
{
    const struct program_source *source = settler->source;
    for (size_t i = 0; i < source->trips.count; i++)
        if (!check_used(settler, &settler->trips, source->trips.items[i].name, err))
            return false;
    for (size_t i = 0; i < source->costs.count; i++)
        if (!check_used(settler, &settler->costs, source->costs.items[i].name, err))
            return false;
    if (!settler->open_loop)
        return true;
    struct sanitized_text name = sanitize(settler->open_loop->name);
    return module_fail(
        settler->module, settler->open_loop, err,
        "the text does not fix the turns of the loop %%%s%s; give them in "
        "`program`, as \"trips\": {\"%s\": 10}",
        name.text,
        settler->open_loops > 1 ? show_format(", or of %d more", settler->open_loops - 1).text : "",
        name.text);
}

static void release_given(struct given *given)
{
    table_release(&given->places, free);
    g_string_free(given->known, true);
}

bool unknowns_settle(struct hlo_module *module, const struct program_source *source,
                     struct program_summary *summary, struct podsim_error *err)
{
    struct settler settler = {module, source, summary, .trips.known = g_string_new(""),
                              .costs.known = g_string_new("")};
    for (size_t i = 0; i < source->trips.count; i++)
        add_given(&settler.trips, source->trips.items[i].name, i);
    for (size_t i = 0; i < source->costs.count; i++)
        add_given(&settler.costs, source->costs.items[i].name, i);
    settle_reachable(&settler);
    if (settler.assumes_start)
        APPEND(summary->corrections,
               duplicate_text("A loop's counter is an input of the module, and is taken to start "
                              "at 0."));
    bool ok = check_settled(&settler, err);
    release_given(&settler.trips);
    release_given(&settler.costs);
    table_release(&settler.named_kernels, free);
    return ok;
}

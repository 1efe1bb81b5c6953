#include "sim/network/internal/compiled_collectives.h"

#include "sim/network/internal/audit.h"
#include "sim/network/internal/choice.h"
#include "sim/plugin/catalog.h"

#include <math.h>
#include <stdlib.h>

bool compiled_open(struct compiled_collectives *compiled, struct network_view view,
                   struct podsim_error *err)
{
    *compiled = (struct compiled_collectives){.view = view};
    return network_view_layout(&view, &compiled->layout, err);
}

static void release_view(struct compiled_collectives *compiled)
{
    network_layout_release(&compiled->layout);
    network_view_release(&compiled->view);
}

void compiled_release(struct compiled_collectives *compiled)
{
    for (size_t i = 0; i < compiled->list.count; i++) {
        collective_call_release(&compiled->list.items[i].call);
        link_load_release(&compiled->list.items[i].load);
        program_release(&compiled->list.items[i].program);
        if (compiled->list.items[i].listed)
            free(compiled->list.items[i].listed->of.view.chips.items);
        free(compiled->list.items[i].listed);
    }
    free(compiled->list.items);
    release_view(compiled);
    *compiled = (struct compiled_collectives){0};
}

struct compiled_collective *compiled_find(const struct compiled_collectives *compiled,
                                          const struct collective *collective)
{
    for (size_t i = 0; i < compiled->list.count; i++)
        if (collectives_equal(compiled->list.items[i].collective, collective))
            return &compiled->list.items[i];
    return NULL;
}

struct collective_instance compiled_instance(const struct compiled_collectives *compiled,
                                             const struct compiled_collective *item)
{
    return (struct collective_instance){item->listed ? &item->listed->of.view : &compiled->view,
                                        item->listed ? &item->listed->layout : &compiled->layout,
                                        item->algorithm,
                                        &item->call,
                                        compiled->graph_cache,
                                        compiled->recurs};
}

/* With even counts the plans are those of an all-to-all, which folds. */
static void simplify_call(const struct compiled_collectives *compiled,
                          struct compiled_collective *item)
{
    if (item->call.operation == PODSIM_ALL_TO_ALL_V && !collective_is_skewed(item->collective) &&
        !compiled->moves_data &&
        (!item->algorithm || item->algorithm->operations & 1U << PODSIM_ALL_TO_ALL))
        item->call.operation = PODSIM_ALL_TO_ALL;
}

/* With real data every rank is planned anyway, and no more steps than these fit in its memory. */
static bool audit_item(const struct compiled_collectives *compiled,
                       const struct compiled_collective *item, struct podsim_error *err)
{
    const struct audit audit = {item->algorithm, &item->call,
                                &compiled_instance(compiled, item).layout->group,
                                compiled->moves_data ? (size_t)16 << 20 : (size_t)1 << 19};
    return audit_messages(&audit, err) && audit_promise(&audit, err);
}

static bool choose(const struct compiled_collectives *compiled, struct compiled_collective *item,
                   struct podsim_error *err)
{
    struct podsim_call call = item->call;
    if (call.operation == PODSIM_ALL_TO_ALL_V && !collective_is_skewed(item->collective))
        call.operation = PODSIM_ALL_TO_ALL;
    struct algorithm_choice choice;
    struct collective_instance instance = compiled_instance(compiled, item);
    instance.call = &call;
    if (!choose_algorithm(instance, item->call.operation, &choice, &item->depends_on_place,
                          &item->load, err))
        return false;
    item->algorithm = choice.algorithm;
    item->call.channels = (int)choice.channels;
    return true;
}

static struct listed_layout *lay_out(const struct compiled_collectives *compiled,
                                     const struct collective *collective)
{
    struct listed_layout listed = {listed_collective_of(&compiled->view, collective),
                                   compiled->layout};
    listed.layout.chips = listed.of.view.chips.items;
    listed.layout.group = network_view_group(&listed.of.view, listed.layout.topology);
    return duplicate(&listed, 1, sizeof listed);
}

bool compiled_add(struct compiled_collectives *compiled, const struct collective *collective,
                  const struct algorithm_choice *choice, struct podsim_error *err)
{
    struct listed_layout *listed = collective->groups ? lay_out(compiled, collective) : NULL;
    const struct collective *plain = listed ? &listed->of.plain : collective;
    const struct podsim_group *group = listed ? &listed->layout.group : &compiled->layout.group;
    APPEND(compiled->list, (struct compiled_collective){
                               collective, listed, choice ? choice->algorithm : plain->algorithm,
                               .call = collective_call(plain, group)});
    struct compiled_collective *item = &compiled->list.items[compiled->list.count - 1];
    if (choice)
        item->call.channels = (int)choice->channels;
    if (!(item->algorithm ? podsim_algorithm_applies(item->algorithm, &item->call, group, err)
                          : choose(compiled, item, err)))
        return false;
    simplify_call(compiled, item);
    const struct collective_instance instance = compiled_instance(compiled, item);
    return (!catalog_user_algorithm(item->algorithm) || audit_item(compiled, item, err)) &&
           survey_take(&instance, &item->survey, err);
}

bool compiled_add_phase(struct compiled_collectives *compiled, const struct phase *phase,
                        const struct algorithm_choice *choices, struct podsim_error *err)
{
    for (int i = 0; i < phase->stream_count; i++) {
        const struct collective *collective = phase->streams[i].collective;
        if (!compiled_find(compiled, collective) &&
            !compiled_add(compiled, collective, choices ? &choices[i] : NULL, err))
            return false;
    }
    return true;
}

bool compiled_find_load(const struct compiled_collectives *compiled,
                        struct compiled_collective *item, struct podsim_error *err)
{
    const struct collective_instance instance = compiled_instance(compiled, item);
    return item->load.resources.index_of ||
           link_load_find(&instance, &item->survey, INFINITY, &item->load, err);
}

static bool unrolls(const struct compiled_collectives *compiled)
{
    if (compiled->list.count != 1 || compiled->list.items->listed)
        return false;
    const struct collective_instance instance = compiled_instance(compiled, compiled->list.items);
    return is_perfect_ring(&instance);
}

static bool unroll(struct compiled_collectives *compiled, struct podsim_error *err)
{
    struct compiled_collectives before = *compiled;
    bool opened = compiled_open(
        compiled, unrolled_view(&before.view, podsim_group_ranks(&before.layout.group)), err);
    compiled->list = before.list;
    compiled->unrolled = true;
    release_view(&before);
    return opened;
}

/* The collectives share links, so they must share a fold. */
static bool find_fold(const struct compiled_collectives *compiled, struct fold *fold,
                      struct podsim_error *err)
{
    *fold = (struct fold){{1, {1, 1, 1}}};
    for (size_t i = 0; i < compiled->list.count; i++) {
        const struct compiled_collective *item = &compiled->list.items[i];
        struct fold own;
        const struct collective_instance instance = compiled_instance(compiled, item);
        if (!fold_find(instance.view, instance.layout, item->algorithm, &item->call, &own, err))
            return false;
        *fold = fold_common(*fold, own);
    }
    return true;
}

bool compiled_multiplicity(const struct compiled_collectives *compiled, int *out,
                           struct podsim_error *err)
{
    struct fold fold;
    *out = podsim_group_ranks(&compiled->layout.group);
    if (unrolls(compiled))
        return true;
    if (!find_fold(compiled, &fold, err))
        return false;
    *out = fold_multiplicity(&fold, podsim_topology_spec(compiled->layout.topology));
    return true;
}

struct simulation_cost compiled_cost(const struct compiled_collectives *compiled,
                                     const struct compiled_collective *item, int multiplicity)
{
    const struct collective_instance instance = compiled_instance(compiled, item);
    return simulation_cost_of(&instance, &item->survey, multiplicity);
}

static bool check_size(const struct compiled_collectives *compiled,
                       const struct compiled_collective *item, struct podsim_error *err)
{
    struct simulation_cost cost = compiled_cost(compiled, item, 1);
    return simulation_is_affordable(cost) ||
           podsim_fail(
               err, PODSIM_INVALID,
               "%s by %s on %s chips is too large to play rank by rank: it needs %s; use fewer "
               "chips, or leave out the flag that asks for every message",
               podsim_operation_name(item->collective->operation), item->algorithm->name,
               show_count(podsim_group_ranks(&compiled->layout.group)).text,
               show_excess(cost).text);
}

bool compiled_build(struct compiled_collectives *compiled, int family, struct link_table *network,
                    struct podsim_error *err)
{
    bool folded = family != FAMILY_CHANNELS;
    struct fold fold = fold_none(podsim_topology_spec(compiled->layout.topology));
    if (folded &&
        ((unrolls(compiled) && !unroll(compiled, err)) || !find_fold(compiled, &fold, err)))
        return false;
    compiled->multiplicity =
        fold_multiplicity(&fold, podsim_topology_spec(compiled->layout.topology));
    for (size_t i = 0; i < compiled->list.count; i++) {
        struct compiled_collective *item = &compiled->list.items[i];
        const struct compile_request request = {compiled_instance(compiled, item), fold, family};
        if (!(folded || check_size(compiled, item, err)) || !compile(&request, &item->program, err))
            return false;
        program_bind(&item->program, network);
    }
    return true;
}

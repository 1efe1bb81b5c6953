#include "sim/network/internal/compiled_collectives.h"

#include "sim/network/internal/audit.h"
#include "sim/network/internal/coarse_ring.h"
#include "sim/network/internal/simulation_cost.h"
#include "sim/plugin/catalog.h"

#include <math.h>
#include <stdlib.h>

/* Estimating the cost of so few would take longer than playing them. */
static const double few_messages = 1000;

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
        program_release(&compiled->list.items[i].program);
    }
    free(compiled->list.items);
    release_view(compiled);
    *compiled = (struct compiled_collectives){0};
}

const struct compiled_collective *compiled_find(const struct compiled_collectives *compiled,
                                                const struct collective *collective)
{
    for (size_t i = 0; i < compiled->list.count; i++)
        if (collectives_equal(compiled->list.items[i].collective, collective))
            return &compiled->list.items[i];
    return NULL;
}

static bool unrolls(const struct compiled_collectives *compiled,
                    const struct compiled_collective *item)
{
    return podsim_call_symmetry(item->algorithm, &item->call) == PODSIM_SAME_ALONG_RING &&
           is_perfect_ring(&compiled->view, &compiled->layout, &item->call);
}

static struct collective_instance instance_of(const struct compiled_collectives *compiled,
                                              const struct compiled_collective *item)
{
    return (struct collective_instance){&compiled->view, &compiled->layout, item->algorithm,
                                        &item->call};
}

static bool estimate_cost(const struct compiled_collectives *compiled,
                          struct compiled_collective *item, int multiplicity,
                          struct simulation_cost *out, struct podsim_error *err)
{
    if (item->estimated != item->algorithm &&
        !podsim_estimate(item->algorithm, &item->call, &compiled->layout, &item->estimate, err))
        return false;
    item->estimated = item->algorithm;
    const struct collective_instance instance = instance_of(compiled, item);
    *out = simulation_cost_of(&instance, &item->estimate, multiplicity);
    return true;
}

static bool estimate_folded(const struct compiled_collectives *compiled,
                            struct compiled_collective *item, struct simulation_cost *out,
                            struct podsim_error *err)
{
    /* A coarse pass costs little however long it is, like one rank's part. */
    if (unrolls(compiled, item) ||
        (compiled->may_coarsen && coarse_suits(&compiled->layout, item->algorithm, &item->call)))
        return estimate_cost(compiled, item, podsim_group_ranks(&compiled->layout.group), out, err);
    struct fold fold;
    return fold_find(&compiled->view, &compiled->layout, item->algorithm, &item->call, &fold,
                     err) &&
           estimate_cost(compiled, item,
                         fold_multiplicity(&fold, podsim_topology_spec(compiled->layout.topology)),
                         out, err);
}

static bool can_serve(const struct compiled_collectives *compiled,
                      const struct compiled_collective *item)
{
    return item->algorithm->operations & (1U << item->collective->operation) &&
           podsim_algorithm_applies(item->algorithm, &item->call, &compiled->layout.group, NULL);
}

/* Stores the fastest algorithm that is not too large, or NULL, and its estimate. */
static bool choose_affordable(const struct compiled_collectives *compiled,
                              struct compiled_collective *item, bool folded, double *best_s,
                              struct podsim_error *err)
{
    const struct podsim_algorithm *too_large = item->algorithm;
    struct compiled_collective trial = *item;
    item->algorithm = NULL;
    *best_s = INFINITY;
    for (size_t i = 0; (trial.algorithm = podsim_algorithm_at(i)); i++) {
        if (trial.algorithm == too_large || !can_serve(compiled, &trial))
            continue;
        struct simulation_cost cost;
        if (!(folded ? estimate_folded(compiled, &trial, &cost, err)
                     : estimate_cost(compiled, &trial, 1, &cost, err)))
            return false;
        if (simulation_is_affordable(cost) && cost.simulated_s < *best_s) {
            item->algorithm = trial.algorithm;
            *best_s = cost.simulated_s;
        }
    }
    return true;
}

static bool refuse(const struct compiled_collectives *compiled,
                   const struct compiled_collective *item, struct simulation_cost cost, bool folded,
                   struct podsim_error *err)
{
    struct compiled_collective other = *item;
    double other_s;
    if (!choose_affordable(compiled, &other, folded, &other_s, err))
        return false;
    return podsim_fail(err, PODSIM_INVALID,
                       "%s by %s on %s chips is too large to simulate%s: it needs %s; %s%s",
                       podsim_operation_name(item->collective->operation), item->algorithm->name,
                       show_count(podsim_group_ranks(&compiled->layout.group)).text,
                       folded ? "" : " rank by rank", show_excess(cost).text,
                       other.algorithm ? "an algorithm that would do is " : "use fewer chips",
                       other.algorithm ? other.algorithm->name : "");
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

/* Choosing looks only at folded sizes, so that --exact plays the same algorithm. */
static bool choose(const struct compiled_collectives *compiled, struct compiled_collective *item,
                   struct podsim_error *err)
{
    item->algorithm = podsim_choose_algorithm(&item->call, &compiled->layout, err);
    simplify_call(compiled, item);
    struct simulation_cost cost;
    if (!item->algorithm || !estimate_folded(compiled, item, &cost, err))
        return false;
    if (simulation_is_affordable(cost))
        return true;

    struct compiled_collective other = *item;
    double other_s;
    if (!choose_affordable(compiled, &other, true, &other_s, err))
        return false;
    if (!other.algorithm)
        return true; /* to be refused in due course */
    if (other_s > 1.1 * cost.simulated_s)
        item->passed_over = item->algorithm;
    item->algorithm = other.algorithm;
    return true;
}

/* With real data every rank is planned anyway, and no more steps than these fit in its memory. */
static bool audit_item(const struct compiled_collectives *compiled,
                       const struct compiled_collective *item, struct podsim_error *err)
{
    const struct audit audit = {item->algorithm, &item->call, &compiled->layout.group,
                                compiled->moves_data ? (size_t)16 << 20 : (size_t)1 << 19};
    return audit_messages(&audit, err) && audit_promise(&audit, err);
}

bool compiled_add(struct compiled_collectives *compiled, const struct collective *collective,
                  const struct podsim_algorithm *algorithm, struct podsim_error *err)
{

    APPEND(compiled->list, (struct compiled_collective){
                               collective, algorithm ? algorithm : collective->algorithm,
                               .call = collective_call(collective, &compiled->layout.group)});
    struct compiled_collective *item = &compiled->list.items[compiled->list.count - 1];
    if (!item->algorithm)
        return choose(compiled, item, err);
    if (!podsim_algorithm_applies(item->algorithm, &item->call, &compiled->layout.group, err))
        return false;
    simplify_call(compiled, item);
    return !catalog_user_algorithm(item->algorithm) || audit_item(compiled, item, err);
}

bool compiled_add_phase(struct compiled_collectives *compiled, const struct phase *phase,
                        const struct podsim_algorithm *const *algorithms, struct podsim_error *err)
{
    for (int i = 0; i < phase->stream_count; i++) {
        const struct collective *collective = phase->streams[i].collective;
        if (!compiled_find(compiled, collective) &&
            !compiled_add(compiled, collective, algorithms[i], err))
            return false;
    }
    return true;
}

/* Replaces the view by the one-axis torus that its ring is like. */
static bool unroll(struct compiled_collectives *compiled, struct podsim_error *err)
{
    struct network_view ring = {
        .spec = {.shape = podsim_group_flat(podsim_group_ranks(&compiled->layout.group)).shape,
                 .wrap = {true},
                 .link = compiled->view.spec.link},
        .memory_bytes_per_s = compiled->view.memory_bytes_per_s,
        .launch_overhead_s = compiled->view.launch_overhead_s,
    };
    struct compiled_collectives before = *compiled;
    bool opened = compiled_open(compiled, ring, err);
    compiled->list = before.list;
    compiled->list.items->estimated = NULL;
    compiled->unrolled = true;
    release_view(&before);
    return opened;
}

/* The collectives share links, so they must share a fold. */
static bool find_fold(struct compiled_collectives *compiled, struct fold *fold,
                      struct podsim_error *err)
{
    if (compiled->list.count == 1 && unrolls(compiled, compiled->list.items) &&
        !unroll(compiled, err))
        return false;
    *fold = (struct fold){{1, {1, 1, 1}}};
    for (size_t i = 0; i < compiled->list.count; i++) {
        const struct compiled_collective *item = &compiled->list.items[i];
        struct fold own;
        if (!fold_find(&compiled->view, &compiled->layout, item->algorithm, &item->call, &own, err))
            return false;
        *fold = fold_common(*fold, own);
    }
    return true;
}

static bool check_size(const struct compiled_collectives *compiled,
                       struct compiled_collective *item, bool folded, struct podsim_error *err)
{
    double messages;
    if (!podsim_count_messages(item->algorithm, &item->call, &compiled->layout.group, &messages,
                               err))
        return false;
    if (messages / compiled->multiplicity <= few_messages)
        return true;
    struct simulation_cost cost;
    return estimate_cost(compiled, item, compiled->multiplicity, &cost, err) &&
           (simulation_is_affordable(cost) || refuse(compiled, item, cost, folded, err));
}

bool compiled_build(struct compiled_collectives *compiled, int family, struct link_table *network,
                    struct podsim_error *err)
{
    bool folded = family != FAMILY_CHANNELS;
    struct fold fold = fold_none(podsim_topology_spec(compiled->layout.topology));
    if (folded && !find_fold(compiled, &fold, err))
        return false;
    compiled->multiplicity =
        fold_multiplicity(&fold, podsim_topology_spec(compiled->layout.topology));
    for (size_t i = 0; i < compiled->list.count; i++) {
        struct compiled_collective *item = &compiled->list.items[i];
        bool coarse =
            compiled->coarsens && coarse_suits(&compiled->layout, item->algorithm, &item->call);
        const struct compile_request request = {instance_of(compiled, item), fold, family, coarse};
        if (!(coarse || check_size(compiled, item, folded, err)) ||
            !compile(&request, &item->program, err))
            return false;
        program_bind(&item->program, network);
    }
    return true;
}

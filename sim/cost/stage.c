#include "sim/cost/stage.h"

#include "sim/cost/audit.h"
#include "sim/cost/burden.h"
#include "sim/cost/coarse.h"
#include "sim/plugin/catalog.h"

#include <math.h>
#include <stdlib.h>

/* Weighing so few would take longer than playing them. */
static const double trifling_messages = 1000;

bool stage_open(struct stage *stage, struct site site, struct podsim_error *err)
{
    *stage = (struct stage){.site = site, .topology = site_topology(&site, err)};
    if (!stage->topology)
        return false;
    stage->layout = (struct podsim_layout){
        .topology = stage->topology,
        .group = podsim_group_whole(stage->topology),
        .memory_bytes_per_s = site.memory_bytes_per_s,
    };
    if (site.chips.count > 0) {
        stage->island_starts = allocate(site.chips.count + 1, sizeof(int));
        stage->layout.chips = site.chips.items;
        stage->layout.group = podsim_group_of(stage->topology, site.chips.items,
                                              (int)site.chips.count, stage->island_starts);
    }
    return true;
}

static void clear_ground(struct stage *stage)
{
    podsim_topology_destroy(stage->topology);
    free(stage->island_starts);
    site_release(&stage->site);
}

void stage_release(struct stage *stage)
{
    for (size_t i = 0; i < stage->acts.count; i++) {
        collective_call_release(&stage->acts.items[i].call);
        program_release(&stage->acts.items[i].program);
    }
    free(stage->acts.items);
    clear_ground(stage);
    *stage = (struct stage){0};
}

const struct act *stage_act(const struct stage *stage, const struct collective *collective)
{
    for (size_t i = 0; i < stage->acts.count; i++)
        if (stage->acts.items[i].collective == collective)
            return &stage->acts.items[i];
    return NULL;
}

static bool unrolls(const struct stage *stage, const struct act *act)
{
    return podsim_call_symmetry(act->algorithm, &act->call) == PODSIM_SAME_ALONG_RING &&
           is_perfect_ring(&stage->site, &stage->layout, &act->call);
}

static struct performance performance_of(const struct stage *stage, const struct act *act)
{
    return (struct performance){&stage->site, &stage->layout, act->algorithm, &act->call};
}

static bool weigh(const struct stage *stage, struct act *act, int multiplicity, struct burden *out,
                  struct podsim_error *err)
{
    if (act->estimated != act->algorithm &&
        !podsim_estimate(act->algorithm, &act->call, &stage->layout, &act->estimate, err))
        return false;
    act->estimated = act->algorithm;
    const struct performance performance = performance_of(stage, act);
    *out = burden_of(&performance, &act->estimate, multiplicity);
    return true;
}

static bool weigh_folded(const struct stage *stage, struct act *act, struct burden *out,
                         struct podsim_error *err)
{
    /* A coarse pass costs little however long it is, like one rank's part. */
    if (unrolls(stage, act) ||
        (stage->may_coarsen && coarse_suits(&stage->layout, act->algorithm, &act->call)))
        return weigh(stage, act, podsim_group_ranks(&stage->layout.group), out, err);
    struct fold fold;
    return fold_find(&stage->site, &stage->layout, act->algorithm, &act->call, &fold, err) &&
           weigh(stage, act, fold_multiplicity(&fold, podsim_topology_spec(stage->topology)), out,
                 err);
}

static bool can_serve(const struct stage *stage, const struct act *act)
{
    return act->algorithm->operations & (1U << act->collective->operation) &&
           podsim_algorithm_applies(act->algorithm, &act->call, &stage->layout.group, NULL);
}

/* Stores the fastest algorithm that is not too large, or NULL, and its estimate. */
static bool choose_bearable(const struct stage *stage, struct act *act, bool folded, double *best_s,
                            struct podsim_error *err)
{
    const struct podsim_algorithm *too_large = act->algorithm;
    struct act trial = *act;
    act->algorithm = NULL;
    *best_s = INFINITY;
    for (size_t i = 0; (trial.algorithm = podsim_algorithm_at(i)); i++) {
        if (trial.algorithm == too_large || !can_serve(stage, &trial))
            continue;
        struct burden burden;
        if (!(folded ? weigh_folded(stage, &trial, &burden, err)
                     : weigh(stage, &trial, 1, &burden, err)))
            return false;
        if (burden_is_bearable(burden) && burden.simulated_s < *best_s) {
            act->algorithm = trial.algorithm;
            *best_s = burden.simulated_s;
        }
    }
    return true;
}

static bool refuse(const struct stage *stage, const struct act *act, struct burden burden,
                   bool folded, struct podsim_error *err)
{
    struct act other = *act;
    double other_s;
    if (!choose_bearable(stage, &other, folded, &other_s, err))
        return false;
    return podsim_fail(err, PODSIM_INVALID,
                       "%s by %s on %s chips is too large to simulate%s: it needs %s; %s%s",
                       podsim_operation_name(act->collective->operation), act->algorithm->name,
                       show_count(podsim_group_ranks(&stage->layout.group)).text,
                       folded ? "" : " rank by rank", show_excess(burden).text,
                       other.algorithm ? "an algorithm that would do is " : "use fewer chips",
                       other.algorithm ? other.algorithm->name : "");
}

/* With even counts the plans are those of an all-to-all, which folds. */
static void simplify_call(const struct stage *stage, struct act *act)
{
    if (act->call.operation == PODSIM_ALL_TO_ALL_V && !collective_is_skewed(act->collective) &&
        !stage->moves_data &&
        (!act->algorithm || act->algorithm->operations & 1U << PODSIM_ALL_TO_ALL))
        act->call.operation = PODSIM_ALL_TO_ALL;
}

/* Choosing looks only at folded sizes, so that --exact plays the same algorithm. */
static bool choose(const struct stage *stage, struct act *act, struct podsim_error *err)
{
    act->algorithm = podsim_choose_algorithm(&act->call, &stage->layout, err);
    simplify_call(stage, act);
    struct burden burden;
    if (!act->algorithm || !weigh_folded(stage, act, &burden, err))
        return false;
    if (burden_is_bearable(burden))
        return true;

    struct act other = *act;
    double other_s;
    if (!choose_bearable(stage, &other, true, &other_s, err))
        return false;
    if (!other.algorithm)
        return true; /* to be refused in due course */
    if (other_s > 1.1 * burden.simulated_s)
        act->passed_over = act->algorithm;
    act->algorithm = other.algorithm;
    return true;
}

/* With real data every rank is planned anyway, and no more steps than these fit in its memory. */
static bool audit_act(const struct stage *stage, const struct act *act, struct podsim_error *err)
{
    const struct audit audit = {act->algorithm, &act->call, &stage->layout.group,
                                stage->moves_data ? (size_t)16 << 20 : (size_t)1 << 19};
    return audit_messages(&audit, err) && audit_promise(&audit, err);
}

bool stage_add(struct stage *stage, const struct collective *collective,
               const struct podsim_algorithm *algorithm, struct podsim_error *err)
{
    if (stage_act(stage, collective))
        return true;
    APPEND(stage->acts, (struct act){collective, algorithm ? algorithm : collective->algorithm,
                                     .call = collective_call(collective, &stage->layout.group)});
    struct act *act = &stage->acts.items[stage->acts.count - 1];
    if (!act->algorithm)
        return choose(stage, act, err);
    if (!podsim_algorithm_applies(act->algorithm, &act->call, &stage->layout.group, err))
        return false;
    simplify_call(stage, act);
    return !catalog_addition_of(act->algorithm) || audit_act(stage, act, err);
}

/* Replaces the site by the one-axis torus that its ring is like. */
static bool unroll(struct stage *stage, struct podsim_error *err)
{
    struct site ring = {
        .spec = {.shape = podsim_group_flat(podsim_group_ranks(&stage->layout.group)).shape,
                 .wrap = {true},
                 .link = stage->site.spec.link},
        .memory_bytes_per_s = stage->site.memory_bytes_per_s,
        .launch_overhead_s = stage->site.launch_overhead_s,
    };
    struct stage before = *stage;
    bool opened = stage_open(stage, ring, err);
    stage->acts = before.acts;
    stage->acts.items->estimated = NULL;
    stage->unrolled = true;
    clear_ground(&before);
    return opened;
}

/* Acts share links, so they must share a fold. */
static bool find_fold(struct stage *stage, struct podsim_error *err)
{
    if (stage->acts.count == 1 && unrolls(stage, stage->acts.items) && !unroll(stage, err))
        return false;
    stage->fold = (struct fold){{1, {1, 1, 1}}};
    for (size_t i = 0; i < stage->acts.count; i++) {
        const struct act *act = &stage->acts.items[i];
        struct fold own;
        if (!fold_find(&stage->site, &stage->layout, act->algorithm, &act->call, &own, err))
            return false;
        stage->fold = fold_common(stage->fold, own);
    }
    return true;
}

static bool check_size(const struct stage *stage, struct act *act, bool folded,
                       struct podsim_error *err)
{
    int multiplicity = fold_multiplicity(&stage->fold, podsim_topology_spec(stage->topology));
    double messages;
    if (!podsim_count_messages(act->algorithm, &act->call, &stage->layout.group, &messages, err))
        return false;
    if (messages / multiplicity <= trifling_messages)
        return true;
    struct burden burden;
    return weigh(stage, act, multiplicity, &burden, err) &&
           (burden_is_bearable(burden) || refuse(stage, act, burden, folded, err));
}

bool stage_build(struct stage *stage, int family, struct network *network, struct podsim_error *err)
{
    bool folded = family != FAMILY_CHANNELS;
    stage->fold = fold_none(podsim_topology_spec(stage->topology));
    if (folded && !find_fold(stage, err))
        return false;
    for (size_t i = 0; i < stage->acts.count; i++) {
        struct act *act = &stage->acts.items[i];
        bool coarse = stage->coarsens && coarse_suits(&stage->layout, act->algorithm, &act->call);
        const struct compile_request request = {performance_of(stage, act), stage->fold, family,
                                                coarse};
        if (!(coarse || check_size(stage, act, folded, err)) ||
            !compile(&request, &act->program, err))
            return false;
        program_bind(&act->program, network);
    }
    return true;
}

#include "sim/network/internal/overlap_factor.h"

#include "sim/network/internal/cost_cache.h"
#include "sim/network/internal/load_sharing.h"
#include "sim/network/internal/op_sharing.h"

#include <glib.h>
#include <stdlib.h>

enum { MOST_KNOWN_SETS = 4096 };

/* Of the longest of a set. If the rest are shorter together, the error of timing would hide them.
 */
static const double trifling_share = 0.01;

struct overlap_factors overlap_factors_open(const struct step_timing *timing,
                                            const struct resource_loads *loads)
{
    struct overlap_factors factors = {timing, loads, .sets_left = 32 + timing->count,
                                      .messages_left = 5e5};
    for (int i = 0; i < timing->count; i++)
        factors.messages_left += 2 * timing->phases[i].cost->played;
    return factors;
}

void overlap_factors_release(struct overlap_factors *factors)
{
    table_release(&factors->known, free);
}

static bool may_delay_each_other(const struct overlap_factors *factors, const int *phases,
                                 int count)
{
    struct resource_loads all = {0};
    double total_s = 0;
    double longest_s = 0;
    for (const int *phase = phases; phase < phases + count; phase++) {
        for (size_t i = 0; i < factors->loads[*phase].count; i++)
            APPEND(all, factors->loads[*phase].items[i]);
        total_s += factors->timing->phases[*phase].cost->time_s;
        longest_s = fmax(longest_s, factors->timing->phases[*phase].cost->time_s);
    }
    size_t apart = all.count;
    resource_loads_merge(&all);
    free(all.items);
    return all.count < apart && total_s > (1 + trifling_share) * longest_s;
}

static const struct collective *collective_of(const struct step_timing *timing, int phase)
{
    return timing->phases[phase].phase->streams->collective;
}

/* Collectives that list their ranks do not fold together with others. */
static bool lists_ranks(const struct step_timing *timing, const int *phases, int count)
{
    bool lists = timing->view.chips.count > 0;
    for (int i = 0; i < count; i++)
        lists |= collective_of(timing, phases[i])->groups != NULL;
    return lists;
}

static bool take_work(struct overlap_factors *factors, const int *phases, int count)
{
    bool lists = lists_ranks(factors->timing, phases, count);
    double messages = 0;
    for (int i = 0; i < count; i++) {
        const struct collective_cost *cost = factors->timing->phases[phases[i]].cost;
        messages += lists ? cost->messages : cost->played;
    }
    if (factors->sets_left < 1 || messages > factors->messages_left)
        return false;
    factors->sets_left--;
    factors->messages_left -= messages;
    return true;
}

/* Each by the algorithm that it has alone. NaN after a failure. */
static double together_s(const struct step_timing *timing, const int *phases, int count,
                         struct podsim_error *err)
{
    struct collective collectives[MAX_STREAMS];
    struct comm_stream streams[MAX_STREAMS];
    for (int i = 0; i < count; i++) {
        const struct algorithm_choice *choice = timing->phases[phases[i]].cost->choices;
        collectives[i] = *collective_of(timing, phases[i]);
        collectives[i].algorithm = choice->algorithm;
        collectives[i].channels = (int)choice->channels;
        streams[i] = (struct comm_stream){&collectives[i], .repeat = 1};
    }
    const struct phase phase = {.streams = streams, .stream_count = count};
    struct resource_loads loads = {0};
    const struct collective_cost *cost =
        lists_ranks(timing, phases, count)
            ? cached_cost_with_loads(timing->timer, &timing->view, &phase, &loads, err)
            : cached_cost(timing->timer, &timing->view, &phase, err);
    free(loads.items);
    return cost ? cost->time_s : NAN;
}

static double factor_of_rest(struct overlap_factors *factors, const int *phases,
                             const double *left_s, int count, struct podsim_error *err)
{
    int rest[MAX_STREAMS];
    int running = 0;
    for (int i = 0; i < count; i++)
        if (left_s[i] > 0)
            rest[running++] = phases[i];
    return overlap_factor(factors, rest, running, err);
}

/* What mean loads miss is put into the time until the first ends, but only so much of it as taking
 * turns could explain. */
static double find_factor(struct overlap_factors *factors, const int *phases, int count,
                          struct podsim_error *err)
{
    struct load_user users[MAX_STREAMS];
    double left_s[MAX_STREAMS];
    for (int i = 0; i < count; i++) {
        users[i] = (struct load_user){factors->loads[phases[i]], i};
        left_s[i] = factors->timing->phases[phases[i]].cost->time_s;
    }
    double wanted_s = together_s(factors->timing, phases, count, err);
    struct load_sharing *sharing = load_sharing_create(users, count);
    const double *speeds = load_sharing_speeds(sharing, left_s, count);
    double fastest = speeds ? 0 : 1;
    for (int i = 0; speeds && i < count; i++)
        fastest = fmax(fastest, speeds[i]);
    double first_s = load_sharing_advance(sharing, left_s, count, INFINITY);
    while (!isnan(wanted_s)) {
        double factor = factor_of_rest(factors, phases, left_s, count, err);
        double elapsed_s = load_sharing_advance(sharing, left_s, count, INFINITY);
        if (isinf(elapsed_s))
            break;
        wanted_s -= elapsed_s / factor;
    }
    load_sharing_destroy(sharing);
    return isnan(wanted_s) ? NAN : first_s / CLAMP(wanted_s, first_s * fastest, first_s * count);
}

double overlap_factor(struct overlap_factors *factors, const int *phases, int count,
                      struct podsim_error *err)
{
    size_t size = count * sizeof *phases;
    const double *known = count > 1 ? table_find(&factors->known, phases, size) : NULL;
    if (known || count < 2 || factors->known.count >= MOST_KNOWN_SETS)
        return known ? *known : 1;
    double factor =
        may_delay_each_other(factors, phases, count) && take_work(factors, phases, count)
            ? find_factor(factors, phases, count, err)
            : 1;
    *table_place(&factors->known, phases, size) = duplicate(&factor, 1, sizeof factor);
    return factor;
}

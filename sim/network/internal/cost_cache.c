#include "sim/network/internal/cost_cache.h"

#include "collective/team.h"
#include "sim/network/internal/single_collective.h"
#include "sim/network/internal/step_executor.h"

#include <math.h>
#include <stdlib.h>

/* Collectives that overlap are played with all their repeats. */
static const double max_overlapping_messages = 10e6;

/* See scale_damaged. */
static const double dear_messages = 20000;
static const uint64_t standard_bytes = (uint64_t)4 << 30;
static const double proportional_within = 0.02;

static void note_finish(void *time_s)
{
    *(double *)time_s = engine_now();
    engine_stop();
}

static void describe(const struct compiled_collectives *compiled, const struct phase *phase,
                     struct collective_cost *cost)
{
    int multiplicity = fold_multiplicity(&compiled->fold, podsim_topology_spec(compiled->topology));
    cost->is_symmetric = true;
    for (int i = 0; i < phase->stream_count; i++) {
        const struct compiled_collective *item =
            compiled_find(compiled, phase->streams[i].collective);
        cost->algorithms[i] = item->algorithm;
        cost->passed_over = item->passed_over ? item->passed_over : cost->passed_over;
        cost->is_symmetric &=
            podsim_call_symmetry(item->algorithm, &item->call) == PODSIM_SAME_ALONG_AXES;
        cost->played += (item->program.messages + 1) * phase->streams[i].repeat;
        cost->messages += item->program.messages * multiplicity * phase->streams[i].repeat;
    }
}

/* What it allocates lasts until the probe's process ends. */
static bool simulate_phase(struct byte_buffer *request, struct byte_buffer *answer,
                           struct podsim_error *err)
{
    static struct compiled_collectives compiled;
    static struct link_table network;
    static struct collective_cost cost;
    static struct collective collectives[MAX_STREAMS];
    struct comm_stream streams[MAX_STREAMS];
    struct phase phase = {.streams = streams};
    bool exact;
    TAKE(request, exact);
    TAKE(request, phase.stream_count);
    for (int i = 0; i < phase.stream_count; i++) {
        TAKE(request, collectives[i]);
        TAKE(request, streams[i].repeat);
        streams[i].collective = &collectives[i];
    }
    bool ready = compiled_open(&compiled, network_view_unpack(request), err);
    compiled.may_coarsen = phase.stream_count == 1; /* heralds would not feel another strand */
    compiled.coarsens = compiled.may_coarsen && !exact;
    for (int i = 0; ready && i < phase.stream_count; i++)
        ready = compiled_add(&compiled, &collectives[i], NULL, err);
    bool folds = !exact && compiled.view.chips.count == 0;
    if (!ready ||
        !compiled_build(&compiled, folds ? FIRST_PRIVATE_FAMILY : FAMILY_CHANNELS, &network, err))
        return false;

    describe(&compiled, &phase, &cost);
    if (phase.stream_count > 1 && cost.played > max_overlapping_messages)
        return podsim_fail(err, PODSIM_INVALID,
                           "an overlap of %s messages is past the limit of %s; repeat the overlap "
                           "rather than the collectives in it",
                           show_count(cost.played).text, show_count(max_overlapping_messages).text);
    struct phase_state state = {.phase = &phase, .repeat = 1, .scale = 1};
    struct step_executor executor = {
        &compiled, &state, 1, 1, .context = &cost.time_s, .finished = note_finish};
    step_executor_start(&executor);
    engine_run();
    if (executor.playing)
        return fail_for_deadlock(cost.algorithms[0], err);
    for (int i = 0; compiled.view.chips.count > 0 && i < phase.stream_count; i++)
        footprint_add_program(&cost.footprint, &compiled_find(&compiled, &collectives[i])->program,
                              cost.time_s > 0 ? streams[i].repeat / cost.time_s : 0);
    PUT(answer, cost);
    byte_buffer_put_array(answer, cost.footprint.items, cost.footprint.count,
                          sizeof(struct channel_load));
    return true;
}

/* Where the answer to a question is kept. The question is left in `quotes->request`. */
static void **place_of(struct cost_cache *cache, const struct network_view *view,
                       const struct phase *phase)
{
    struct byte_buffer *request = &cache->request;
    request->size = 0;
    PUT(request, cache->exact);
    PUT(request, phase->stream_count);
    for (int i = 0; i < phase->stream_count; i++) {
        PUT(request, *phase->streams[i].collective);
        PUT(request, phase->streams[i].repeat);
    }
    network_view_pack(view, request);
    return table_place(&cache->known, request->bytes, request->size);
}

static const struct collective_cost *recall(struct cost_cache *cache,
                                            const struct network_view *view,
                                            const struct phase *phase, struct podsim_error *err)
{
    void **place = place_of(cache, view, phase);
    if (!*place &&
        subsimulate(cache->fork_server, simulate_phase, &cache->request, &cache->answer, err)) {
        struct collective_cost *cost = allocate(1, sizeof *cost);
        TAKE(&cache->answer, *cost);
        cost->footprint.items = byte_buffer_take_array(&cache->answer, &cost->footprint.count,
                                                       sizeof(struct channel_load));
        *place = cost;
        cache->played_messages += cost->played;
    }
    return *place;
}

static const struct collective_cost *
recall_scattered(struct cost_cache *cache, const struct network_view *view,
                 const struct phase *phase, struct footprint *footprint, struct podsim_error *err)
{
    struct network_view home = network_view_copy(view);
    struct shift back = network_view_normalize_chips(&home);
    const struct collective_cost *cost = recall(cache, &home, phase, err);
    network_view_release(&home);
    for (size_t i = 0; cost && i < cost->footprint.count; i++) {
        struct channel_load use = cost->footprint.items[i];
        int link = shifted_link(&view->spec, podsim_channel_link(use.channel), back);
        use.channel = podsim_channel(link, podsim_channel_inward(use.channel));
        APPEND(*footprint, use);
    }
    return cost;
}

/* The least moves that take teams on to teams. A link within one is unlike a link between two. */
static struct shift grain_of(const struct network_view *view, const struct phase *phase)
{
    const struct podsim_group group = {view->spec.shape,
                                       .islands = view->spec.islands > 0 ? view->spec.islands : 1};
    const int *size = group.shape.size;
    struct fold grain = {{1, {1, 1, 1}}};
    for (int i = 0; i < phase->stream_count; i++) {
        const struct collective *collective = phase->streams[i].collective;
        const struct podsim_call call = {.axes = collective->axes, .part = collective->part};
        struct podsim_part spacing[TEAM_AXES];
        if (!podsim_team_spacing(&group, &call, spacing))
            return fold_none(&view->spec).period;
        struct fold own = {{1, {1, 1, 1}}};
        for (int axis = 0; axis < PODSIM_AXES; axis++)
            if (spacing[axis].stride * spacing[axis].size < size[axis])
                own.period.along[axis] = spacing[axis].stride * spacing[axis].size;
        grain = fold_common(grain, own);
    }
    return grain.period;
}

static const struct collective_cost *recall_damaged(struct cost_cache *cache,
                                                    const struct network_view *view,
                                                    const struct phase *phase,
                                                    struct podsim_error *err)
{
    struct network_view home = network_view_copy(view);
    bool moved = network_view_normalize_impairments(&home, grain_of(view, phase));
    const struct collective_cost *cost = recall(cache, &home, phase, err);
    network_view_release(&home);
    return cost && moved && !cost->is_symmetric ? recall(cache, view, phase, err) : cost;
}

/* Faults spoil symmetry, so a large damaged slice is dear to probe. But where a collective's time
 * goes with its size, so does the delay that faults add, and one probe serves every such size. */
static const struct collective_cost *scale_damaged(struct cost_cache *cache,
                                                   const struct network_view *view,
                                                   const struct phase *phase,
                                                   struct podsim_error *err)
{
    struct network_view healthy = *view;
    healthy.impairments.count = 0;
    const struct collective_cost *own = recall(cache, &healthy, phase, err);
    if (!own || own->messages < dear_messages)
        return own ? recall_damaged(cache, view, phase, err) : NULL;

    struct collective standard = *phase->streams[0].collective;
    double scale = (double)standard.bytes / (double)standard_bytes;
    standard.bytes = standard_bytes;
    const struct phase gauge = {.streams = &(struct comm_stream){&standard, .repeat = 1},
                                .stream_count = 1};
    const struct collective_cost *before = recall(cache, &healthy, &gauge, err);
    if (!before || before->algorithms[0] != own->algorithms[0] ||
        fabs(own->time_s - scale * before->time_s) > proportional_within * own->time_s)
        return before ? recall_damaged(cache, view, phase, err) : NULL;

    const struct collective_cost *after = recall_damaged(cache, view, &gauge, err);
    if (!after)
        return NULL;
    void **place = place_of(cache, view, phase);
    if (!*place) {
        struct collective_cost scaled = *after;
        scaled.time_s = own->time_s + scale * (after->time_s - before->time_s);
        *place = duplicate(&scaled, 1, sizeof scaled);
    }
    return *place;
}

const struct collective_cost *quote_phase(struct cost_cache *cache, const struct network_view *view,
                                          const struct phase *phase, struct footprint *footprint,
                                          struct podsim_error *err)
{
    /* A strand on its own is played once; cost_repeats says how often it counts. */
    const struct phase once = {.streams =
                                   &(struct comm_stream){phase->streams[0].collective, .repeat = 1},
                               .stream_count = 1};
    bool is_alone = phase->stream_count == 1;
    phase = is_alone ? &once : phase;
    if (view->chips.count > 0)
        return recall_scattered(cache, view, phase, footprint, err);
    if (view->impairments.count == 0 || cache->exact)
        return recall(cache, view, phase, err);
    return is_alone ? scale_damaged(cache, view, phase, err)
                    : recall_damaged(cache, view, phase, err);
}

static void destroy_cost(void *pointer)
{
    struct collective_cost *cost = pointer;
    if (cost)
        free(cost->footprint.items);
    free(cost);
}

void cost_cache_release(struct cost_cache *cache)
{
    table_release(&cache->known, destroy_cost);
    table_release(&cache->joint_times, free);
    free(cache->request.bytes);
    free(cache->answer.bytes);
}

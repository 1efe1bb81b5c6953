#include "sim/cost/quote.h"

#include "collective/team.h"
#include "sim/cost/player.h"
#include "sim/cost/solo.h"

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

static void describe(const struct stage *stage, const struct phase *phase, struct quote *quote)
{
    int multiplicity = fold_multiplicity(&stage->fold, podsim_topology_spec(stage->topology));
    quote->is_symmetric = true;
    for (int i = 0; i < phase->strand_count; i++) {
        const struct act *act = stage_act(stage, phase->strands[i].collective);
        quote->algorithms[i] = act->algorithm;
        quote->passed_over = act->passed_over ? act->passed_over : quote->passed_over;
        quote->is_symmetric &=
            podsim_call_symmetry(act->algorithm, &act->call) == PODSIM_SAME_ALONG_AXES;
        quote->played += (act->program.messages + 1) * phase->strands[i].repeat;
        quote->messages += act->program.messages * multiplicity * phase->strands[i].repeat;
    }
}

/* What it allocates lasts until the probe's process ends. */
static bool probe_quote(struct parcel *request, struct parcel *answer, struct podsim_error *err)
{
    static struct stage stage;
    static struct network network;
    static struct quote quote;
    static struct collective collectives[MAX_STRANDS];
    struct strand strands[MAX_STRANDS];
    struct phase phase = {.strands = strands};
    bool exact;
    TAKE(request, exact);
    TAKE(request, phase.strand_count);
    for (int i = 0; i < phase.strand_count; i++) {
        TAKE(request, collectives[i]);
        TAKE(request, strands[i].repeat);
        strands[i].collective = &collectives[i];
    }
    bool ready = stage_open(&stage, site_unpack(request), err);
    stage.may_coarsen = phase.strand_count == 1; /* heralds would not feel another strand */
    stage.coarsens = stage.may_coarsen && !exact;
    for (int i = 0; ready && i < phase.strand_count; i++)
        ready = stage_add(&stage, &collectives[i], NULL, err);
    bool folds = !exact && stage.site.chips.count == 0;
    if (!ready ||
        !stage_build(&stage, folds ? FIRST_PRIVATE_FAMILY : FAMILY_CHANNELS, &network, err))
        return false;

    describe(&stage, &phase, &quote);
    if (phase.strand_count > 1 && quote.played > max_overlapping_messages)
        return podsim_fail(err, PODSIM_INVALID,
                           "an overlap of %s messages is past the limit of %s; repeat the overlap "
                           "rather than the collectives in it",
                           show_count(quote.played).text,
                           show_count(max_overlapping_messages).text);
    struct cue cue = {.phase = &phase, .repeat = 1, .scale = 1};
    struct player player = {&stage, &cue, 1, 1, .context = &quote.time_s, .finished = note_finish};
    player_start(&player);
    engine_run();
    if (player.playing)
        return fail_for_deadlock(quote.algorithms[0], err);
    for (int i = 0; stage.site.chips.count > 0 && i < phase.strand_count; i++)
        footprint_add_program(&quote.footprint, &stage_act(&stage, &collectives[i])->program,
                              quote.time_s > 0 ? strands[i].repeat / quote.time_s : 0);
    PUT(answer, quote);
    parcel_put_array(answer, quote.footprint.items, quote.footprint.count, sizeof(struct use));
    return true;
}

/* Where the answer to a question is kept. The question is left in `quotes->request`. */
static void **place_of(struct quotes *quotes, const struct site *site, const struct phase *phase)
{
    struct parcel *request = &quotes->request;
    request->size = 0;
    PUT(request, quotes->exact);
    PUT(request, phase->strand_count);
    for (int i = 0; i < phase->strand_count; i++) {
        PUT(request, *phase->strands[i].collective);
        PUT(request, phase->strands[i].repeat);
    }
    site_pack(site, request);
    return table_place(&quotes->known, request->bytes, request->size);
}

static const struct quote *recall(struct quotes *quotes, const struct site *site,
                                  const struct phase *phase, struct podsim_error *err)
{
    void **place = place_of(quotes, site, phase);
    if (!*place && probe(quotes->prober, probe_quote, &quotes->request, &quotes->answer, err)) {
        struct quote *quote = allocate(1, sizeof *quote);
        TAKE(&quotes->answer, *quote);
        quote->footprint.items =
            parcel_take_array(&quotes->answer, &quote->footprint.count, sizeof(struct use));
        *place = quote;
        quotes->played_messages += quote->played;
    }
    return *place;
}

static const struct quote *recall_scattered(struct quotes *quotes, const struct site *site,
                                            const struct phase *phase, struct footprint *footprint,
                                            struct podsim_error *err)
{
    struct site home = site_copy(site);
    struct shift back = site_move_chips_home(&home);
    const struct quote *quote = recall(quotes, &home, phase, err);
    site_release(&home);
    for (size_t i = 0; quote && i < quote->footprint.count; i++) {
        struct use use = quote->footprint.items[i];
        int link = shifted_link(&site->spec, podsim_channel_link(use.channel), back);
        use.channel = podsim_channel(link, podsim_channel_inward(use.channel));
        APPEND(*footprint, use);
    }
    return quote;
}

/* The least moves that take teams on to teams. A link within one is unlike a link between two. */
static struct shift grain_of(const struct site *site, const struct phase *phase)
{
    const struct podsim_group group = {site->spec.shape,
                                       .islands = site->spec.islands > 0 ? site->spec.islands : 1};
    const int *size = group.shape.size;
    struct fold grain = {{1, {1, 1, 1}}};
    for (int i = 0; i < phase->strand_count; i++) {
        const struct collective *collective = phase->strands[i].collective;
        const struct podsim_call call = {.axes = collective->axes, .part = collective->part};
        struct podsim_part lie[TEAM_AXES];
        if (!podsim_team_lie(&group, &call, lie))
            return fold_none(&site->spec).period;
        struct fold own = {{1, {1, 1, 1}}};
        for (int axis = 0; axis < PODSIM_AXES; axis++)
            if (lie[axis].stride * lie[axis].size < size[axis])
                own.period.along[axis] = lie[axis].stride * lie[axis].size;
        grain = fold_common(grain, own);
    }
    return grain.period;
}

static const struct quote *recall_damaged(struct quotes *quotes, const struct site *site,
                                          const struct phase *phase, struct podsim_error *err)
{
    struct site home = site_copy(site);
    bool moved = site_move_impairments_home(&home, grain_of(site, phase));
    const struct quote *quote = recall(quotes, &home, phase, err);
    site_release(&home);
    return quote && moved && !quote->is_symmetric ? recall(quotes, site, phase, err) : quote;
}

/* Faults spoil symmetry, so a large damaged slice is dear to probe. But where a collective's time
 * goes with its size, so does the delay that faults add, and one probe serves every such size. */
static const struct quote *scale_damaged(struct quotes *quotes, const struct site *site,
                                         const struct phase *phase, struct podsim_error *err)
{
    struct site healthy = *site;
    healthy.impairments.count = 0;
    const struct quote *own = recall(quotes, &healthy, phase, err);
    if (!own || own->messages < dear_messages)
        return own ? recall_damaged(quotes, site, phase, err) : NULL;

    struct collective standard = *phase->strands[0].collective;
    double scale = (double)standard.bytes / (double)standard_bytes;
    standard.bytes = standard_bytes;
    const struct phase gauge = {.strands = &(struct strand){&standard, .repeat = 1},
                                .strand_count = 1};
    const struct quote *before = recall(quotes, &healthy, &gauge, err);
    if (!before || before->algorithms[0] != own->algorithms[0] ||
        fabs(own->time_s - scale * before->time_s) > proportional_within * own->time_s)
        return before ? recall_damaged(quotes, site, phase, err) : NULL;

    const struct quote *after = recall_damaged(quotes, site, &gauge, err);
    if (!after)
        return NULL;
    void **place = place_of(quotes, site, phase);
    if (!*place) {
        struct quote scaled = *after;
        scaled.time_s = own->time_s + scale * (after->time_s - before->time_s);
        *place = duplicate(&scaled, 1, sizeof scaled);
    }
    return *place;
}

const struct quote *quote_phase(struct quotes *quotes, const struct site *site,
                                const struct phase *phase, struct footprint *footprint,
                                struct podsim_error *err)
{
    /* A strand on its own is played once; quote_repeats says how often it counts. */
    const struct phase once = {
        .strands = &(struct strand){phase->strands[0].collective, .repeat = 1}, .strand_count = 1};
    bool is_alone = phase->strand_count == 1;
    phase = is_alone ? &once : phase;
    if (site->chips.count > 0)
        return recall_scattered(quotes, site, phase, footprint, err);
    if (site->impairments.count == 0 || quotes->exact)
        return recall(quotes, site, phase, err);
    return is_alone ? scale_damaged(quotes, site, phase, err)
                    : recall_damaged(quotes, site, phase, err);
}

static void destroy_quote(void *pointer)
{
    struct quote *quote = pointer;
    if (quote)
        free(quote->footprint.items);
    free(quote);
}

void quotes_release(struct quotes *quotes)
{
    table_release(&quotes->known, destroy_quote);
    table_release(&quotes->crowds, free);
    free(quotes->request.bytes);
    free(quotes->answer.bytes);
}

#include "sim/network/internal/phase_simulation.h"

#include "sim/network/collective_cost.h"
#include "sim/network/internal/single_collective.h"
#include "sim/network/internal/step_executor.h"

/* Collectives that overlap are played with all their repeats. */
static const double max_overlapping_messages = 10e6;

void phase_request_pack(struct byte_buffer *request, bool exact, const struct network_view *view,
                        const struct phase *phase)
{
    PUT(request, exact);
    streams_pack(phase, request);
    network_view_pack(view, request);
}

static void note_finish(void *time_s)
{
    *(double *)time_s = engine_now();
    engine_stop();
}

static void describe(const struct compiled_collectives *compiled, const struct phase *phase,
                     struct collective_cost *cost)
{
    cost->is_symmetric = true;
    for (int i = 0; i < phase->stream_count; i++) {
        const struct compiled_collective *item =
            compiled_find(compiled, phase->streams[i].collective);
        cost->algorithms[i] = item->algorithm;
        cost->passed_over = item->passed_over ? item->passed_over : cost->passed_over;
        cost->is_symmetric &=
            podsim_call_symmetry(item->algorithm, &item->call) == PODSIM_SAME_ALONG_AXES;
        cost->played += (item->program.messages + 1) * phase->streams[i].repeat;
        cost->messages +=
            item->program.messages * compiled->multiplicity * phase->streams[i].repeat;
    }
}

/* What it allocates lasts until the process ends. */
bool simulate_phase(struct byte_buffer *request, struct byte_buffer *answer,
                    struct podsim_error *err)
{
    static struct compiled_collectives compiled;
    static struct link_table network;
    static struct collective_cost cost;
    static struct phase phase;
    bool exact;
    TAKE(request, exact);
    phase = streams_unpack(request);
    const struct comm_stream *streams = phase.streams;
    bool ready = compiled_open(&compiled, network_view_unpack(request), err);
    compiled.may_coarsen = phase.stream_count == 1; /* its latency messages feel no contention */
    compiled.coarsens = compiled.may_coarsen && !exact;
    for (int i = 0; ready && i < phase.stream_count; i++)
        ready = compiled_add(&compiled, streams[i].collective, NULL, err);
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
        footprint_add_program(&cost.footprint,
                              &compiled_find(&compiled, streams[i].collective)->program,
                              cost.time_s > 0 ? streams[i].repeat / cost.time_s : 0);
    PUT(answer, cost);
    PUT_LIST(answer, cost.footprint);
    return true;
}

#include "sim/network/internal/single_collective.h"

#include <math.h>

/* A subsimulation plays only once. */
static double finished_s = NAN;

void single_collective_pack(struct byte_buffer *request, const struct network_view *view,
                            const struct collective *collective)
{
    const struct comm_stream stream = {collective, .repeat = 1};
    streams_pack(&(struct phase){.streams = &stream, .stream_count = 1}, request);
    network_view_pack(view, request);
}

struct compiled_collectives *single_collective_open(struct byte_buffer *request, bool moves_data,
                                                    struct podsim_error *err)
{
    static struct compiled_collectives compiled;
    static struct phase phase;
    phase = streams_unpack(request);
    if (!compiled_open(&compiled, network_view_unpack(request), err))
        return NULL;
    compiled.moves_data = moves_data;
    return compiled_add(&compiled, phase.streams->collective, NULL, err) ? &compiled : NULL;
}

static void note_finish(void *context)
{
    (void)context;
    finished_s = engine_now();
    engine_stop();
}

bool single_collective_play(const struct compiled_collective *item, struct execution_hooks hooks,
                            double *time_s, struct podsim_error *err)
{
    hooks.finished = note_finish;
    execution_start(&item->program, 1, hooks);
    engine_run();
    *time_s = finished_s;
    return !isnan(finished_s) || fail_for_deadlock(item->algorithm, err);
}

#include "analysis/calibration/step_run.h"

#include "models/slices.h"
#include "sim/workload/training/memory.h"
#include "sim/workload/training/step_graph.h"

#include <math.h>
#include <stdlib.h>

static double time_alone_s(const struct step_run *run, const struct collective *collective)
{
    const struct comm_stream stream = {collective, .repeat = 1};
    struct phase phase = {.repeat = 1, .streams = &stream, .stream_count = 1};
    const struct step step = {&phase, .count = 1};
    struct step_timing timing = step_timing_of(&step, 1, run->setup.device->flops);
    struct footprint footprint = {0};
    struct podsim_error err;
    bool timed =
        comm_timer_time_single_step(run->setup.timer, &run->view, &timing, &footprint, &err);
    double time_s = timed ? timing.undisturbed_step_s : INFINITY;
    free(footprint.channels.items);
    step_timing_release(&timing);
    return time_s;
}

static double simulated_s(void *context, const struct collective *collective)
{
    struct step_run *run = context;
    void **place = table_place(&run->collective_s, collective, sizeof *collective);
    if (!*place)
        *place = duplicate(&(double){time_alone_s(run, collective)}, 1, sizeof(double));
    return *(double *)*place;
}

/* Between the powers of 8 around its size. */
static double interpolated_s(void *context, const struct collective *collective)
{
    struct collective below = *collective;
    struct collective above = *collective;
    for (below.bytes = 1; 8 * below.bytes < collective->bytes;)
        below.bytes *= 8;
    above.bytes = 8 * below.bytes < MAX_COLLECTIVE_BYTES ? 8 * below.bytes : MAX_COLLECTIVE_BYTES;
    double share = (double)(collective->bytes - below.bytes) / (double)(above.bytes - below.bytes);
    double below_s = simulated_s(context, &below);
    return isinf(below_s) ? below_s : below_s + share * (simulated_s(context, &above) - below_s);
}

double step_run_predict_s(struct step_run *run, enum collective_times times)
{
    const struct estimator estimator = {times == SIMULATED ? simulated_s : interpolated_s, run, 1};
    struct graph graph = training_graph(&run->training, &run->sharding, run->setup.device);
    double step_s = graph_estimate_s(&graph, &estimator, NULL);
    graph_release(&graph);
    return isfinite(step_s) ? step_s : NAN;
}

/* A run that was measured did fit, so its row must leave something out. */
static bool check_memory(const struct step_run *run, struct podsim_error *err)
{
    double bytes = memory_use_of(&run->training, &run->sharding).total;
    return bytes <= (double)run->setup.device->hbm ||
           podsim_fail(err, PODSIM_INVALID,
                       "would need %s on each chip; check its remat, optimizer and microbatches",
                       show_quantity(bytes, QUANTITY_SIZE).text);
}

static bool check_timing(struct step_run *run, struct podsim_error *err)
{
    const struct device_model *device = run->setup.device;
    struct podsim_topology_spec wiring = slice_wiring(device, &run->mesh.shape, NULL);
    if (run->mesh.slices > 1)
        wiring.islands = run->mesh.slices;
    run->view = network_view_of_all_chips(&wiring, collective_memory_bandwidth(device),
                                          device->launch_overhead_s);
    return !isnan(step_run_predict_s(run, SIMULATED)) ||
           podsim_fail(err, PODSIM_INVALID, "has collectives that are too large to simulate");
}

struct step_run *step_run_create(const struct benchmark_row *row,
                                 const struct benchmark_setup *setup, struct podsim_error *err)
{
    struct step_run *run = allocate(1, sizeof *run);
    run->setup = *setup;
    if (step_run_read(row, setup, run, err) && check_memory(run, err) && check_timing(run, err))
        return run;
    step_run_destroy(run);
    return NULL;
}

void step_run_destroy(struct step_run *run)
{
    table_release(&run->collective_s, free);
    network_view_release(&run->view);
    transformer_release(&run->training.model);
    free(run);
}

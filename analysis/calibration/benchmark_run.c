#include "analysis/calibration/benchmark_run.h"

#include "models/slices.h"
#include "sim/workload/serving/player.h"

#include <stdlib.h>

static double longest(const struct random_time *tokens)
{
    return tokens->distribution == FIXED ? tokens->scale_s : tokens->shape;
}

static bool check_room(const struct benchmark_run *run, struct podsim_error *err)
{
    const struct request_spec *requests = &run->serving.requests;
    const struct podsim_cache *cache = &run->plan.cache;
    double each =
        podsim_cache_size(cache, longest(&requests->input) + longest(&requests->output) + 2);
    if (each > cache->most_for_one)
        return podsim_fail(err, PODSIM_INVALID, "its weights and one request do not fit in memory");
    return !run->is_one_batch || each * requests->count <= cache->capacity ||
           podsim_fail(err, PODSIM_INVALID, "its batch does not fit in memory");
}

static bool check_decodes(const struct benchmark_run *run, struct podsim_error *err)
{
    return random_time_mean(&run->serving.requests.output) >= 2 ||
           (isnan(run->measured[MEASURE_TPOT]) && isnan(run->measured[MEASURE_ITL])) ||
           podsim_fail(err, PODSIM_INVALID, "has a time for later tokens, and one output token");
}

static bool time_collectives(struct benchmark_run *run, const struct benchmark_setup *setup,
                             struct podsim_error *err)
{
    const struct device_model *device = setup->device;
    const struct podsim_topology_spec wiring = slice_wiring(device, &run->shape, NULL);
    struct network_view view = network_view_of_all_chips(
        &wiring, collective_memory_bandwidth(device), device->launch_overhead_s);
    bool timed = replica_cost_on(setup->timer, &run->plan, &view, 1, &run->cost, err);
    network_view_release(&view);
    return timed;
}

static bool plan_replica(struct benchmark_run *run, const struct benchmark_setup *setup,
                         struct podsim_error *err)
{
    const struct job_chips chips = {setup->device, {run->shape, 1, true}};
    return replica_plan_make(&run->serving, &chips, &run->plan, err) && check_room(run, err) &&
           replica_plan_add_step(&run->plan, &chips.mesh, err) && time_collectives(run, setup, err);
}

struct benchmark_run *benchmark_run_create(const struct benchmark_row *row,
                                           const struct benchmark_setup *setup,
                                           struct podsim_error *err)
{
    struct benchmark_run *run = allocate(1, sizeof *run);
    if (benchmark_run_read(row, setup, run, err) && check_decodes(run, err) &&
        plan_replica(run, setup, err))
        return run;
    benchmark_run_destroy(run);
    return NULL;
}

void benchmark_run_destroy(struct benchmark_run *run)
{
    step_release(&run->plan.step);
    transformer_release(&run->serving.model);
    rate_profile_release(&run->serving.requests.profile);
    free(run);
}

struct outcome {
    double tokens_per_s;
    struct statistic ttft;
    struct statistic tpot;
};

static struct outcome play(const struct benchmark_run *run, const struct request_spec *requests)
{
    struct player *player =
        play_on_one_replica(&run->serving, traffic_open(requests, 1, 0, 0), &run->cost);
    struct packed_tally tally = tally_pack(player_tally(player));
    const struct outcome outcome = {tally.counts.output_tokens / player_now_s(player),
                                    histogram_statistic(&tally.latencies[TTFT]),
                                    histogram_statistic(&tally.latencies[TPOT])};
    packed_tally_release(&tally);
    player_destroy(player);
    return outcome;
}

void benchmark_run_play(const struct benchmark_run *run, double predicted[MEASURES])
{
    const double *measured = run->measured;
    struct request_spec requests = run->serving.requests;
    struct outcome whole = {0};
    struct outcome decoding = {0};
    if (!isnan(measured[MEASURE_THROUGHPUT]) || !isnan(measured[MEASURE_TTFT]) ||
        !isnan(measured[MEASURE_TPOT]))
        whole = play(run, &requests);
    /* The median gap between tokens has no prompt in it. */
    requests.cached = 1;
    if (!isnan(measured[MEASURE_ITL]))
        decoding = play(run, &requests);
    const double all[MEASURES] = {
        whole.tokens_per_s, run->is_median ? whole.ttft.p50 : whole.ttft.mean,
        run->is_median ? whole.tpot.p50 : whole.tpot.mean, decoding.tpot.p50};
    for (enum measure measure = 0; measure < MEASURES; measure++)
        predicted[measure] = isnan(measured[measure]) ? NAN : all[measure];
}

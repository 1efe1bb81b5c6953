/* Times the collective at each size, by each algorithm that was asked for. */
#include "cli/collective/query.h"
#include "sim/verify/real_run.h"

#include <math.h>

static bool run_for_real(const struct collective_query *query, const struct collective *collective,
                         struct collective_timing *timing, struct podsim_error *err)
{
    struct podsim_layout layout;
    bool done = network_view_layout(&query->slice.view, &layout, err);
    if (done) {
        struct podsim_call call = collective_call(collective, &layout.group);
        call.channels = timing->channels;
        done = real_run(query->backend == BACKEND_TCP ? TRANSPORT_TCP : TRANSPORT_THREADS,
                        timing->algorithm, &call, &layout.group, &timing->time_s,
                        &timing->verification, err);
        collective_call_release(&call);
    }
    network_layout_release(&layout);
    timing->bound_s = NAN;
    return done;
}

static bool add_result(struct collective_query *query, struct comm_timer *timer,
                       const struct collective *collective, struct podsim_error *err)
{
    struct result result = {.bytes = collective->bytes};
    if (!time_collective(timer, &query->slice.view, collective, query->options, &result.timing,
                         err) ||
        (query->backend != BACKEND_SIM && !run_for_real(query, collective, &result.timing, err)))
        return false;
    result.rounded_bytes = collective_rounded_bytes(collective, result.timing.ranks);
    APPEND(query->results, result);
    return true;
}

static void note_skipped(struct collective_query *query, struct skipped_algorithm skip)
{
    for (size_t i = 0; i < query->skipped.count; i++)
        if (query->skipped.items[i].algorithm == skip.algorithm)
            return;
    APPEND(query->skipped, skip);
}

/* Between hosts, `auto` also tries several rings side by side, which must be listed if they win. */
static bool add_best_channels(struct collective_query *query, struct comm_timer *timer,
                              struct collective collective, struct podsim_error *err)
{
    if (collective.channels > 0 || !query->slice.view.spec.switched)
        return true;
    struct collective_timing best;
    if (!time_collective(timer, &query->slice.view, &collective,
                         (struct timing_options){.choose_only = true}, &best, err))
        return false;
    collective.algorithm = best.algorithm;
    collective.channels = best.channels;
    struct skipped_algorithm skip = {.algorithm = best.algorithm};
    if (best.channels <= 1 || add_result(query, timer, &collective, &skip.reason))
        return true;
    note_skipped(query, skip);
    return skip.reason.status == PODSIM_INVALID ||
           podsim_fail(err, skip.reason.status, "%s", skip.reason.message);
}

/* Fails with the first refusal if all refuse. */
static bool try_every_algorithm(struct collective_query *query, struct comm_timer *timer,
                                struct collective collective, struct podsim_error *err)
{
    size_t results_before = query->results.count;
    struct podsim_error first_refusal = {0};
    for (size_t i = 0; (collective.algorithm = catalog_at(KIND_COLLECTIVE, i)); i++) {
        struct skipped_algorithm skip = {.algorithm = collective.algorithm};
        if (!(collective.algorithm->operations & (1U << collective.operation)))
            podsim_fail(&skip.reason, PODSIM_INVALID, "%s cannot do %s", collective.algorithm->name,
                        podsim_operation_name(collective.operation));
        else if (add_result(query, timer, &collective, &skip.reason))
            continue;
        if (skip.reason.status != PODSIM_INVALID)
            return podsim_fail(err, skip.reason.status, "%s", skip.reason.message);
        if (first_refusal.status == PODSIM_OK)
            first_refusal = skip.reason;
        note_skipped(query, skip);
    }
    return query->results.count > results_before
               ? add_best_channels(query, timer, collective, err)
               : podsim_fail(err, first_refusal.status, "%s", first_refusal.message);
}

static bool check_connected(const struct slice *slice, struct podsim_error *err)
{
    for (int chip = 0; chip < slice->view.spec.chips; chip++)
        if (slice->parts[chip] != slice->parts[0])
            return podsim_fail(err, PODSIM_UNREACHABLE,
                               "failed links cut the slice into %d parts: chip 0 cannot reach "
                               "chip %d",
                               slice->part_count, chip);
    return true;
}

/* A range from zero goes on with one element, and any range ends with its last size. */
static uint64_t next_size(const struct collective *collective, uint64_t last)
{
    uint64_t doubled =
        collective->bytes > 0 ? 2 * collective->bytes : podsim_type_size(collective->type);
    return doubled < last ? doubled : last;
}

static bool try_every_size(struct collective_query *query, struct comm_timer *timer,
                           struct podsim_error *err)
{
    for (struct collective collective = query->collective;;
         collective.bytes = next_size(&collective, query->last_bytes)) {
        if (!(query->every_algorithm ? try_every_algorithm(query, timer, collective, err)
                                     : add_result(query, timer, &collective, err)))
            return false;
        if (collective.bytes == query->last_bytes)
            return true;
    }
}

bool query_run(struct collective_query *query, struct podsim_error *err)
{
    if (!check_connected(&query->slice, err))
        return false;
    struct comm_timer *timer = comm_timer_create(false, err);
    bool answered =
        timer &&
        (!query->records || record_collective(timer, &query->slice.view, &query->collective,
                                              &query->recording, err)) &&
        try_every_size(query, timer, err);
    comm_timer_destroy(timer);
    return answered;
}

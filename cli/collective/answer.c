/* Times the collective at each size, by each algorithm that was asked for. */
#include "cli/collective/inquiry.h"
#include "sim/network/internal/compiled_collectives.h"
#include "sim/verify/real_run.h"

#include <math.h>

static bool run_for_real(const struct inquiry *inquiry, const struct collective *collective,
                         struct collective_timing *timing, struct podsim_error *err)
{
    struct compiled_collectives compiled;
    bool done = compiled_open(&compiled, network_view_copy(&inquiry->slice.view), err);
    if (done) {
        struct podsim_call call = collective_call(collective, &compiled.layout.group);
        done = real_run(inquiry->backend == BACKEND_TCP ? TRANSPORT_TCP : TRANSPORT_THREADS,
                        timing->algorithm, &call, &compiled.layout.group, &timing->time_s,
                        &timing->verification, err);
        collective_call_release(&call);
    }
    compiled_release(&compiled);
    timing->bound_s = NAN;
    return done;
}

static bool add_result(struct inquiry *inquiry, struct fork_server *fork_server,
                       const struct collective *collective, struct podsim_error *err)
{
    struct result result = {.bytes = collective->bytes};
    if (!time_collective(fork_server, &inquiry->slice.view, collective, inquiry->options,
                         &result.timing, err) ||
        (inquiry->backend != BACKEND_SIM &&
         !run_for_real(inquiry, collective, &result.timing, err)))
        return false;
    result.rounded_bytes = collective_rounded_bytes(collective, result.timing.ranks);
    APPEND(inquiry->results, result);
    return true;
}

static void omit(struct inquiry *inquiry, struct omission omission)
{
    for (size_t i = 0; i < inquiry->omissions.count; i++)
        if (inquiry->omissions.items[i].algorithm == omission.algorithm)
            return;
    APPEND(inquiry->omissions, omission);
}

/* Fails with the first refusal if all refuse. */
static bool try_every_algorithm(struct inquiry *inquiry, struct fork_server *fork_server,
                                struct collective collective, struct podsim_error *err)
{
    size_t results_before = inquiry->results.count;
    struct podsim_error first_refusal = {0};
    for (size_t i = 0; (collective.algorithm = catalog_at(KIND_COLLECTIVE, i)); i++) {
        struct omission omission = {.algorithm = collective.algorithm};
        if (!(collective.algorithm->operations & (1U << collective.operation)))
            podsim_fail(&omission.reason, PODSIM_INVALID, "%s cannot do %s",
                        collective.algorithm->name, podsim_operation_name(collective.operation));
        else if (add_result(inquiry, fork_server, &collective, &omission.reason))
            continue;
        if (omission.reason.status != PODSIM_INVALID)
            return podsim_fail(err, omission.reason.status, "%s", omission.reason.message);
        if (first_refusal.status == PODSIM_OK)
            first_refusal = omission.reason;
        omit(inquiry, omission);
    }
    return inquiry->results.count > results_before ||
           podsim_fail(err, first_refusal.status, "%s", first_refusal.message);
}

static bool check_whole(const struct slice *slice, struct podsim_error *err)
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

static bool try_every_size(struct inquiry *inquiry, struct fork_server *fork_server,
                           struct podsim_error *err)
{
    for (struct collective collective = inquiry->collective;;
         collective.bytes = next_size(&collective, inquiry->last_bytes)) {
        if (!(inquiry->every_algorithm ? try_every_algorithm(inquiry, fork_server, collective, err)
                                       : add_result(inquiry, fork_server, &collective, err)))
            return false;
        if (collective.bytes == inquiry->last_bytes)
            return true;
    }
}

bool inquiry_answer(struct inquiry *inquiry, struct podsim_error *err)
{
    if (!check_whole(&inquiry->slice, err))
        return false;
    struct fork_server *fork_server = fork_server_create(err);
    bool answered =
        fork_server &&
        (!inquiry->records || record_collective(fork_server, &inquiry->slice.view,
                                                &inquiry->collective, &inquiry->recording, err)) &&
        try_every_size(inquiry, fork_server, err);
    fork_server_destroy(fork_server);
    return answered;
}

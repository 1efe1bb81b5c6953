/* How much work it is to follow a collective, and what to leave out where that is too much. */
#ifndef SIM_NETWORK_INTERNAL_STREAM_DETAIL_H
#define SIM_NETWORK_INTERNAL_STREAM_DETAIL_H

#include "sim/network/internal/chained_load.h"
#include "sim/network/internal/load_fold.h"
#include "sim/network/internal/work_limits.h"

/* Of one repeat, with every round. */
double fold_work(const struct load_fold *fold);

double kept_messages(const struct load_stream *stream, int ranks,
                     const struct round_groups *groups);

double stream_launch_s(const struct load_stream *stream);

/* Groups the rounds so as to divide the work by about `excess`, and adds what is left of it to
 * `work`. A very large single round is thinned instead. Release `out` even after a failure. */
bool chained_stream_open(const struct load_stream *stream, int ranks, double excess,
                         struct chained_stream *out, double *work, struct podsim_error *err);

void chained_stream_release(struct chained_stream *stream);

/* Halves that cut across the lines of a grid put ranks far out of step, in ways that differ from
 * size to size. Each start or end of a flow then changes the rates of many. */
bool has_ragged_halves(const struct collective_instance *instance, const struct survey *survey);

#endif

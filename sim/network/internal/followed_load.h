/* Follows collectives message by message, with their rounds in groups where that would be too much.
 * Work is counted in messages that have one link to themselves. */
#ifndef SIM_NETWORK_INTERNAL_FOLLOWED_LOAD_H
#define SIM_NETWORK_INTERNAL_FOLLOWED_LOAD_H

#include "sim/network/internal/chained_load.h"
#include "sim/network/internal/load_fold.h"

/* About a second's, and the most for collectives that meet. */
#define USUAL_WORK 2.3e6
#define MOST_WORK_TOGETHER 10e6

/* Of one repeat, with every round. */
double stream_work(const struct load_stream *stream, int ranks);
double fold_work(const struct load_fold *fold);

double kept_messages(const struct load_stream *stream, int ranks,
                     const struct round_groups *groups);

double stream_launch_s(const struct load_stream *stream);

/* Groups the rounds so as to divide the work by about `excess`, and adds what is left of it to
 * `work`. Release the groups even after a failure. */
bool chained_stream_open(const struct load_stream *stream, int ranks, double excess,
                         struct chained_stream *out, double *work, struct podsim_error *err);

/* The streams start together. These two leave the time NAN if the work would still be too much. */
bool follow_fold(const struct load_fold *fold, double excess, double give_up_s,
                 struct link_load *load, struct podsim_error *err);

/* For a `ring` with a root. Only its first segments are followed, about `work` in all. */
bool follow_pipeline(const struct load_fold *fold, double work, double give_up_s,
                     struct link_load *load, struct podsim_error *err);

#endif

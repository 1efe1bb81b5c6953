/* The one way to ask how long communication takes. Callers say what is sent and where; which method
 * works it out is decided here, and the methods are in internal/. */
#ifndef SIM_NETWORK_COMM_TIMER_H
#define SIM_NETWORK_COMM_TIMER_H

#include "sim/network/collective_timing.h"
#include "sim/network/network_view.h"
#include "sim/network/recording.h"
#include "sim/network/step_timing.h"

struct comm_timer;

/* Call it before engine_start. With `exact`, steps are timed without folding or approximating. */
struct comm_timer *comm_timer_create(bool exact, struct podsim_error *err);
void comm_timer_destroy(struct comm_timer *timer);

/* Gives each phase the cost of its collectives on this view, with the links to themselves. The
 * first call, which must be for the view without impairments, also sets the undisturbed times. If
 * the view lists its chips, the channels used are appended to `footprint`, in the view's own
 * numbers. */
bool comm_timer_time_step(struct comm_timer *timer, const struct network_view *view,
                          struct step_timing *timing, struct footprint *footprint,
                          struct podsim_error *err);

/* The same for a step that is asked about on its own. On damaged links or scattered chips, it gets
 * the second or so for each collective that a run cannot spare. */
bool comm_timer_time_single_step(struct comm_timer *timer, const struct network_view *view,
                                 struct step_timing *timing, struct footprint *footprint,
                                 struct podsim_error *err);

/* One of several jobs that share links. */
struct contender {
    const struct network_view *view; /* with the fleet's numbers for its links */
    bool shares_only_uplinks;        /* so its own links may be folded */
    struct step_timing *timing;      /* as if it were alone, at its speed */
    double progress;
};

/* Replaces each contender's current times by those that it gets beside the others, and says whether
 * they took the host long enough to be worth keeping through a short save. */
bool comm_timer_time_contention(struct comm_timer *timer, const struct contender *contenders,
                                size_t count, bool *is_costly, struct podsim_error *err);

/* How many collectives the method has timed so far, alone or beside others. Repeated questions add
 * none. */
size_t comm_timer_timed(const struct comm_timer *timer, enum timing_method method);

/* The messages that comm_timer_time_step has followed so far. Repeated questions add none. */
double comm_timer_messages(const struct comm_timer *timer);

/* Times one collective in detail. Fails with PODSIM_UNREACHABLE if failed links cut the ranks
 * apart, and with PODSIM_INVALID if the algorithm does not apply or the work is too large to play
 * in full as asked.  */
bool time_collective(struct comm_timer *timer, const struct network_view *view,
                     const struct collective *collective, struct timing_options options,
                     struct collective_timing *out, struct podsim_error *err);

/* Also fails past MAX_RECORDED_MESSAGES. Release `out` even after a failure. */
bool record_collective(struct comm_timer *timer, const struct network_view *view,
                       const struct collective *collective, struct recording *out,
                       struct podsim_error *err);

#endif

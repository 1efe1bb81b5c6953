/* Goes through a service's time minute by minute, and plays only the minutes that are unlike those
 * it has seen. A minute is described by its traffic, its replicas and the backlog that it starts
 * with. Once enough like minutes have been played, one of them stands for it, and also gives the
 * backlog that the next starts with. */
#ifndef SIM_WORKLOAD_SERVING_PERIODS_H
#define SIM_WORKLOAD_SERVING_PERIODS_H

#include "sim/workload/serving/likeness.h"

struct periods {
    struct player *player; /* borrowed */
    bool may_reuse;
    bool scales;        /* it has an autoscaler */
    double least_share; /* of any kind of period, that is played */
    double queued_to_play;
    struct minutes *minutes; /* borrowed, or NULL */
    struct request_tally total;
    double played;        /* requests */
    double queued_played; /* of those, in periods that began with a queue */
    double work;          /* requests that were played, untallied ones included */
    double submitted;     /* those of reused periods included */

    double start_s;         /* of the present one */
    struct backlog backlog; /* then */
    bool was_reused;        /* the one before it */
    double drain_s;         /* that a replica took then to finish its requests */
    struct table classes;   /* of like periods, by their load */
    LIST(struct period_class *) all;
    size_t bins; /* that their samples hold */
};

/* With `exact`, it plays everything. */
struct periods periods_open(struct player *player, struct minutes *minutes, bool scales,
                            bool exact);
void periods_release(struct periods *periods);

/* As player_play, for a time within the present period. That is then played to its end. */
bool periods_play(struct periods *periods, double until_s, bool is_last);

/* Ends the present period, and stores its mean of the requests in flight. False as player_play. */
bool periods_end(struct periods *periods, double now_s, const struct supply *supply,
                 double *in_flight);

/* All that has happened. Release it. */
struct packed_tally periods_total(struct periods *periods);

#endif

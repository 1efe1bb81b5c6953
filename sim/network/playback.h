/* For --exact: plays a job's every message on this process's own clock and links, where it meets
 * those of other jobs. */
#ifndef SIM_NETWORK_PLAYBACK_H
#define SIM_NETWORK_PLAYBACK_H

#include "sim/network/comm_timer.h"

struct playback;

struct playback_hooks {
    void *context;
    void (*changed_phase)(void *context, double progress); /* optional */
    void (*finished)(void *context);
};

/* Borrows `timing`, whose costs name the algorithms to play. */
struct playback *playback_create(struct comm_timer *timer, const struct step_timing *timing,
                                 struct playback_hooks hooks);
void playback_destroy(struct playback *playback);

/* Takes over a view with the fleet's numbers for its links. Not while it plays. */
void playback_set_view(struct playback *playback, struct network_view view);

/* Goes on from `progress`. Refuses if the next `span_s` would be too much to play. */
bool playback_resume(struct playback *playback, double progress, double span_s,
                     struct podsim_error *err);
/* Holds every message where it is, and returns the progress. */
double playback_pause(struct playback *playback);

#endif

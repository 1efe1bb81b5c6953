/* The playback of a job whose step has a schedule. */
#ifndef SIM_NETWORK_INTERNAL_GRAPH_PLAYBACK_H
#define SIM_NETWORK_INTERNAL_GRAPH_PLAYBACK_H

#include "sim/network/internal/compiled_collectives.h"
#include "sim/network/playback.h"

struct graph_playback;

/* All is borrowed. `compiled` is to have the collectives by phase. */
struct graph_playback *graph_playback_create(const struct step_timing *timing,
                                             struct compiled_collectives *compiled,
                                             struct playback_hooks hooks);
void graph_playback_destroy(struct graph_playback *playback);

/* Operations played in one step. */
double graph_playback_ops(const struct graph_playback *playback);

/* Gives up the messages that it holds. */
void graph_playback_stop(struct graph_playback *playback);
void graph_playback_resume(struct graph_playback *playback, double progress);
double graph_playback_pause(struct graph_playback *playback);

#endif

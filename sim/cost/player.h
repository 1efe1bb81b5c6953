/* Plays a job's steps on the engine, message by message. It serves --exact and the probes. */
#ifndef SIM_COST_PLAYER_H
#define SIM_COST_PLAYER_H

#include "sim/cost/stage.h"

/* A place in a job's work. `repeats` counts those of the phase in hand, with a fraction. */
struct cursor {
    double step;
    int phase;
    double repeats;
};

/* How one phase is to be played, and what playing has shown. */
struct cue {
    const struct phase *phase;
    double repeat;
    double compute_s;
    double scale;        /* stretches the whole phase */
    double most_repeats; /* unless 0, a strand with more is played as this many longer ones */

    double spent_s;
    double repeats_played;
};

struct player {
    /* Set these before player_start. All are borrowed. */
    const struct stage *stage;
    struct cue *cues;
    int cue_count;
    double steps;
    struct cursor cursor;
    void *context;
    void (*stepped)(void *context);       /* optional: after each step but the last */
    void (*changed_phase)(void *context); /* optional: the cursor is at a phase's start */
    void (*finished)(void *context);

    /* The rest is private. */
    double begun_s;
    double share; /* of the phase that was left when it began */
    bool is_computing;
    double compute_left; /* of that share, at `computing_since_s` */
    double computing_since_s;
    struct engine_timer *compute;
    struct voice *voices;
    int busy; /* computing and strands */
    bool playing;
    bool is_suspended;
    double done; /* of that share, when it was suspended */
};

/* The callbacks may stop the player. */
void player_start(struct player *player);

/* Holds every message where it is, and returns how far it has come. Before it resumes, the cues'
 * compute times may change, and the stage may be rebuilt with the same algorithms. */
struct cursor player_suspend(struct player *player);
void player_resume(struct player *player);

/* Gives up the phase in hand, if there is one. */
void player_stop(struct player *player);

#endif

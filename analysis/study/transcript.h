/* What a run did with each job, compact enough to hold two of and compare. */
#ifndef ANALYSIS_STUDY_TRANSCRIPT_H
#define ANALYSIS_STUDY_TRANSCRIPT_H

#include "sim/cluster/run.h"
#include "support/byte_buffer.h"

/* Reasons are left out, since they name the policy even where it decides as another would. */
struct decision {
    double time_s;
    uint64_t job;  /* a hash of its name */
    uint64_t deed; /* a hash of what befell it, and on which chips */
};

/* The queue's length from this time on. */
struct backlog {
    double time_s;
    long long jobs;
};

enum fate_figure {
    FATE_FINISH,
    FATE_BREAKS,
    FATE_RESTARTS,
    FATE_WAIT,
    FATE_DETECT,
    FATE_RESTORE,
    FATE_LOST,
    FATE_SLOWED,
    FATE_FIGURES,
};

extern const char *const fate_names[FATE_FIGURES];

struct fate {
    size_t name;                  /* an offset into the transcript's `names` */
    double figures[FATE_FIGURES]; /* on the clock, not in chip time; NaN if it never finished */
};

struct transcript {
    LIST(struct decision) decisions;
    LIST(struct backlog) backlogs;
    LIST(struct fate) fates;
    LIST(char) names;
};

/* Runs the scenario, which uses up this process's engine, and packs its transcript. */
bool transcript_record(const struct scenario *scenario, bool exact, struct byte_buffer *out,
                       struct podsim_error *err);

struct transcript transcript_unpack(struct byte_buffer *buffer);
void transcript_release(struct transcript *transcript);

/* Likewise runs it, but only to the end of a decision's instant. Returns what was then done with
 * that job and why, and the state of the fleet. */
json_t *transcript_explain(struct scenario *scenario, bool exact, struct decision decision,
                           struct podsim_error *err);

#endif

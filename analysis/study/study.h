/* Many runs: some points, each a scenario, and replications of each. The results do not depend on
 * the number of workers, on shards, or on what was stored before. */
#ifndef ANALYSIS_STUDY_STUDY_H
#define ANALYSIS_STUDY_STUDY_H

#include "analysis/study/expect.h"
#include "analysis/study/inputs.h"
#include "analysis/study/replication.h"
#include "analysis/study/statistics.h"
#include "analysis/study/texts.h"

enum { STUDY_FORMAT = 1, DEFAULT_REPLICATIONS = 10, MAX_RUNS = 1000000 };

struct study_options {
    size_t replications; /* with a precision, the most */
    double precision;    /* or 0 */
    double confidence;
    int workers;
    bool exact;
    const char *folder; /* or NULL, to keep nothing */
    size_t shard;
    size_t shards;              /* or 0, to do every run */
    const char *const *metrics; /* to show and to make precise, in place of the usual ones */
    size_t metric_count;
    const char *const *settings; /* those that all points share, for the record */
    size_t setting_count;
};

struct point {
    /* The caller sets these. The study takes over the first two. */
    char *label;      /* for messages; empty if the point needs none */
    json_t *settings; /* {PATH: value} */
    const struct code *code;

    char *name;
    char *file;
    uint64_t seed;
    bool is_random;
    struct expectations expectations;
    json_t *inputs;
    uint64_t key;
    struct scenario *scenario; /* only while it may be needed */

    LIST(struct replication) runs; /* as many as are wanted so far */
    size_t taken;                  /* the first so many have been started, or found stored */
    size_t ended;
    bool is_settled;   /* no more will be wanted */
    bool is_imprecise; /* it stopped short of the precision */
};

struct study {
    /* The caller sets these, and adds the points. */
    struct study_options options;
    bool is_paired;            /* it has two points, and is about their differences */
    bool expects_no_rejection; /* unless a scenario says otherwise */
    void *context;
    struct scenario *(*load)(void *context, size_t point, struct podsim_error *err);
    void (*progress)(void *context); /* called often */
    void (*warn)(const char *format, ...);
    LIST(struct point) points;

    struct metrics metrics;
    LIST(struct figure) shown; /* the metrics that matter most */
    size_t wanted;             /* runs, so far */
    size_t ended;
    size_t reused;
    size_t failed;
    char *warning; /* the first that a run gave, or NULL */
};

/* Loads and checks every point, so that a mistake is found before any run. */
bool study_open(struct study *study, struct podsim_error *err);

/* Replaces the number of replications, before the study is conducted. */
void study_want(struct study *study, struct point *point, size_t replications);

/* Does the runs that are not stored. One that fails is a result, and no failure of this. */
bool study_conduct(struct study *study, struct podsim_error *err);

/* Takes in what other processes have stored so far, their failures too. If `lost` is not NULL, it
 * is the error of every run that is still missing. Returns whether the study is complete. */
bool study_gather(struct study *study, const struct podsim_error *lost);

void study_release(struct study *study);

/* The point's scenario, loaded again if need be. Fails if its inputs have changed since. */
struct scenario *study_scenario(struct study *study, struct point *point, struct podsim_error *err);

/* In a worker: turns the point's loaded scenario into one replication. */
struct scenario *point_enter(const struct point *point, size_t replication);

/* The ranks of the metrics that some replication of the point has, ascending. Free `items`. */
struct int_list point_metrics(const struct study *study, const struct point *point);

/* Over the replications that have the metric, which may be NULL. */
struct estimate point_estimate(const struct study *study, const struct point *point,
                               const struct metric *metric);

/* The second point's less the first's, over the replications in which both have the metric. */
struct estimate paired_estimate(const struct study *study, const struct metric *metric);

/* One side's mean over those same replications or, if there are none, over its own. */
double paired_mean(const struct study *study, const struct point *side,
                   const struct metric *metric);

/* Its replications that have results, and those that failed. */
size_t point_results(const struct point *point);
size_t point_failures(const struct point *point);

#endif

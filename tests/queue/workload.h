/* Plays jobs through a scheduler, on whole seconds. */
#ifndef TESTS_QUEUE_WORKLOAD_H
#define TESTS_QUEUE_WORKLOAD_H

#include "queue/scheduler.h"
#include "rig.h"

enum { NEVER = -1 };

struct task {
    int submit_s;
    int run_s; /* an evicted task starts again from the beginning */
    struct podsim_request request;
    int estimate_s; /* 0 means `run_s` */
    int priority;
    int user;

    /* What happened. */
    int start_s; /* the last */
    int evictions;
    enum podsim_wait first_wait;
    struct podsim_job *job; /* while it is queued or running */
};

/* A built-in policy, with no preemption and no limit on depth. */
struct podsim_scheduler_settings policy_named(const char *name);

/* Called after each round of decisions. */
typedef void observer(const struct podsim_scheduler *scheduler, void *context);

/* Runs until nothing more happens. Tasks are in order of submission; `observe` may be NULL. */
void play(struct rig *rig, struct podsim_scheduler_settings settings, struct task *tasks, int count,
          observer *observe, void *context);

/* Opens a rig of one chain. */
void open_chain(struct rig *rig, int chips);

#endif

#include "workload.h"

#include <limits.h>
#include <math.h>

struct podsim_scheduler_settings policy_named(const char *name)
{
    size_t index = 0;
    while (strcmp(podsim_policy_at(index)->name, name) != 0)
        index++;
    return (struct podsim_scheduler_settings){podsim_policy_at(index), .backfill_depth = INT_MAX,
                                              .half_life_s = INFINITY};
}

void open_chain(struct rig *rig, int chips)
{
    rig_add(rig, MESH, box(chips, 1, 1));
    rig_open(rig, FIRST_FIT);
}

static void note_start(void *context, const struct podsim_job *job)
{
    (void)context;
    ((struct task *)job->context)->start_s = (int)job->start_s;
}

static void note_eviction(void *context, const struct podsim_job *job,
                          const struct podsim_job *in_favour_of)
{
    (void)context, (void)in_favour_of;
    ((struct task *)job->context)->evictions++;
}

static void note_wait(void *context, const struct podsim_job *job)
{
    (void)context;
    struct task *task = job->context;
    if (task->first_wait == PODSIM_WAIT_ITS_TURN)
        task->first_wait = job->wait;
}

static int end_of(const struct task *task)
{
    return task->job && task->job->allocation.count > 0 ? task->start_s + task->run_s : INT_MAX;
}

static int next_event(const struct task *tasks, int count, int now_s)
{
    int next_s = INT_MAX;
    for (const struct task *task = tasks; task < tasks + count; task++) {
        int its_s = task->submit_s > now_s ? task->submit_s : end_of(task);
        next_s = its_s < next_s ? its_s : next_s;
    }
    return next_s;
}

static void update(struct podsim_scheduler *scheduler, struct task *task, int now_s)
{
    if (end_of(task) == now_s) {
        podsim_scheduler_finish(scheduler, task->job);
        task->job = NULL;
    } else if (task->submit_s == now_s) {
        task->start_s = NEVER;
        task->estimate_s = task->estimate_s ? task->estimate_s : task->run_s;
        const struct podsim_job job = {&task->request, task->priority, task->user, task->estimate_s,
                                       .context = task};
        task->job = podsim_scheduler_submit(scheduler, &job, NULL);
    }
}

void play(struct rig *rig, struct podsim_scheduler_settings settings, struct task *tasks, int count,
          observer *observe, void *context)
{
    for (int i = 0; i < count; i++)
        tasks[i].job = NULL;
    settings.started = note_start;
    settings.evicted = note_eviction;
    settings.waits = note_wait;
    struct podsim_scheduler *scheduler = podsim_scheduler_create(rig->space, &settings, NULL);
    for (int now_s = 0; now_s < INT_MAX; now_s = next_event(tasks, count, now_s)) {
        podsim_scheduler_advance(scheduler, now_s);
        for (int i = 0; i < count; i++)
            update(scheduler, &tasks[i], now_s);
        struct podsim_error err;
        require(podsim_scheduler_run(scheduler, &err), "at %d s: %s", now_s, err.message);
        if (observe)
            observe(scheduler, context);
    }
    podsim_scheduler_destroy(scheduler);
}

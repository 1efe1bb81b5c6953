/* Each call runs under the watchdog, and the text that comes back is sanitized. */
#include "sim/plugin/proxy.h"

#include "collective/steps.h"
#include "queue/scheduler.h"
#include "sim/plugin/watchdog.h"
#include "support/sanitize.h"

#include <pthread.h>

/* A loop that never ends would otherwise fill the memory before its time is up. */
enum { MAX_STEPS = 1 << 20, MAX_STEPS_PER_RANK = 8 };

/* Serializes the threads of real ranks, so that a plug-in need not be thread-safe. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* Whatever status a plug-in gives, its failure is its own. */
static bool adopt_error(bool succeeded, struct podsim_error *err)
{
    if (succeeded)
        return true;
    struct podsim_error given = *err;
    given.message[sizeof given.message - 1] = '\0';
    copy_printable(err->message, sizeof err->message, given.message);
    err->status = PODSIM_ILLEGAL_DECISION;
    return false;
}

static bool choose(const struct podsim_candidates *candidates, int count, int *chips,
                   struct podsim_error *err)
{
    const struct user_algorithm *entry = candidates->context;
    struct podsim_candidates view = *candidates;
    view.context = entry->original.strategy.context;
    /* What is left from an earlier choice must not pass for this one. */
    for (int i = 0; i < count; i++)
        chips[i] = -1;
    struct watchdog_scope outer = watchdog_begin(entry->title);
    bool chose = entry->original.strategy.choose(&view, count, chips, err);
    watchdog_end(outer);
    return adopt_error(chose, err);
}

static bool place(const struct podsim_vacancies *vacancies, const struct podsim_shape *shape,
                  bool twisted, int *chips)
{
    const struct user_algorithm *entry = vacancies->context;
    struct podsim_vacancies view = *vacancies;
    view.context = entry->original.placement.context;
    for (int i = 0, volume = podsim_shape_volume(shape); i < volume; i++)
        chips[i] = -1;
    struct watchdog_scope outer = watchdog_begin(entry->title);
    bool placed = entry->original.placement.place(&view, shape, twisted, chips);
    watchdog_end(outer);
    return placed;
}

static const struct user_algorithm *entry_of(const struct podsim_scheduler *scheduler)
{
    return (const struct user_algorithm *)podsim_scheduler_settings(scheduler)->policy;
}

static double key(const struct podsim_scheduler *scheduler, const struct podsim_job *job)
{
    struct watchdog_scope outer = watchdog_begin(entry_of(scheduler)->title);
    double value = entry_of(scheduler)->original.policy.key(scheduler, job);
    watchdog_end(outer);
    return value;
}

static bool schedule(struct podsim_scheduler *scheduler, struct podsim_error *err)
{
    struct watchdog_scope outer = watchdog_begin(entry_of(scheduler)->title);
    bool ok = entry_of(scheduler)->original.policy.schedule(scheduler, err);
    watchdog_end(outer);
    return adopt_error(ok, err);
}

static bool open_policy(const struct podsim_scheduler *scheduler, void **state,
                        struct podsim_error *err)
{
    struct watchdog_scope outer = watchdog_begin(entry_of(scheduler)->title);
    bool opened = entry_of(scheduler)->original.policy.open(scheduler, state, err);
    watchdog_end(outer);
    bool refuses_input = !opened && err->status == PODSIM_INVALID;
    adopt_error(opened, err);
    if (refuses_input)
        err->status = PODSIM_INVALID;
    return opened;
}

static bool close_policy(const struct podsim_scheduler *scheduler, struct podsim_error *err)
{
    struct watchdog_scope outer = watchdog_begin(entry_of(scheduler)->title);
    bool closed = entry_of(scheduler)->original.policy.close(scheduler, err);
    watchdog_end(outer);
    return adopt_error(closed, err);
}

static void changed(const struct podsim_scheduler *scheduler, const struct podsim_job *job,
                    enum podsim_change change)
{
    struct watchdog_scope outer = watchdog_begin(entry_of(scheduler)->title);
    entry_of(scheduler)->original.policy.changed(scheduler, job, change);
    watchdog_end(outer);
}

static struct watchdog_scope begin_locked(const struct podsim_task *task, struct podsim_task *view)
{
    const struct user_algorithm *entry = task->context;
    *view = *task;
    view->context = entry->original.collective.context;
    pthread_mutex_lock(&lock);
    return watchdog_begin(entry->title);
}

static void end_locked(struct watchdog_scope outer)
{
    watchdog_end(outer);
    pthread_mutex_unlock(&lock);
}

static const char *objection(const struct podsim_task *task)
{
    static _Thread_local struct sanitized_text kept;
    const struct user_algorithm *entry = task->context;
    struct podsim_task view;
    struct watchdog_scope outer = begin_locked(task, &view);
    const char *text = entry->original.collective.objection(&view);
    if (text)
        copy_printable(kept.text, sizeof kept.text, text);
    end_locked(outer);
    return text ? kept.text : NULL;
}

static void build(const struct podsim_task *task, struct podsim_plan *plan)
{
    const struct user_algorithm *entry = task->context;
    plan->max_steps = MAX_STEPS + MAX_STEPS_PER_RANK * task->ranks;
    struct podsim_task view;
    struct watchdog_scope outer = begin_locked(task, &view);
    entry->original.collective.build(&view, plan);
    end_locked(outer);
}

static void wrap_policy(const struct podsim_policy *original, struct podsim_policy *registered)
{
    registered->schedule = schedule;
    registered->key = original->key ? key : NULL;
    registered->open = original->open ? open_policy : NULL;
    registered->close = original->close ? close_policy : NULL;
    registered->changed = original->changed ? changed : NULL;
}

void proxy_wrap(struct user_algorithm *entry)
{
    union any_algorithm *registered = &entry->registered;
    *registered = entry->original;
    switch (entry->kind) {
    case KIND_STRATEGY:
        registered->strategy.choose = choose;
        registered->strategy.context = entry;
        break;
    case KIND_PLACEMENT:
        registered->placement.place = place;
        registered->placement.context = entry;
        break;
    case KIND_POLICY:
        wrap_policy(&entry->original.policy, &registered->policy);
        break;
    case KIND_COLLECTIVE:
        registered->collective.objection = entry->original.collective.objection ? objection : NULL;
        registered->collective.build = build;
        registered->collective.context = entry;
        break;
    }
}

/* Each call is made under a watch, and the text that comes back is made fit to print. */
#include "sim/plugin/proxy.h"

#include "collective/steps.h"
#include "queue/scheduler.h"
#include "sim/plugin/watchdog.h"
#include "support/sanitize.h"

#include <pthread.h>

/* A loop that never ends would otherwise fill the memory before its time is up. */
enum { MOST_STEPS = 1 << 20, MOST_STEPS_A_RANK = 8 };

/* Real ranks on threads take turns, so a plug-in need not be safe for threads. */
static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;

/* Whatever status a plug-in gives, its failure is its own. */
static bool pass_on(bool succeeded, struct podsim_error *err)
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
    view.context = entry->own.strategy.context;
    /* What is left from an earlier choice must not pass for this one. */
    for (int i = 0; i < count; i++)
        chips[i] = -1;
    struct watchdog_scope outer = watchdog_begin(entry->title);
    bool chose = entry->own.strategy.choose(&view, count, chips, err);
    watchdog_end(outer);
    return pass_on(chose, err);
}

static bool place(const struct podsim_vacancies *vacancies, const struct podsim_shape *shape,
                  bool twisted, int *chips)
{
    const struct user_algorithm *entry = vacancies->context;
    struct podsim_vacancies view = *vacancies;
    view.context = entry->own.placement.context;
    for (int i = 0, volume = podsim_shape_volume(shape); i < volume; i++)
        chips[i] = -1;
    struct watchdog_scope outer = watchdog_begin(entry->title);
    bool placed = entry->own.placement.place(&view, shape, twisted, chips);
    watchdog_end(outer);
    return placed;
}

static const struct user_algorithm *addition_of(const struct podsim_scheduler *scheduler)
{
    return (const struct user_algorithm *)podsim_scheduler_settings(scheduler)->policy;
}

static double key(const struct podsim_scheduler *scheduler, const struct podsim_job *job)
{
    struct watchdog_scope outer = watchdog_begin(addition_of(scheduler)->title);
    double value = addition_of(scheduler)->own.policy.key(scheduler, job);
    watchdog_end(outer);
    return value;
}

static bool schedule(struct podsim_scheduler *scheduler, struct podsim_error *err)
{
    struct watchdog_scope outer = watchdog_begin(addition_of(scheduler)->title);
    bool ok = addition_of(scheduler)->own.policy.schedule(scheduler, err);
    watchdog_end(outer);
    return pass_on(ok, err);
}

static bool open_policy(const struct podsim_scheduler *scheduler, void **state,
                        struct podsim_error *err)
{
    struct watchdog_scope outer = watchdog_begin(addition_of(scheduler)->title);
    bool opened = addition_of(scheduler)->own.policy.open(scheduler, state, err);
    watchdog_end(outer);
    bool refuses_input = !opened && err->status == PODSIM_INVALID;
    pass_on(opened, err);
    if (refuses_input)
        err->status = PODSIM_INVALID;
    return opened;
}

static bool close_policy(const struct podsim_scheduler *scheduler, struct podsim_error *err)
{
    struct watchdog_scope outer = watchdog_begin(addition_of(scheduler)->title);
    bool closed = addition_of(scheduler)->own.policy.close(scheduler, err);
    watchdog_end(outer);
    return pass_on(closed, err);
}

static void changed(const struct podsim_scheduler *scheduler, const struct podsim_job *job,
                    enum podsim_change change)
{
    struct watchdog_scope outer = watchdog_begin(addition_of(scheduler)->title);
    addition_of(scheduler)->own.policy.changed(scheduler, job, change);
    watchdog_end(outer);
}

static struct watchdog_scope take_turn(const struct podsim_task *task, struct podsim_task *view)
{
    const struct user_algorithm *entry = task->context;
    *view = *task;
    view->context = entry->own.collective.context;
    pthread_mutex_lock(&turn);
    return watchdog_begin(entry->title);
}

static void end_turn(struct watchdog_scope outer)
{
    watchdog_end(outer);
    pthread_mutex_unlock(&turn);
}

static const char *objection(const struct podsim_task *task)
{
    static _Thread_local struct sanitized_text kept;
    const struct user_algorithm *entry = task->context;
    struct podsim_task view;
    struct watchdog_scope outer = take_turn(task, &view);
    const char *text = entry->own.collective.objection(&view);
    if (text)
        copy_printable(kept.text, sizeof kept.text, text);
    end_turn(outer);
    return text ? kept.text : NULL;
}

static void build(const struct podsim_task *task, struct podsim_plan *plan)
{
    const struct user_algorithm *entry = task->context;
    plan->max_steps = MOST_STEPS + MOST_STEPS_A_RANK * task->ranks;
    struct podsim_task view;
    struct watchdog_scope outer = take_turn(task, &view);
    entry->own.collective.build(&view, plan);
    end_turn(outer);
}

static void offer_policy(const struct podsim_policy *own, struct podsim_policy *registered)
{
    registered->schedule = schedule;
    registered->key = own->key ? key : NULL;
    registered->open = own->open ? open_policy : NULL;
    registered->close = own->close ? close_policy : NULL;
    registered->changed = own->changed ? changed : NULL;
}

void proxy_offer(struct user_algorithm *entry)
{
    union any_algorithm *registered = &entry->registered;
    *registered = entry->own;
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
        offer_policy(&entry->own.policy, &registered->policy);
        break;
    case KIND_COLLECTIVE:
        registered->collective.objection = entry->own.collective.objection ? objection : NULL;
        registered->collective.build = build;
        registered->collective.context = entry;
        break;
    }
}

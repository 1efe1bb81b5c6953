/* The run's dealings with its queue policy, which may be a user's. */
#include "sim/cluster/fleet.h"

#include "sim/plugin/catalog.h"
#include "support/document.h"
#include "support/names.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_IDLE_WAKES = 1000000 };

static const char *name_job(void *context, const struct podsim_job *entry)
{
    struct fleet *fleet = context;
    fleet->policy.named = job_name(((const struct job *)entry->context)->record);
    return fleet->policy.named.text;
}

static const char *name_user(void *context, int user)
{
    const struct scenario *scenario = ((const struct fleet *)context)->scenario;
    return user >= 0 && (size_t)user < scenario->users.count ? scenario->users.items[user] : NULL;
}

static char *on_one_line(const json_t *json)
{
    size_t length;
    char *text = document_text(json, &length);
    char *kept = text;
    for (const char *next = text; *next;) {
        if (*next == '\n')
            next += 1 + strspn(next + 1, " ");
        else
            *kept++ = *next++;
    }
    *kept = '\0';
    return text;
}

static const char *find_option(void *context, const char *key)
{
    struct fleet *fleet = context;
    const json_t *options = fleet->scenario->scheduling.options;
    const json_t *value = key ? json_object_get(options, key) : options;
    if (!value || json_is_null(value))
        return NULL;
    if (key && json_is_string(value))
        return json_string_value(value);
    void **place = table_place(&fleet->policy.option_texts, &value, sizeof(void *));
    if (!*place)
        *place = on_one_line(value);
    return *place;
}

static void fail_now(struct fleet *fleet, const struct podsim_error *cause)
{
    *fleet->err = *cause;
    fail_at(fleet->err, "at %s", show_time(fleet_now(fleet)).text);
    fleet_fail(fleet, NULL);
}

static void wake(void *context)
{
    struct fleet *fleet = context;
    struct policy_state *policy = &fleet->policy;
    fleet->needs_scheduling = true;
    policy->idle_wakes =
        policy->idle_since_s == fleet->fruitless_since_s ? policy->idle_wakes + 1 : 1;
    policy->idle_since_s = fleet->fruitless_since_s;
    if (policy->idle_wakes <= MAX_IDLE_WAKES)
        return;
    struct podsim_error cause;
    podsim_fail(
        &cause, PODSIM_ILLEGAL_DECISION,
        "queue policy %s asked to be woken %s times while no job arrived, saved or finished",
        fleet->scenario->scheduling.queue->name, show_count(MAX_IDLE_WAKES).text);
    fail_now(fleet, &cause);
}

bool policy_open(struct fleet *fleet)
{
    struct podsim_scheduler_settings settings = job_scheduler_settings(fleet);
    settings.seed = fleet->scenario->seed;
    settings.job_name = name_job;
    settings.user_name = name_user;
    settings.option = find_option;
    fleet->policy.wake = (struct event){wake, fleet, .priority = PRIORITY_ARRIVALS};
    fleet->scheduler = podsim_scheduler_create(fleet->hardware->space, &settings, fleet->err);
    if (!fleet->scheduler)
        fleet_fail(fleet, NULL);
    return fleet->scheduler;
}

void policy_decide(struct fleet *fleet)
{
    struct podsim_error refusal;
    if (!podsim_scheduler_run(fleet->scheduler, &refusal))
        fail_now(fleet, &refusal);
    double wake_s = podsim_scheduler_wake_s(fleet->scheduler);
    if (isinf(wake_s))
        event_cancel(&fleet->policy.wake);
    else
        event_schedule(&fleet->queue, &fleet->policy.wake, wake_s);
}

void policy_close(struct fleet *fleet)
{
    if (!podsim_scheduler_close(fleet->scheduler, fleet->err))
        fleet_fail(fleet, NULL);
}

const char *policy_neglect(struct fleet *fleet, const struct podsim_job *job)
{
    const struct scheduling *set = &fleet->scenario->scheduling;
    bool was_not_placed =
        job->wait == PODSIM_WAIT_FOR_SHAPE && catalog_user_algorithm(set->placement);
    if (!(was_not_placed || catalog_user_algorithm(set->queue)) ||
        !podsim_space_has_room(fleet->hardware->space, job->request))
        return NULL;
    return fleet_reason(fleet, "policy: %s leaves it waiting, though there is room",
                        was_not_placed ? set->placement->name : set->queue->name);
}

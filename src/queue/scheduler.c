/* Holds the queue and the running jobs, and shows them to the policy. */
#include "algorithm_error.h"
#include "queue/backlog.h"
#include "queue/lanes.h"
#include "queue/ranking.h"
#include "queue/scheduler_internal.h"
#include "select/space_internal.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void free_scheduler(struct podsim_scheduler *scheduler)
{
    podsim_quotas_release(&scheduler->quotas);
    free(scheduler->running_by_team);
    free(scheduler->running);
    free(scheduler->undersized);
    free(scheduler->accounts);
    free(scheduler);
}

/* NULL without memory. */
static struct podsim_scheduler *new_scheduler(struct podsim_space *space,
                                              const struct podsim_scheduler_settings *settings)
{
    struct podsim_scheduler *scheduler = malloc(sizeof *scheduler);
    if (!scheduler)
        return NULL;
    int team_count = settings->team_count > 0 ? settings->team_count : 1;
    *scheduler = (struct podsim_scheduler){
        .settings = *settings,
        .rules = {settings->preemption, settings->backfill_depth, settings->seed,
                  settings->fair_sharing, settings->team_count, settings->flavor_count},
        .space = space,
        .wake_s = INFINITY,
        .running_by_team = calloc(team_count, sizeof(struct podsim_entry *)),
        .team_count = team_count,
    };
    for (int pod = podsim_space_pod_count(space) - 1; pod >= 0; pod--)
        scheduler->first_pods[podsim_space_pod(space, pod)->pool] = pod;
    if (podsim_quotas_open(&scheduler->quotas, &scheduler->settings) && scheduler->running_by_team)
        return scheduler;
    free_scheduler(scheduler);
    return NULL;
}

struct podsim_scheduler *podsim_scheduler_create(struct podsim_space *space,
                                                 const struct podsim_scheduler_settings *settings,
                                                 struct podsim_error *err)
{
    if (!settings->policy || settings->backfill_depth < 0 || !(settings->half_life_s > 0)) {
        podsim_fail(err, PODSIM_INVALID, "a scheduler needs a policy, a depth and a half-life");
        return NULL;
    }
    struct podsim_scheduler *scheduler = new_scheduler(space, settings);
    if (!scheduler) {
        podsim_out_of_memory(err);
        return NULL;
    }
    const struct podsim_policy *policy = settings->policy;
    struct podsim_error cause = {PODSIM_ILLEGAL_DECISION, ""};
    if (!policy->open || policy->open(scheduler, &scheduler->state, &cause))
        return scheduler;
    free_scheduler(scheduler);
    podsim_fail_in(err, "queue policy", policy->name, &cause);
    return NULL;
}

bool podsim_scheduler_close(struct podsim_scheduler *scheduler, struct podsim_error *err)
{
    const struct podsim_policy *policy = scheduler->settings.policy;
    struct podsim_error cause = {PODSIM_ILLEGAL_DECISION, ""};
    bool was_closed = scheduler->is_closed;
    scheduler->is_closed = true;
    return was_closed || !policy->close || policy->close(scheduler, &cause) ||
           podsim_fail_in(err, "queue policy", policy->name, &cause);
}

static void destroy_job(const struct podsim_job *job)
{
    struct podsim_entry *entry = podsim_entry_of(job);
    podsim_allocation_release(&entry->job.allocation);
    entry->self = NULL;
    free(entry);
}

void podsim_scheduler_destroy(struct podsim_scheduler *scheduler)
{
    if (!scheduler)
        return;
    podsim_scheduler_close(scheduler, NULL);
    podsim_ranking_close(scheduler);
    podsim_lanes_close(scheduler);
    podsim_backlogs_close(scheduler);
    podsim_profile_release(&scheduler->profile);
    for (struct podsim_entry *entry = scheduler->waiting.first[0].to, *next; entry; entry = next) {
        next = entry->next[0].to;
        free(entry);
    }
    for (int i = 0; i < scheduler->running_count; i++)
        destroy_job(scheduler->running[i]);
    free_scheduler(scheduler);
}

void podsim_scheduler_advance(struct podsim_scheduler *scheduler, double now_s)
{
    scheduler->now_s = fmax(scheduler->now_s, now_s);
}

double podsim_scheduler_now(const struct podsim_scheduler *scheduler)
{
    return scheduler->now_s;
}

const struct podsim_space *podsim_scheduler_space(const struct podsim_scheduler *scheduler)
{
    return scheduler->space;
}

const struct podsim_scheduler_settings *
podsim_scheduler_settings(const struct podsim_scheduler *scheduler)
{
    return &scheduler->settings;
}

const struct podsim_rules *podsim_scheduler_rules(const struct podsim_scheduler *scheduler)
{
    return &scheduler->rules;
}

void *podsim_scheduler_state(const struct podsim_scheduler *scheduler)
{
    return scheduler->state;
}

const char *podsim_scheduler_option(const struct podsim_scheduler *scheduler, const char *key)
{
    const struct podsim_scheduler_settings *settings = &scheduler->settings;
    return settings->option ? settings->option(settings->context, key) : NULL;
}

const char *podsim_scheduler_job_name(const struct podsim_scheduler *scheduler,
                                      const struct podsim_job *job)
{
    const struct podsim_scheduler_settings *settings = &scheduler->settings;
    return settings->job_name ? settings->job_name(settings->context, job) : "without a name";
}

const char *podsim_scheduler_user_name(const struct podsim_scheduler *scheduler, int user)
{
    const struct podsim_scheduler_settings *settings = &scheduler->settings;
    return settings->user_name ? settings->user_name(settings->context, user) : NULL;
}

double podsim_scheduler_estimate_in(const struct podsim_scheduler *scheduler,
                                    const struct podsim_job *job, uint64_t pools)
{
    const struct podsim_scheduler_settings *settings = &scheduler->settings;
    return settings->estimate_in && job->pools & pools && job->pools & ~pools
               ? podsim_at_fewest_slices(
                     job, settings->estimate_in(settings->context, job, job->pools & pools))
               : job->estimate_s;
}

static void charge(struct podsim_scheduler *scheduler, int user, int chips)
{
    podsim_scheduler_charge(scheduler, user, chips);
    podsim_ranking_note_charge(scheduler, user);
}

static void notify_policy(const struct podsim_scheduler *scheduler, const struct podsim_job *job,
                          enum podsim_change change)
{
    if (scheduler->settings.policy->changed && !scheduler->is_closed)
        scheduler->settings.policy->changed(scheduler, job, change);
}

static void enqueue(struct podsim_scheduler *scheduler, struct podsim_entry *entry)
{
    const struct podsim_policy *policy = scheduler->settings.policy;
    entry->job.estimate_s = podsim_at_fewest_slices(&entry->job, entry->job.estimate_s);
    entry->key = policy->key ? policy->key(scheduler, &entry->job) : 0;
    if (isnan(entry->key))
        entry->key = INFINITY;
    entry->job.wait = PODSIM_WAIT_ITS_TURN;
    podsim_waiting_insert(&scheduler->waiting, entry);
    podsim_ranking_add(scheduler, &entry->job);
    podsim_lanes_add(scheduler, &entry->job);
    podsim_backlogs_add(scheduler, &entry->job);
}

static void dequeue(struct podsim_scheduler *scheduler, struct podsim_entry *entry)
{
    podsim_waiting_remove(&scheduler->waiting, entry);
    podsim_ranking_remove(scheduler, &entry->job);
    podsim_lanes_remove(scheduler, &entry->job);
    podsim_backlogs_remove(scheduler, &entry->job);
}

struct podsim_job *podsim_scheduler_submit(struct podsim_scheduler *scheduler,
                                           const struct podsim_job *job, struct podsim_error *err)
{
    if (job->user < 0 || job->user > INT32_MAX / 4 || !(job->estimate_s >= 0) || job->team < 0 ||
        job->team >= scheduler->team_count) {
        podsim_fail(err, PODSIM_INVALID,
                    "a job's user and estimate must be zero or more, and its team known");
        return NULL;
    }
    struct podsim_job own = *job;
    own.arrival = scheduler->arrivals++;
    own.submit_s = scheduler->now_s;
    own.least_chips = podsim_space_least_chips(scheduler->space, job->request);
    own.pools = job->pools ? job->pools : scheduler->space->pools;
    own.allocation = (struct podsim_allocation){0};
    struct podsim_entry *entry =
        podsim_scheduler_open_account(scheduler, job->user) ? podsim_entry_create(&own) : NULL;
    if (!entry) {
        podsim_out_of_memory(err);
        return NULL;
    }
    enqueue(scheduler, entry);
    notify_policy(scheduler, &entry->job, PODSIM_JOB_SUBMITTED);
    return &entry->job;
}

void podsim_scheduler_amend(struct podsim_scheduler *scheduler, const struct podsim_job *job,
                            const struct podsim_request *request, uint64_t pools)
{
    struct podsim_entry *entry = podsim_entry_of(job);
    enum podsim_wait wait = job->wait;
    dequeue(scheduler, entry);
    entry->job.request = request;
    entry->job.pools = pools;
    enqueue(scheduler, entry);
    entry->job.wait = wait;
    podsim_backlogs_note_wait(scheduler, job);
    notify_policy(scheduler, job, PODSIM_JOB_AMENDED);
}

const struct podsim_job *podsim_queue_next(const struct podsim_scheduler *scheduler,
                                           const struct podsim_job *job)
{
    return podsim_queue_next_in(scheduler, job, UINT64_MAX);
}

const struct podsim_job *podsim_queue_next_in(const struct podsim_scheduler *scheduler,
                                              const struct podsim_job *job, uint64_t pools)
{
    const struct podsim_entry *found = podsim_waiting_find(
        (job ? podsim_entry_of(job)->next : scheduler->waiting.first)->to, pools);
    return found ? &found->job : NULL;
}

const struct podsim_job *const *podsim_scheduler_running(const struct podsim_scheduler *scheduler,
                                                         int *count)
{
    *count = scheduler->running_count;
    return scheduler->running;
}

/* Where the job stands among the running ones, or would. */
static int running_index(const struct podsim_scheduler *scheduler, const struct podsim_job *job)
{
    double end_s = podsim_entry_of(job)->expected_end_s;
    int low = 0;
    for (int high = scheduler->running_count; low < high;) {
        int middle = (low + high) / 2;
        const struct podsim_entry *other = podsim_entry_of(scheduler->running[middle]);
        if (other->expected_end_s != end_s ? other->expected_end_s < end_s
                                           : other->job.arrival < job->arrival)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool grow_list(const struct podsim_job ***list, int capacity)
{
    const struct podsim_job **grown = realloc(*list, capacity * sizeof(const struct podsim_job *));
    if (grown)
        *list = grown;
    return grown;
}

/* Makes room for one more running job. */
static bool reserve_running(struct podsim_scheduler *scheduler)
{
    if (scheduler->running_count < scheduler->running_capacity)
        return true;
    int capacity = 2 * scheduler->running_capacity + 16;
    if (!grow_list(&scheduler->running, capacity) || !grow_list(&scheduler->undersized, capacity))
        return false;
    scheduler->running_capacity = capacity;
    return true;
}

static bool is_undersized(const struct podsim_job *job)
{
    const struct podsim_request *request = job->request;
    return request->most_slices > 0 &&
           job->allocation.count < request->most_slices * podsim_shape_volume(&request->shape);
}

/* They are kept in the order of the queue. */
static void list_undersized(struct podsim_scheduler *scheduler, const struct podsim_job *job)
{
    const struct podsim_job **list = scheduler->undersized;
    int at = scheduler->undersized_count++;
    for (; at > 0 && podsim_entry_is_before(podsim_entry_of(job), podsim_entry_of(list[at - 1]));
         at--)
        list[at] = list[at - 1];
    list[at] = job;
}

static void unlist_undersized(struct podsim_scheduler *scheduler, const struct podsim_job *job)
{
    int kept = 0;
    for (int i = 0; i < scheduler->undersized_count; i++)
        if (scheduler->undersized[i] != job)
            scheduler->undersized[kept++] = scheduler->undersized[i];
    scheduler->undersized_count = kept;
}

void podsim_scheduler_occupy(const struct podsim_scheduler *scheduler, struct podsim_space *space,
                             const struct podsim_job *job,
                             const struct podsim_allocation *allocation, int sign)
{
    (sign > 0 ? podsim_space_take : podsim_space_give_back)(space, allocation);
    podsim_quotas_charge(&scheduler->quotas, job->team, space, allocation, sign);
}

/* Takes over the allocation. */
static void add_running(struct podsim_scheduler *scheduler, struct podsim_entry *entry,
                        struct podsim_allocation *allocation)
{
    const struct podsim_job *job = &entry->job;
    entry->job.allocation = *allocation;
    *allocation = (struct podsim_allocation){0};
    entry->is_suspended = false;

    int index = running_index(scheduler, job);
    const struct podsim_job **at = scheduler->running + index;
    memmove(at + 1, at, (scheduler->running_count++ - index) * sizeof(const struct podsim_job *));
    *at = job;

    entry->link_in_team = &scheduler->running_by_team[job->team];
    entry->next_of_team = *entry->link_in_team;
    if (entry->next_of_team)
        entry->next_of_team->link_in_team = &entry->next_of_team;
    *entry->link_in_team = entry;

    if (is_undersized(job))
        list_undersized(scheduler, job);
    podsim_scheduler_occupy(scheduler, scheduler->space, job, &job->allocation, 1);
    charge(scheduler, job->user, job->allocation.count);
}

/* The job keeps its allocation, for the caller to release. */
static void remove_running(struct podsim_scheduler *scheduler, struct podsim_entry *entry)
{
    const struct podsim_job *job = &entry->job;
    int index = running_index(scheduler, job);
    const struct podsim_job **at = scheduler->running + index;
    memmove(at, at + 1, (--scheduler->running_count - index) * sizeof(const struct podsim_job *));

    *entry->link_in_team = entry->next_of_team;
    if (entry->next_of_team)
        entry->next_of_team->link_in_team = entry->link_in_team;

    if (is_undersized(job))
        unlist_undersized(scheduler, job);
    podsim_scheduler_occupy(scheduler, scheduler->space, job, &job->allocation, -1);
    charge(scheduler, job->user, -job->allocation.count);
}

static void stop_running(struct podsim_scheduler *scheduler, const struct podsim_job *job)
{
    remove_running(scheduler, podsim_entry_of(job));
    podsim_allocation_release(&podsim_entry_of(job)->job.allocation);
}

void podsim_scheduler_requeue(struct podsim_scheduler *scheduler, const struct podsim_job *job)
{
    stop_running(scheduler, job);
    enqueue(scheduler, podsim_entry_of(job));
    notify_policy(scheduler, job, PODSIM_JOB_REQUEUED);
}

void podsim_scheduler_finish(struct podsim_scheduler *scheduler, const struct podsim_job *job)
{
    if (job->allocation.count > 0)
        stop_running(scheduler, job);
    else
        dequeue(scheduler, podsim_entry_of(job));
    notify_policy(scheduler, job, PODSIM_JOB_FINISHED);
    destroy_job(job);
}

int podsim_pool_of(const struct podsim_scheduler *scheduler,
                   const struct podsim_allocation *allocation)
{
    return podsim_space_pod(scheduler->space, allocation->footing->masks->pod)->pool;
}

static void note_start(const struct podsim_scheduler *scheduler, struct podsim_entry *entry,
                       const struct podsim_allocation *allocation)
{
    uint64_t pool = (uint64_t)1 << podsim_pool_of(scheduler, allocation);
    entry->job.estimate_s = podsim_scheduler_estimate_in(scheduler, &entry->job, pool);
    if (entry->job.request->most_slices > 0)
        entry->job.estimate_s *= (double)entry->job.least_chips / allocation->count;
    entry->job.start_s = scheduler->now_s;
    entry->expected_end_s = scheduler->now_s + entry->job.estimate_s;
    if (entry->has_reclaimed)
        entry->reclaimed_start_s = scheduler->now_s;
    entry->has_reclaimed = false;
}

/* What is left of its work goes in proportion to its chips. */
static void note_resize(const struct podsim_scheduler *scheduler, struct podsim_entry *entry,
                        int chips)
{
    struct podsim_job *job = &entry->job;
    double left_s = entry->expected_end_s - scheduler->now_s;
    if (left_s <= 0)
        return;
    job->estimate_s = scheduler->now_s - job->start_s + left_s * job->allocation.count / chips;
    entry->expected_end_s = job->start_s + job->estimate_s;
}

bool podsim_scheduler_begin(struct podsim_scheduler *scheduler, const struct podsim_job *job,
                            struct podsim_allocation *allocation, struct podsim_error *err)
{
    struct podsim_entry *entry = podsim_entry_of(job);
    if (!reserve_running(scheduler))
        return podsim_out_of_memory(err);
    dequeue(scheduler, entry);
    note_start(scheduler, entry, allocation);
    add_running(scheduler, entry, allocation);
    if (scheduler->settings.started)
        scheduler->settings.started(scheduler->settings.context, job);
    notify_policy(scheduler, job, PODSIM_JOB_STARTED);
    return true;
}

void podsim_scheduler_reallocate(struct podsim_scheduler *scheduler, const struct podsim_job *job,
                                 struct podsim_allocation *allocation,
                                 const struct podsim_job *in_favour_of, bool is_restart)
{
    struct podsim_entry *entry = podsim_entry_of(job);
    struct podsim_allocation old = job->allocation;
    remove_running(scheduler, entry);
    if (is_restart)
        note_start(scheduler, entry, allocation);
    else
        note_resize(scheduler, entry, allocation->count);
    add_running(scheduler, entry, allocation);
    if (scheduler->settings.resized)
        scheduler->settings.resized(scheduler->settings.context, job, in_favour_of);
    podsim_allocation_release(&old);
    notify_policy(scheduler, job, PODSIM_JOB_RESIZED);
}

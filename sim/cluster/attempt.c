#include "sim/cluster/attempt.h"

#include "sim/cluster/best_pace.h"
#include "sim/cluster/saves.h"

#include <stdlib.h>

struct attempts {
    struct run_context *run;
    struct occupancy *occupancy;
    struct link_users *links;
    void (*finished)(void *owner);
    struct best_paces paces;
    size_t open;
    size_t stalled;
    LIST(struct attempt *) paused; /* with NULL for one that has left */
};

struct attempt {
    struct attempts *all;
    struct attempt_spec spec;
    struct podsim_request request; /* for as many slices as it has */
    struct podsim_allocation
        chips; /* borrowed; the scheduler's entry may have others before it is closed */
    struct holding holding;
    struct int_list usable_chips; /* while it awaits a repair */
    struct placement placement;   /* opened when first needed */
    struct link_usage *links;     /* NULL unless it communicates */
    struct usage_meter meter;
    struct saves *saves;

    const struct workload_type *type;
    struct job_services services;
    void *state; /* the workload's; NULL once it is halted */
    struct work_size size;
    double best_unit_s;
    double speed;

    enum activity activity;
    struct event next;
    bool saves_next; /* that event is a save, not its end */
    bool is_due;     /* that event was its end */
    bool is_resumed; /* its workload is, even if it is stalled */
    bool is_paused;
    size_t paused_place;
    bool keeps_times; /* through a save: nothing has changed, and they are its own or approximate */
};

struct attempts *attempts_create(struct run_context *run, struct occupancy *occupancy,
                                 struct link_users *links, void (*finished)(void *owner))
{
    return duplicate(&(struct attempts){run, occupancy, links, finished, .paces.run = run}, 1,
                     sizeof(struct attempts));
}

void attempts_destroy(struct attempts *attempts)
{
    best_paces_release(&attempts->paces);
    free(attempts->paused.items);
    free(attempts);
}

size_t attempts_open(const struct attempts *attempts)
{
    return attempts->open;
}

size_t attempts_moving(const struct attempts *attempts)
{
    return attempts->open - attempts->stalled;
}

void *attempt_owner(const struct attempt *attempt)
{
    return attempt->spec.owner;
}

const struct holding *attempt_holding(const struct attempt *attempt)
{
    return &attempt->holding;
}

bool attempt_is_halted(const struct attempt *attempt)
{
    return attempt->activity == BROKEN || attempt_awaits_repair(attempt);
}

bool attempt_awaits_repair(const struct attempt *attempt)
{
    return attempt->activity == AWAITING_REPAIR;
}

bool attempt_is_stalled(const struct attempt *attempt)
{
    return attempt->is_resumed && attempt->speed == 0;
}

/* Work this near its end is done: the rest is rounding, and must not cost a save or a restart. */
bool attempt_is_done(const struct attempt *attempt)
{
    const struct work_size *size = &attempt->size;
    return attempt->activity == WORKING && isfinite(size->units) &&
           (size->units - attempt->spec.saved->now.progress) * size->unit_s <=
               1e-10 * size->units * size->unit_s + 1e-14 * run_now(attempt->all->run);
}

const struct placement *attempt_placement(struct attempt *attempt)
{
    if (!attempt->placement.hardware)
        attempt->placement =
            placement_open(attempt->all->run->hardware, &attempt->request, &attempt->chips);
    return &attempt->placement;
}

void attempt_note_unforeseen_stop(struct attempt *attempt)
{
    saves_learn(attempt->saves, 1);
}

/* Charges the time since the last charge as the work up to this progress. */
static void work_up_to(struct attempt *attempt, double progress)
{
    struct work_point *now = &attempt->spec.saved->now;
    double undisturbed_s = (progress - now->progress) * attempt->best_unit_s;
    double share_done = progress / attempt->size.units;
    meter_charge_work(&attempt->all->run->ledger, &attempt->meter, attempt->holding.held_chips,
                      undisturbed_s, now->share_done, share_done);
    now->progress = progress;
    now->share_done = share_done;
    now->undisturbed_s += undisturbed_s;
}

/* Stops any work, and brings the progress and the accounts up to now. */
static void catch_up(struct attempt *attempt)
{
    struct run_context *run = attempt->all->run;
    struct saved_work *saved = attempt->spec.saved;
    double elapsed_s = run_now(run) - attempt->meter.charged_s;
    if (attempt->activity != WORKING) {
        saved->startup_s -= attempt->activity == STARTING ? elapsed_s : 0;
        meter_charge(&run->ledger, &attempt->meter, attempt->activity, attempt->holding.held_chips);
        return;
    }

    event_cancel(&attempt->next);
    if (attempt->is_resumed) {
        work_up_to(attempt, attempt->type->pause(attempt->state));
        saved->now.worked_s += attempt->speed > 0 ? elapsed_s : 0;
        attempt->all->stalled -= attempt_is_stalled(attempt);
        attempt->is_resumed = false;
    }
}

void attempt_pause(struct attempt *attempt)
{
    catch_up(attempt);
    attempt->keeps_times = false;
    if (attempt->activity != WORKING || attempt->is_paused)
        return;
    attempt->is_paused = true;
    attempt->paused_place = attempt->all->paused.count;
    APPEND(attempt->all->paused, attempt);
}

static void unpause(struct attempt *attempt)
{
    if (attempt->is_paused)
        attempt->all->paused.items[attempt->paused_place] = NULL;
    attempt->is_paused = false;
}

void attempt_retime_links(struct attempt *attempt)
{
    if (attempt->links) {
        link_usage_mark_stale(attempt->links);
        attempt_pause(attempt);
    }
}

void attempt_note_drain(struct attempt *attempt)
{
    if (saves_note_drains(attempt->saves))
        attempt_pause(attempt);
}

static void pause_contenders(const struct attempt *attempt)
{
    struct attempt *other;
    for (size_t i = 0; (other = link_usage_contender(attempt->links, i)); i++)
        attempt_pause(other);
}

static void pause_sharers(const struct attempt *attempt)
{
    for (int i = 0; attempt->holding.is_shared && i < attempt->holding.count; i++)
        for (const struct holder *it =
                 occupancy_holders(attempt->all->occupancy, attempt->holding.chips[i]);
             it; it = it->next)
            attempt_pause(it->holding->owner);
}

/* Saves are most of a run's events, and need no timer unless a flow could end before one. */
static void schedule_next(struct attempt *attempt, double after_s, bool is_of_save)
{
    struct run_context *run = attempt->all->run;
    attempt->next.needs_no_timer = is_of_save && !run_has_flows(run);
    event_schedule(&run->events, &attempt->next, run_now(run) + after_s);
}

static void resume(struct attempt *attempt)
{
    struct run_context *run = attempt->all->run;
    double finish_in_s = 0;
    unpause(attempt);
    meter_set_busy(&run->ledger, &attempt->meter, attempt->holding.held_chips);
    if (!attempt_is_done(attempt)) {
        attempt->is_resumed = true;
        attempt->all->stalled += attempt_is_stalled(attempt);
        if (!attempt->type->resume(attempt->state, attempt->speed, &finish_in_s, run->err))
            run_fail(run, attempt->spec.record);
    }
    if (attempt_is_stalled(attempt))
        return;
    double save_in_s = saves_plan(attempt->saves, finish_in_s);
    attempt->saves_next = save_in_s < finish_in_s;
    schedule_next(attempt, fmin(finish_in_s, save_in_s), attempt->saves_next);
}

/* Pauses, in turn, all whose times depend on this one's. */
static bool time_alone(struct attempt *attempt)
{
    struct run_context *run = attempt->all->run;
    attempt->speed = occupancy_speed(attempt->all->occupancy, &attempt->holding, run->hardware);
    if (!attempt->links)
        return true;
    pause_contenders(attempt);
    bool contends = attempt->speed > 0 && !attempt_is_done(attempt);
    bool timed = link_usage_time_alone(attempt->links, attempt->speed,
                                       attempt->spec.saved->now.progress, contends, run->err);
    pause_contenders(attempt);
    return timed;
}

void attempts_resume_paused(struct attempts *attempts)
{
    struct run_context *run = attempts->run;
    for (size_t i = 0; i < attempts->paused.count && !run->failed; i++) {
        struct attempt *attempt = attempts->paused.items[i];
        if (attempt && !time_alone(attempt))
            run_fail(run, attempt->spec.record);
    }
    for (size_t i = 0; i < attempts->paused.count && !run->failed; i++) {
        const struct attempt *attempt = attempts->paused.items[i];
        if (attempt && attempt->links && !link_usage_time_shared(attempt->links, run->err))
            run_fail(run, attempt->spec.record);
    }
    for (size_t i = 0; i < attempts->paused.count && !run->failed; i++) {
        struct attempt *attempt = attempts->paused.items[i];
        if (attempt) {
            attempt->keeps_times =
                !link_usage_contender(attempt->links, 0) || link_usage_is_costly(attempt->links);
            resume(attempt);
        }
    }
    if (!run->failed)
        attempts->paused.count = 0;
}

static void set_activity(struct attempt *attempt, enum activity activity)
{
    const struct run_context *run = attempt->all->run;
    attempt->activity = activity;
    if (run->options->changed_activity)
        run->options->changed_activity(run->options->context, attempt->spec.record, activity,
                                       run_now(run));
}

/* Of anything but work. */
static void begin_activity(struct attempt *attempt, enum activity activity, double duration_s)
{
    /* A brief save would change approximate times by less than their own error. */
    attempt->keeps_times = attempt->keeps_times && activity == SAVING &&
                           (!link_usage_contender(attempt->links, 0) ||
                            duration_s <= 0.02 * saves_interval_s(attempt->saves));
    bool leaves_links = attempt->activity == WORKING && !attempt->keeps_times;
    unpause(attempt);
    meter_set_busy(&attempt->all->run->ledger, &attempt->meter, 0);
    set_activity(attempt, activity);
    schedule_next(attempt, duration_s, activity == SAVING);
    if (leaves_links)
        pause_contenders(attempt);
}

static void begin_work(struct attempt *attempt)
{
    set_activity(attempt, WORKING);
    if (attempt->keeps_times)
        resume(attempt);
    else
        attempt_pause(attempt);
}

static void end_restore(struct attempt *attempt)
{
    attempt->spec.saved->needs_restore = false;
    begin_work(attempt);
}

static void end_startup(struct attempt *attempt)
{
    struct saved_work *saved = attempt->spec.saved;
    saved->startup_s = 0;
    double restore_s =
        saved->needs_restore && saved_work_newest(saved) >= 0 ? saves_restore(attempt->saves) : 0;
    if (restore_s > 0)
        begin_activity(attempt, RESTORING, restore_s);
    else
        end_restore(attempt);
}

static void end_resize(struct attempt *attempt)
{
    if (attempt->spec.saved->startup_s > 0)
        begin_activity(attempt, STARTING, attempt->spec.saved->startup_s);
    else
        end_startup(attempt);
}

static void end_save(struct attempt *attempt)
{
    double longer_s = saves_go_on(attempt->saves);
    if (isnan(longer_s))
        begin_work(attempt);
    else
        begin_activity(attempt, SAVING, longer_s);
}

static void end_work(struct attempt *attempt)
{
    if (attempt->saves_next && !attempt_is_done(attempt)) {
        begin_activity(attempt, SAVING, saves_begin(attempt->saves));
        return;
    }
    work_up_to(attempt, attempt->size.units);
    attempt->is_due = true;
    attempt->all->finished(attempt->spec.owner);
}

static void end_activity(void *context)
{
    static void (*const ends[])(struct attempt *) = {[RESIZING] = end_resize,
                                                     [STARTING] = end_startup,
                                                     [RESTORING] = end_restore,
                                                     [WORKING] = end_work,
                                                     [SAVING] = end_save};
    struct attempt *attempt = context;
    catch_up(attempt);
    ends[attempt->activity](attempt);
}

static bool use_links(void *context, struct step_timing *timing, struct playback_hooks hooks,
                      struct playback **playback, struct podsim_error *err)
{
    struct attempt *attempt = context;
    const struct link_user user = {attempt,
                                   attempt->spec.record,
                                   attempt->spec.entry->arrival,
                                   attempt_placement(attempt),
                                   attempt->holding.is_shared,
                                   timing};
    if (check_uses_links(attempt->spec.record->job_template, err))
        attempt->links = link_usage_open(attempt->all->links, user, hooks, playback, err);
    return attempt->links;
}

static void on_finished(void *context)
{
    struct attempt *attempt = context;
    attempt->saves_next = false;
    event_schedule(&attempt->all->run->events, &attempt->next, engine_now());
}

static void tally(void *context, const struct metric *metric, double amount, double weight)
{
    job_tally(((struct attempt *)context)->spec.record, metric, amount, weight);
}

static double speed_of_rank(void *context, int rank)
{
    const struct attempt *attempt = context;
    return occupancy_chip_speed(attempt->all->occupancy, attempt->chips.chips[rank],
                                attempt->all->run->hardware);
}

static void on_worked(void *context, const struct work_span *span)
{
    const struct attempt *attempt = context;
    const struct run_options *options = attempt->all->run->options;
    options->worked(options->context, attempt->spec.record, span);
}

static bool check_saves(const struct attempt *attempt)
{
    const struct run_context *run = attempt->all->run;
    double span_s = fmin(attempt->spec.record->undisturbed_s, run->events.end_s - run_now(run));
    double saves = span_s * saves_per_s(attempt->saves);
    return 2 * saves <= MAX_RUN_EVENTS ||
           podsim_fail(run->err, PODSIM_INVALID,
                       "checkpoint.every makes about %s saves, and the limit is %s",
                       show_count(saves).text, show_count(MAX_RUN_EVENTS / 2.0).text);
}

static void start_workload(struct attempt *attempt)
{
    struct run_context *run = attempt->all->run;
    struct job_record *record = attempt->spec.record;
    attempt->services =
        (struct job_services){&run->events, attempt, use_links,
                              on_finished,  tally,   run->options->worked ? on_worked : NULL,
                              speed_of_rank};
    const struct work_point *now = &attempt->spec.saved->now;
    const struct job_start start = {
        {attempt->meter.device, device_mesh_of(&attempt->request, attempt->chips.count)},
        attempt->spec.duration_s,
        now->progress,
        &attempt->services,
        record->job_template->request->slices - attempt->request.slices,
        attempt->spec.replica};
    attempt->state = attempt->type->start(record->job_template->workload->spec, &start,
                                          &attempt->size, run->err);
    attempt->best_unit_s = attempt->size.unit_s / job_start_stretch(&start);
    if (attempt->state)
        attempt->best_unit_s =
            fmin(attempt->best_unit_s, best_unit_s(&attempt->all->paces, record, &attempt->chips));
    if (!attempt->spec.replica)
        record->undisturbed_s =
            now->undisturbed_s + (attempt->size.units - now->progress) * attempt->best_unit_s;
    if (!attempt->state || !check_saves(attempt))
        run_fail(run, record);
}

/* `sign` is 1 when it takes its chips, and -1 when it gives them up. */
static void count_against_quota(const struct attempt *attempt, int sign)
{
    const struct run_context *run = attempt->all->run;
    if (run->team_ledger)
        team_ledger_note(run->team_ledger, attempt->spec.record->job_template->team,
                         ledger_place_of(&run->ledger, attempt->chips.chips, attempt->chips.count),
                         sign * attempt->chips.count);
}

static void take_chips(struct attempt *attempt)
{
    struct run_context *run = attempt->all->run;
    attempt->all->open++;
    meter_open(&run->ledger, &attempt->meter, attempt->chips.chips);
    ledger_note_start(&run->ledger, attempt->chips.chips, attempt->chips.count);
    count_against_quota(attempt, 1);
    pause_sharers(attempt);
    occupancy_take(attempt->all->occupancy, &attempt->holding);
}

struct attempt *attempt_open(struct attempts *attempts, struct attempt_spec spec)
{
    struct run_context *run = attempts->run;
    const struct job_template *job_template = spec.record->job_template;
    const struct podsim_request *request = job_template->request;
    const struct podsim_allocation *chips = &spec.entry->allocation;
    const struct pod_kind *kind = hardware_pod_of(run->hardware, chips->chips[0])->kind;
    struct attempt *attempt = allocate(1, sizeof *attempt);
    *attempt = (struct attempt){
        .all = attempts,
        .spec = spec,
        .request = *request,
        .chips = *chips,
        .holding = {attempt, chips->chips, chips->count,
                    run->config.scheduling->sharing && request->need == PODSIM_NEED_MEMORY,
                    .memory_load =
                        (double)request->memory_bytes / chips->count / (double)kind->model->hbm},
        .meter = {spec.record, &spec.saved->work, kind->model, chips->count,
                  .full_chips = full_chips_of(job_template, chips->count)},
        .type = job_template->workload->type,
        .activity = RESIZING,
        .next = {end_activity, attempt, PRIORITY_JOBS, .order = spec.entry->arrival},
    };
    if (job_template->min_slices > 0)
        attempt->request.slices = chips->count / podsim_shape_volume(&request->shape);
    attempt->saves = saves_open(run, spec.saved, kind, &attempt->chips, &attempt->next);
    if (saves_need_placement(attempt->saves))
        saves_choose_intervals(attempt->saves, attempt_placement(attempt));

    take_chips(attempt);
    start_workload(attempt);
    if (spec.resize_s > 0)
        begin_activity(attempt, RESIZING, spec.resize_s);
    else
        end_resize(attempt);
    return attempt;
}

/* What a replica has served, no fault can undo. */
static void keep_work(const struct attempt *attempt)
{
    struct saved_work *saved = attempt->spec.saved;
    attempt->spec.record->undisturbed_s =
        fmax(attempt->spec.record->undisturbed_s, 0) + saved->now.undisturbed_s;
    saved->now = (struct work_point){0};
    work_keep(&attempt->all->run->ledger, attempt->spec.record, &saved->work, UINT64_MAX, false);
}

void attempt_halt(struct attempt *attempt)
{
    if (attempt_is_halted(attempt))
        return;
    catch_up(attempt);
    if (attempt->state && attempt_is_done(attempt))
        work_up_to(attempt, attempt->size.units);
    if (attempt->spec.replica)
        keep_work(attempt);
    saves_abort(attempt->saves);
    saves_learn(attempt->saves, 0);
    begin_activity(attempt, BROKEN, INFINITY);
    pause_contenders(attempt);
    link_usage_close(attempt->links);
    attempt->links = NULL;
    if (attempt->state)
        attempt->type->stop(attempt->state, attempt->is_due);
    attempt->state = NULL;
}

void attempt_await_repair(struct attempt *attempt)
{
    struct run_context *run = attempt->all->run;
    catch_up(attempt);
    if (!attempt_awaits_repair(attempt)) {
        attempt->all->stalled++;
        set_activity(attempt, AWAITING_REPAIR);
    }
    pause_sharers(attempt);
    occupancy_give_back(attempt->all->occupancy, &attempt->holding);

    struct int_list *usable = &attempt->usable_chips;
    usable->count = 0;
    for (int i = 0; i < attempt->chips.count; i++)
        if (run->hardware->chips[attempt->chips.chips[i]].availability == CHIP_USABLE)
            APPEND(*usable, attempt->chips.chips[i]);
    attempt->holding.chips = usable->items;
    attempt->holding.count = (int)usable->count;
    attempt->holding.held_chips = 0;
    if (usable->count > 0)
        attempt->meter.place = ledger_place_of(&run->ledger, usable->items, (int)usable->count);
    pause_sharers(attempt);
    occupancy_take(attempt->all->occupancy, &attempt->holding);
}

void attempt_close(struct attempt *attempt)
{
    catch_up(attempt);
    meter_close(&attempt->all->run->ledger, &attempt->meter);
    count_against_quota(attempt, -1);
    pause_sharers(attempt);
    occupancy_give_back(attempt->all->occupancy, &attempt->holding);
    attempt->all->open--;
    attempt->all->stalled -= attempt_awaits_repair(attempt);
    placement_release(&attempt->placement);
    saves_destroy(attempt->saves);
    free(attempt->usable_chips.items);
    free(attempt);
}

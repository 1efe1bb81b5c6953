/* What a job does while it holds chips: it starts up, restores, and then works and saves in turn.
 */
#include "sim/cluster/fleet.h"

#include <math.h>
#include <stdlib.h>

/* Work this near its end is done: the rest is rounding, and must not cost a save or a restart. */
bool attempt_is_done(const struct attempt *attempt)
{
    const struct step_timing *timing = &attempt->timing;
    double left_s = (timing->steps - attempt->progress) * timing->undisturbed_step_s;
    return attempt->activity == WORKING &&
           left_s <= 1e-10 * timing->steps * timing->undisturbed_step_s +
                         1e-14 * fleet_now(attempt->fleet);
}

const struct placement *attempt_placement(struct attempt *attempt)
{
    const struct podsim_job *entry = attempt->job->entry;
    if (!attempt->placement.hardware)
        attempt->placement =
            placement_open(attempt->fleet->hardware, entry->request, &entry->allocation);
    return &attempt->placement;
}

static void move_to(struct attempt *attempt, double progress)
{
    const struct job_template *job_template = attempt->job->job_template;
    double steps = progress - attempt->progress;
    int chips = job_template->unpadded_chips ? job_template->unpadded_chips : attempt->chip_count;
    attempt->unsaved_work_chip_s += steps * attempt->timing.undisturbed_step_s * chips;
    attempt->job->worked_steps += steps;
    attempt->progress = progress;
}

static void set_stalled(struct attempt *attempt, bool stalled)
{
    attempt->fleet->stalled_attempts += stalled - attempt->is_stalled;
    attempt->is_stalled = stalled;
}

void attempt_tell_work(struct attempt *attempt, double time_s, double progress)
{
    const struct run_options *options = attempt->fleet->options;
    const struct work_span span = {attempt->job->record,   &attempt->timing,
                                   attempt->told_s,        time_s,
                                   attempt->told_progress, progress};
    if (options->worked)
        options->worked(options->context, &span);
    attempt->told_s = span.to_s;
    attempt->told_progress = progress;
}

static void set_activity(struct attempt *attempt, enum activity activity)
{
    const struct run_options *options = attempt->fleet->options;
    attempt->activity = activity;
    if (options->took_up)
        options->took_up(options->context, attempt->job->record, activity,
                         fleet_now(attempt->fleet));
}

/* Message by message; otherwise its steps are skipped. */
static bool is_played(const struct attempt *attempt)
{
    return attempt->fleet->options->exact && attempt->presence;
}

static double skip_ahead(struct attempt *attempt, double elapsed_s)
{
    struct remainder rest = overlap_remainder(&attempt->timing, attempt->progress, attempt->slack);
    if (rest.gain_s > 0 && rest.time_s < elapsed_s) /* it had a pace of its own */
        attempt_tell_work(attempt, attempt->charged_s + rest.time_s, rest.end);
    return overlap_advance(&attempt->timing, attempt->progress, &attempt->slack, elapsed_s);
}

/* Stops any work, and makes up the position and the accounts. */
static void catch_up(struct attempt *attempt)
{
    double elapsed_s = fleet_now(attempt->fleet) - attempt->charged_s;
    if (attempt->is_moving) {
        move_to(attempt, is_played(attempt) ? exact_stop(attempt) : skip_ahead(attempt, elapsed_s));
        attempt_tell_work(attempt, fleet_now(attempt->fleet), attempt->progress);
    }
    if (attempt->activity == WORKING) {
        attempt->unsaved_s += attempt->is_moving ? elapsed_s : 0;
        attempt->job->worked_s += elapsed_s;
        event_cancel(&attempt->next);
    }
    attempt->is_moving = false;
    set_stalled(attempt, false);
    ledger_charge(attempt);
}

void attempt_pause(struct attempt *attempt)
{
    catch_up(attempt);
    attempt->has_rough_pace = false;
    if (attempt->activity != WORKING || attempt->is_paused)
        return;
    attempt->is_paused = true;
    attempt->paused_place = attempt->fleet->paused.count;
    APPEND(attempt->fleet->paused, attempt);
}

static void unpause(struct attempt *attempt)
{
    if (attempt->is_paused)
        attempt->fleet->paused.items[attempt->paused_place] = NULL;
    attempt->is_paused = false;
}

static void take_up(struct attempt *attempt, enum activity activity, double duration_s)
{
    /* A brief save would change a sketched pace by less than the sketch's own error. */
    bool is_brief = activity == SAVING && duration_s <= 0.02 * attempt->save_every_s;
    attempt->has_rough_pace &= is_brief;
    bool leaves_links = attempt->activity == WORKING && !attempt->has_rough_pace;
    unpause(attempt);
    set_activity(attempt, activity);
    event_schedule(&attempt->fleet->queue, &attempt->next, fleet_now(attempt->fleet) + duration_s);
    if (leaves_links)
        presence_pause_rivals(attempt);
}

static void begin_work(struct attempt *attempt)
{
    set_activity(attempt, WORKING);
    if (attempt->has_rough_pace)
        attempt_resume(attempt);
    else
        attempt_pause(attempt);
}

static void complete_save(struct attempt *attempt)
{
    ledger_keep_work(attempt);
    attempt->job->saved_progress = attempt->progress;
    attempt->job->has_checkpoint = true;
    attempt->unsaved_s = 0;
    note_progress(attempt->fleet);
}

static void end_startup(struct attempt *attempt)
{
    double restore_s = attempt->job->job_template->checkpoint.restore_s;
    if (attempt->job->has_checkpoint && restore_s > 0)
        take_up(attempt, RESTORING, restore_s);
    else
        begin_work(attempt);
}

static void end_activity(void *context)
{
    struct attempt *attempt = context;
    catch_up(attempt);
    switch (attempt->activity) {
    case STARTING:
        end_startup(attempt);
        break;
    case SAVING:
        complete_save(attempt);
        begin_work(attempt);
        break;
    case RESTORING:
        begin_work(attempt);
        break;
    case BROKEN:
        job_requeue(attempt->fleet, attempt->job);
        break;
    case WORKING:
        if (attempt->saves_next && !attempt_is_done(attempt)) {
            take_up(attempt, SAVING, attempt->job->job_template->checkpoint.save_s);
            break;
        }
        move_to(attempt, attempt->timing.steps);
        job_finish(attempt->fleet, attempt->job);
    }
}

void attempt_resume(struct attempt *attempt)
{
    struct fleet *fleet = attempt->fleet;
    const struct step_timing *timing = &attempt->timing;
    attempt->is_paused = false;
    attempt->told_s = fleet_now(fleet);
    attempt->told_progress = attempt->progress;
    double finish_in_s = 0;
    if (!attempt_is_done(attempt)) {
        set_stalled(attempt, attempt->speed == 0);
        attempt->is_moving = !attempt->is_stalled;
        finish_in_s = timing->steps * timing->current_step_s -
                      step_timing_time_at(timing, attempt->progress) -
                      overlap_remainder(timing, attempt->progress, attempt->slack).gain_s;
    }
    if (attempt->is_stalled)
        return;
    if (attempt->is_moving && is_played(attempt)) {
        finish_in_s = INFINITY; /* the player will say */
        if (!exact_start(attempt)) {
            attempt->is_moving = false;
            fleet_fail(fleet, attempt->job->record);
        }
    }
    double save_in_s = attempt->save_every_s - attempt->unsaved_s;
    attempt->saves_next = save_in_s < finish_in_s;
    event_schedule(&fleet->queue, &attempt->next, fleet_now(fleet) + fmin(finish_in_s, save_in_s));
}

void attempt_halt(struct attempt *attempt, enum account account)
{
    catch_up(attempt);
    if (account == PRODUCTIVE)
        ledger_keep_work(attempt);
    else
        ledger_assign_work(attempt, account);
    take_up(attempt, BROKEN, INFINITY);
    presence_close(attempt);
}

void attempt_await_detection(struct attempt *attempt, double detect_s)
{
    attempt->unsaved_s = 0; /* so that an eviction meanwhile does not lose it again */
    take_up(attempt, BROKEN, detect_s);
}

static bool check_saves(const struct attempt *attempt)
{
    const struct fleet *fleet = attempt->fleet;
    double span_s =
        fmin(attempt->job->record->undisturbed_s, fleet->queue.end_s - fleet_now(fleet));
    double saves = span_s / (attempt->save_every_s + attempt->job->job_template->checkpoint.save_s);
    return 2 * saves <= MAX_RUN_EVENTS ||
           podsim_fail(fleet->err, PODSIM_INVALID,
                       "checkpoint.every makes about %s saves, and the limit is %s",
                       show_count(saves).text, show_count(MAX_RUN_EVENTS / 2.0).text);
}

void attempt_open(struct fleet *fleet, struct job *job)
{
    const struct job_template *job_template = job->job_template;
    const struct podsim_allocation *allocation = &job->entry->allocation;
    const struct pod_kind *kind = hardware_pod_of(fleet->hardware, allocation->chips[0])->kind;
    const struct step *step = template_step(fleet->scenario, job_template, kind);
    struct attempt *attempt = allocate(1, sizeof *attempt);
    *attempt = (struct attempt){
        .fleet = fleet,
        .job = job,
        .chips = allocation->chips,
        .chip_count = allocation->count,
        .model = kind->model,
        .activity = STARTING,
        .next = {end_activity, attempt, PRIORITY_JOBS, .order = job->entry->arrival},
        .timing = job_template->steps > 0
                      ? step_timing_of(step, job_template->steps, kind->model->flops)
                      : step_timing_of_duration(job->duration_s),
        .progress = job->saved_progress,
        .save_every_s = checkpoint_interval(fleet->scenario, &job_template->checkpoint, kind,
                                            allocation->count),
        .charged_s = fleet_now(fleet),
    };
    job->attempt = attempt;
    fleet->attempts++;
    tenancy_begin(attempt);

    bool communicates = job_template->steps > 0 && step_communicates(step);
    bool sound = !communicates || presence_open(attempt);
    job->record->undisturbed_s = attempt->timing.steps * attempt->timing.undisturbed_step_s;
    if (!sound || !check_saves(attempt))
        fleet_fail(fleet, job->record);
    if (job_template->startup_s > 0)
        take_up(attempt, STARTING, job_template->startup_s);
    else
        end_startup(attempt);
}

void attempt_close(struct attempt *attempt)
{
    ledger_charge(attempt);
    event_cancel(&attempt->next);
    tenancy_end(attempt);
    attempt->fleet->attempts--;
    attempt->job->attempt = NULL;
    step_timing_release(&attempt->timing);
    placement_release(&attempt->placement);
    free(attempt);
}

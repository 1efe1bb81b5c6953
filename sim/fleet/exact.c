/* For --exact: a job's every message is played on the fleet's own clock and links. */
#include "sim/fleet/fleet.h"

#include <math.h>
#include <stdlib.h>

/* About an hour of work. */
static const double max_messages = 1e9;

static void on_finish(void *context)
{
    struct attempt *attempt = context;
    attempt->saves_next = false;
    agenda_book(&attempt->fleet->agenda, &attempt->next, engine_now());
}

static void on_new_phase(void *context)
{
    struct attempt *attempt = context;
    attempt_tell_work(attempt, engine_now(),
                      pace_position_of(&attempt->pace, attempt->presence->player.cursor));
}

static bool check_size(const struct attempt *attempt)
{
    const struct fleet *fleet = attempt->fleet;
    const struct pace *pace = &attempt->pace;
    double steps = fmin(pace->steps - attempt->position,
                        (fleet->agenda.end_s - fleet_now(fleet)) / pace->current_step_s);
    double messages = pace_messages(pace);
    for (int i = 0; i < pace->count; i++)
        messages += pace->phases[i].phase->repeat;
    return steps * messages <= max_messages ||
           podsim_fail(fleet->err, PODSIM_INVALID,
                       "--exact would play %s messages, and the limit is %s; use fewer steps, or "
                       "leave it out",
                       show_count(steps * messages).text, show_count(max_messages).text);
}

static bool set_stage(struct attempt *attempt)
{
    struct fleet *fleet = attempt->fleet;
    struct presence *presence = attempt->presence;
    berth_number_links(&attempt->berth, &presence->site);
    if (!stage_open(&presence->stage, site_copy(&presence->site), fleet->err))
        return false;
    for (int i = 0; i < attempt->pace.count; i++) {
        const struct phase_pace *own = &attempt->pace.phases[i];
        for (int j = 0; j < own->phase->strand_count; j++)
            if (!stage_add(&presence->stage, own->phase->strands[j].collective,
                           own->quote->algorithms[j], fleet->err))
                return false;
    }
    return stage_build(&presence->stage, FAMILY_CHANNELS, &fleet->network, fleet->err);
}

static uint64_t hash_of_algorithms(const struct pace *pace)
{
    uint64_t hash = 0;
    for (const struct phase_pace *own = pace->phases; own < pace->phases + pace->count; own++)
        if (own->quote)
            hash = hash_bytes(hash, own->quote->algorithms, sizeof own->quote->algorithms);
    return hash;
}

bool exact_start(struct attempt *attempt)
{
    struct presence *presence = attempt->presence;
    struct player *player = &presence->player;
    const struct pace *pace = &attempt->pace;
    if (!check_size(attempt) || (!presence->stage.topology && !set_stage(attempt)))
        return false;
    /* Messages in flight go on, unless a fault has made `auto` choose afresh. */
    uint64_t algorithms = hash_of_algorithms(pace);
    if (algorithms != presence->algorithms)
        player_stop(player);
    presence->algorithms = algorithms;
    if (!player->cues)
        *player = (struct player){
            .stage = &presence->stage,
            .cues = allocate(pace->count, sizeof(struct cue)),
            .cue_count = pace->count,
            .steps = pace->steps,
            .context = attempt,
            .changed_phase = attempt->fleet->options->worked ? on_new_phase : NULL,
            .finished = on_finish,
        };
    for (int i = 0; i < pace->count; i++) {
        const struct phase *phase = pace->phases[i].phase;
        player->cues[i] = (struct cue){phase, phase->repeat,
                                       pace->phases[i].compute_s / attempt->speed, .scale = 1};
    }
    if (player->is_suspended) {
        player_resume(player);
    } else {
        player->cursor = pace_cursor_at(pace, attempt->position);
        player_start(player);
    }
    return true;
}

double exact_stop(struct attempt *attempt)
{
    return pace_position_of(&attempt->pace, player_suspend(&attempt->presence->player));
}

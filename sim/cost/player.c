#include "sim/cost/player.h"

#include <math.h>
#include <stdlib.h>

/* One strand being played. */
struct voice {
    struct player *player;
    const struct collective *collective;
    double scale;
    struct execution *execution; /* NULL when done */
    double total;                /* repeats to play */
    double left;                 /* the one under way included */
    double current;              /* how much of a repeat that one is */
};

static void begin_phase(struct player *player);

static struct cue *current_cue(const struct player *player)
{
    return &player->cues[player->cursor.phase];
}

static void record(struct player *player, double repeats)
{
    struct cue *cue = current_cue(player);
    cue->spent_s += engine_now() - player->begun_s;
    cue->repeats_played += repeats * cue->scale;
    free(player->voices);
    player->voices = NULL;
}

/* Returns whether a step has ended. */
static bool move_on(const struct player *player, struct cursor *cursor)
{
    cursor->repeats = floor(cursor->repeats) + 1;
    if (cursor->repeats < player->cues[cursor->phase].repeat)
        return false;
    cursor->repeats = 0;
    if (++cursor->phase < player->cue_count)
        return false;
    cursor->phase = 0;
    cursor->step++;
    return true;
}

static void end_part(struct player *player)
{
    if (--player->busy > 0)
        return;
    record(player, player->share);
    bool stepped = move_on(player, &player->cursor);
    if (player->cursor.step >= player->steps) {
        player->playing = false;
        player->finished(player->context);
        return;
    }
    if (player->changed_phase && player->cursor.repeats == 0)
        player->changed_phase(player->context);
    begin_phase(player);
    if (stepped && player->stepped)
        player->stepped(player->context);
}

static void end_compute(void *context)
{
    struct player *player = context;
    player->is_computing = false;
    end_part(player);
}

static double compute_length_s(const struct player *player)
{
    return player->share * current_cue(player)->scale * current_cue(player)->compute_s;
}

static void begin_compute(struct player *player)
{
    player->computing_since_s = engine_now();
    player->compute = engine_timer_set(
        engine_now() + player->compute_left * compute_length_s(player), end_compute, player);
}

static const struct program *program_of(const struct voice *voice)
{
    return &stage_act(voice->player->stage, voice->collective)->program;
}

static void end_repeat(void *context);

/* A part of a repeat comes first. */
static void begin_repeat(struct voice *voice)
{
    voice->current = voice->left - ceil(voice->left) + 1;
    voice->execution =
        execution_start(program_of(voice), voice->current * voice->scale,
                        (struct execution_hooks){.context = voice, .finished = end_repeat});
}

static void end_repeat(void *context)
{
    struct voice *voice = context;
    voice->execution = NULL;
    voice->left = ceil(voice->left) - 1;
    if (voice->left > 0)
        begin_repeat(voice);
    else
        end_part(voice->player);
}

static void begin_phase(struct player *player)
{
    const struct cue *cue = current_cue(player);
    const struct phase *phase = cue->phase;
    player->begun_s = engine_now();
    player->share = 1 - (player->cursor.repeats - floor(player->cursor.repeats));
    player->is_computing = cue->compute_s > 0 || phase->strand_count == 0;
    player->compute_left = 1;
    player->busy = phase->strand_count + player->is_computing;
    if (player->is_computing)
        begin_compute(player);
    player->voices = allocate(phase->strand_count, sizeof *player->voices);
    for (int i = 0; i < phase->strand_count; i++) {
        const struct strand *strand = &phase->strands[i];
        double played =
            cue->most_repeats > 0 ? fmin(strand->repeat, cue->most_repeats) : strand->repeat;
        player->voices[i] = (struct voice){
            .player = player,
            .collective = strand->collective,
            .scale = cue->scale * (strand->repeat / played),
            .total = player->share * played,
            .left = player->share * played,
        };
        begin_repeat(&player->voices[i]);
    }
}

void player_start(struct player *player)
{
    player->playing = true;
    begin_phase(player);
}

/* The phase is as far on as its slowest part. */
static void suspend_parts(struct player *player)
{
    player->is_suspended = true;
    player->done = 1;
    if (player->is_computing) {
        double length_s = compute_length_s(player);
        double since_s = engine_now() - player->computing_since_s;
        player->compute_left =
            length_s > 0 ? fmax(0, player->compute_left - since_s / length_s) : 0;
        player->done = 1 - player->compute_left;
        engine_timer_cancel(player->compute);
    }
    for (int i = 0; i < current_cue(player)->phase->strand_count; i++) {
        const struct voice *voice = &player->voices[i];
        double sent = voice->execution ? voice->current * execution_suspend(voice->execution) : 0;
        player->done = fmin(player->done, 1 - (voice->left - sent) / voice->total);
    }
}

struct cursor player_suspend(struct player *player)
{
    struct cursor cursor = player->cursor;
    if (!player->playing)
        return cursor;
    suspend_parts(player);
    double repeats = cursor.repeats + player->done * player->share;
    if (repeats < floor(cursor.repeats) + 1)
        cursor.repeats = repeats;
    else
        move_on(player, &cursor);
    return cursor;
}

void player_resume(struct player *player)
{
    player->is_suspended = false;
    if (player->is_computing)
        begin_compute(player);
    for (int i = 0; i < current_cue(player)->phase->strand_count; i++)
        if (player->voices[i].execution)
            execution_resume(player->voices[i].execution, program_of(&player->voices[i]));
}

void player_stop(struct player *player)
{
    if (!player->playing)
        return;
    if (!player->is_suspended)
        suspend_parts(player);
    for (int i = 0; i < current_cue(player)->phase->strand_count; i++)
        if (player->voices[i].execution)
            execution_destroy(player->voices[i].execution);
    record(player, player->done * player->share);
    player->playing = false;
    player->is_suspended = false;
}

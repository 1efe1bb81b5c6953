/* What this allocates lasts until the probe's process ends. */
#include "sim/cost/troupe.h"

#include "sim/cost/player.h"
#include "sim/cost/sketch.h"

#include <math.h>

struct member {
    struct troupe *troupe;
    struct direction *directions;
    struct stage stage;
    struct player player;
};

struct troupe {
    struct member *members;
    size_t count;
    double steps;
    size_t short_of_steps;
    struct network network;
};

static void end_probe(struct troupe *troupe)
{
    for (size_t i = 0; i < troupe->count; i++)
        player_stop(&troupe->members[i].player);
    engine_stop();
}

/* The crowd changes when a member finishes, so the rest does not matter. */
static void on_finish(void *context)
{
    end_probe(((struct member *)context)->troupe);
}

static void on_step(void *context)
{
    struct member *member = context;
    struct troupe *troupe = member->troupe;
    if (member->player.cursor.step == troupe->steps && --troupe->short_of_steps == 0)
        end_probe(troupe);
}

static void take_directions(struct member *member, struct parcel *request)
{
    size_t count;
    member->directions = parcel_take_array(request, &count, sizeof *member->directions);
    member->player = (struct player){
        .stage = &member->stage,
        .cues = allocate(count, sizeof(struct cue)),
        .cue_count = (int)count,
        .context = member,
        .stepped = on_step,
        .finished = on_finish,
    };
    for (size_t i = 0; i < count; i++) {
        const struct direction *direction = &member->directions[i];
        member->player.cues[i] =
            (struct cue){direction->phase, direction->repeat, direction->compute_s,
                         .scale = direction->scale, .most_repeats = MOST_REPEATS};
    }
}

static bool stage_in_full(struct member *member, int family, struct parcel *request,
                          struct podsim_error *err)
{
    bool folds;
    TAKE(request, folds);
    bool ready = stage_open(&member->stage, site_unpack(request), err);
    for (int i = 0; i < member->player.cue_count; i++) {
        const struct direction *direction = &member->directions[i];
        for (int j = 0; ready && j < direction->phase->strand_count; j++)
            ready = stage_add(&member->stage, direction->phase->strands[j].collective,
                              direction->algorithms[j], err);
    }
    return ready && stage_build(&member->stage, folds ? family : FAMILY_CHANNELS,
                                &member->troupe->network, err);
}

/* All the strands of a phase become one. */
static void stage_sketch(struct member *member, int family, struct parcel *request)
{
    struct int_list crossings;
    crossings.items = parcel_take_array(request, &crossings.count, sizeof(int));
    for (int i = 0; i < member->player.cue_count; i++) {
        if (member->directions[i].phase->strand_count == 0)
            continue;
        struct sketched_phase {
            struct phase phase;
            struct strand strand;
            struct collective collective;
        } *own = allocate(1, sizeof *own);
        own->phase = (struct phase){.strands = &own->strand, .strand_count = 1};
        own->strand = (struct strand){&own->collective, .repeat = 1};
        member->player.cues[i].phase = &own->phase;
        APPEND(member->stage.acts,
               (struct act){&own->collective, .program = sketch_program(
                                                  &crossings, member->directions[i].communication_s,
                                                  family, &member->troupe->network)});
    }
}

bool probe_troupe(struct parcel *request, struct parcel *answer, struct podsim_error *err)
{
    static struct troupe troupe;
    bool sketched;
    TAKE(request, troupe.count);
    TAKE(request, troupe.steps);
    TAKE(request, sketched);
    troupe.short_of_steps = troupe.count;
    troupe.members = allocate(troupe.count, sizeof *troupe.members);
    for (size_t i = 0; i < troupe.count; i++) {
        struct member *member = &troupe.members[i];
        member->troupe = &troupe;
        take_directions(member, request);
        int family = FIRST_PRIVATE_FAMILY + (int)i;
        if (sketched)
            stage_sketch(member, family, request);
        else if (!stage_in_full(member, family, request, err))
            return false;
    }
    for (size_t i = 0; i < troupe.count; i++) {
        struct entrance entrance;
        TAKE(request, entrance);
        struct player *player = &troupe.members[i].player;
        player->cursor = (struct cursor){0, (int)entrance.phase, entrance.repeats};
        player->steps = entrance.steps;
        player_start(player);
    }
    engine_run();

    for (size_t i = 0; i < troupe.count; i++) {
        const struct player *player = &troupe.members[i].player;
        for (const struct cue *cue = player->cues; cue < player->cues + player->cue_count; cue++) {
            double mean_s = cue->repeats_played > 0 ? cue->spent_s / cue->repeats_played : NAN;
            PUT(answer, mean_s);
        }
    }
    return true;
}

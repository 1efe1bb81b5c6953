/* Follows the messages of jobs that share links, where SimGrid would take too long. What this
 * allocates lasts until the process ends. */
#include "sim/network/internal/followed_load.h"
#include "sim/network/internal/joint_simulation.h"

#include <math.h>

/* Groups of rounds hide how one job's delays spread through another, so steps are given up first.
 * The work is counted as it is done: how often flows meet cannot be told beforehand. */
static const double steps_past_usual_work = 3;

/* Of rounds, in one repeat of each stream. Past it mean loads serve, since so large a ring loads
 * its links evenly. An all-to-all does not, so its sample is followed at any size. */
static const double most_messages = 4e6 * LINK_LOAD_DETAIL;
static const double work_to_end_a_hop = 8; /* of such a sample */

struct phase_chain {
    struct load_stream streams[MAX_STREAMS];
    struct load_fold fold;
    struct chained_stream chained[MAX_STREAMS];
    int ranks;
    int first_stream;
    double times; /* that it is played in the longest step of any member */
    double spent_s;
    double repeats;
};

struct member {
    const struct joint_part *part;
    struct phase_chain *phases;
    struct cursor cursor;
    double share; /* of the repeat that was left when it began */
    double begun_s;
    int busy; /* computing and streams */
};

struct joint_chain {
    struct joint_request asked;
    struct member *members;
    double steps; /* that every member has ended, the first of them in part */
    double sampled_hops;
    struct table fleet_indices;
    struct resources resources;
    struct chain *chain;
};

static double repeats_played(const struct joint_request *asked, double repeat)
{
    return fmin(ceil(repeat), asked->most_repeats);
}

static void begin_repeat(struct joint_chain *joint, struct member *member)
{
    const struct phase_spec *spec = &member->part->specs[member->cursor.phase];
    const struct phase_chain *phase = &member->phases[member->cursor.phase];
    member->share = 1 - (member->cursor.repeats - floor(member->cursor.repeats));
    member->begun_s = chain_now(joint->chain);
    member->busy = 1 + phase->fold.count;
    double scale = member->share * spec->scale;
    chain_wake(joint->chain, scale * spec->compute_s, (int)(member - joint->members));
    for (int i = 0; i < phase->fold.count; i++) {
        double played = repeats_played(&joint->asked, phase->streams[i].repeat);
        chain_start(joint->chain, phase->first_stream + i, (int)played,
                    scale * phase->streams[i].repeat / played);
    }
}

/* A job that has not ended a step would keep its mean loads, which miss that it may be held up
 * throughout. */
static bool has_followed_enough(const struct joint_chain *joint)
{
    double work = chain_work(joint->chain);
    return joint->steps >= joint->asked.steps ||
           (joint->steps >= FEWEST_JOINT_STEPS && work > WANTED_JOINT_WORK) ||
           (joint->steps >= steps_past_usual_work && work > USUAL_WORK) ||
           work > (joint->steps > 0 ? MOST_WORK_TOGETHER
                                    : fmax(MOST_WORK, work_to_end_a_hop * joint->sampled_hops));
}

static void count_steps(struct joint_chain *joint)
{
    joint->steps = INFINITY;
    for (size_t i = 0; i < joint->asked.count; i++)
        joint->steps = fmin(joint->steps, joint->members[i].cursor.step);
}

static void end_part(void *context, int index)
{
    struct joint_chain *joint = context;
    struct member *member = &joint->members[index];
    if (--member->busy > 0)
        return;
    const struct phase_spec *spec = &member->part->specs[member->cursor.phase];
    struct phase_chain *phase = &member->phases[member->cursor.phase];
    phase->spent_s += chain_now(joint->chain) - member->begun_s;
    phase->repeats += member->share * spec->scale;
    if (cursor_move_on(&member->cursor, spec->repeat, (int)member->part->phase_count))
        count_steps(joint);
    /* The group changes when a member finishes, so the rest does not matter. */
    if (has_followed_enough(joint) || member->cursor.step >= member->part->offset.steps)
        chain_stop(joint->chain);
    else
        begin_repeat(joint, member);
}

static double step_s(const struct joint_part *part)
{
    double total_s = 0;
    for (const struct phase_spec *it = part->specs; it < part->specs + part->phase_count; it++)
        total_s += it->repeat * it->scale * fmax(it->compute_s, it->communication_s);
    return total_s;
}

/* Adds the messages of its part in the longest step, with every round. */
static bool open_member(const struct joint_request *asked, struct member *member, double longest_s,
                        double *work, struct podsim_error *err)
{
    const struct joint_part *part = member->part;
    member->phases = allocate(part->phase_count, sizeof *member->phases);
    member->cursor = (struct cursor){0, (int)part->offset.phase, part->offset.repeats};
    for (size_t index = 0; index < part->phase_count; index++) {
        const struct phase *phase = &part->phases[index];
        struct phase_chain *own = &member->phases[index];
        for (int i = 0; i < phase->stream_count; i++) {
            const struct compiled_collective *item =
                compiled_find(&part->compiled, phase->streams[i].collective);
            own->streams[i] = (struct load_stream){compiled_instance(&part->compiled, item),
                                                   &item->survey, phase->streams[i].repeat, true};
        }
        if (phase->stream_count > 0 &&
            !load_fold_open(&own->fold, own->streams, phase->stream_count, err))
            return false;
        own->ranks = part->folds || phase->stream_count == 0
                         ? own->fold.ranks
                         : instance_ranks(&own->streams->instance);
        own->times = part->specs[index].repeat * fmin(longest_s / step_s(part), part->offset.steps);
        for (int i = 0; i < phase->stream_count; i++)
            *work += own->times * repeats_played(asked, own->streams[i].repeat) *
                     kept_messages(&own->streams[i], own->ranks, &own->chained[i].groups);
    }
    return true;
}

/* Adds the messages that are then left in one repeat of each stream. Those that all start at once
 * cost as much as one for every four hops. */
static bool group_rounds(struct joint_chain *joint, struct member *member, double excess,
                         double *messages, struct podsim_error *err)
{
    for (struct phase_chain *own = member->phases; own < member->phases + member->part->phase_count;
         own++) {
        for (int i = 0; i < own->fold.count; i++) {
            double work = 0;
            if (!chained_stream_open(&own->streams[i], own->ranks, excess, &own->chained[i], &work,
                                     err))
                return false;
            const struct survey *survey = own->streams[i].survey;
            double kept = kept_messages(&own->streams[i], own->ranks, &own->chained[i].groups);
            double hops = survey->mean_paths * survey->mean_hops;
            if (own->chained[i].thinned.messages.count > 0)
                joint->sampled_hops += kept * hops;
            else
                *messages += kept * (survey->stages == 1 ? fmax(1, hops / 4) : 1);
        }
    }
    return true;
}

/* Leaves no steps if the messages are too many. */
static bool settle_detail(struct joint_chain *joint, struct podsim_error *err)
{
    struct joint_request *asked = &joint->asked;
    double longest_s = 0;
    for (size_t i = 0; i < asked->count; i++) {
        joint->members[i].part = &asked->parts[i];
        longest_s = fmax(longest_s, step_s(&asked->parts[i]));
    }
    double work = 0;
    for (size_t i = 0; i < asked->count; i++)
        if (!open_member(asked, &joint->members[i], longest_s, &work, err))
            return false;
    double messages = 0;
    for (size_t i = 0; i < asked->count; i++)
        if (!group_rounds(joint, &joint->members[i], steps_past_usual_work * work / USUAL_WORK,
                          &messages, err))
            return false;
    asked->steps = messages > most_messages ? 0 : asked->steps;
    return true;
}

/* A member's phases never meet, so each may have a fold of its own. */
static bool add_streams(struct joint_chain *joint, struct podsim_error *err)
{
    int streams = 0;
    for (size_t index = 0; index < joint->asked.count; index++) {
        const struct joint_part *part = joint->members[index].part;
        joint->resources.fleet_view = part->folds ? NULL : &part->compiled.view;
        struct phase_chain *phases = joint->members[index].phases;
        for (struct phase_chain *own = phases; own < phases + part->phase_count; own++) {
            if (own->fold.count > 0)
                resources_turn_to(&joint->resources,
                                  part->folds ? load_fold_resources(&own->fold)
                                              : unfolded_resources(&own->streams->instance));
            own->first_stream = streams;
            for (int i = 0; i < own->fold.count; i++, streams++)
                if (!chain_add(joint->chain, &own->chained[i], (int)index, err))
                    return false;
        }
    }
    return true;
}

static bool follow_steps(struct joint_chain *joint, struct podsim_error *err)
{
    joint->resources.fleet_indices = &joint->fleet_indices;
    joint->chain = chain_create(&joint->resources, (struct chain_hooks){joint, end_part});
    if (!add_streams(joint, err))
        return false;
    for (size_t i = 0; i < joint->asked.count; i++)
        begin_repeat(joint, &joint->members[i]);
    return chain_run(joint->chain, INFINITY, err);
}

bool follow_jointly(struct byte_buffer *request, struct byte_buffer *answer,
                    struct podsim_error *err)
{
    static struct joint_chain joint;
    if (!joint_request_take(request, &joint.asked, err))
        return false;
    joint.members = allocate(joint.asked.count, sizeof *joint.members);
    if (!settle_detail(&joint, err) || (joint.asked.steps > 0 && !follow_steps(&joint, err)))
        return false;
    for (const struct member *member = joint.members; member < joint.members + joint.asked.count;
         member++) {
        for (size_t i = 0; i < member->part->phase_count; i++) {
            const struct phase_chain *phase = &member->phases[i];
            double mean_s = phase->repeats > 0 ? phase->spent_s / phase->repeats : NAN;
            PUT(answer, mean_s);
        }
    }
    return true;
}

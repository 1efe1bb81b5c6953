#include "sim/network/internal/joint_load.h"

#include "sim/network/internal/load_sharing.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>

struct member_state {
    const struct joint_member *member;
    int first_user; /* each of its phases is one */
    struct cursor cursor;
    double share; /* of the repeat that was left when it began */
    double begun_s;
    double compute_left_s;
};

struct joint_load {
    struct member_state *states;
    int count;
    int users;
    double *left_s; /* of communication, at its speed alone; these three are by user */
    double *spent_s;
    double *repeats;
    double now_s;
    double steps;
    int short_of_steps;
};

static int user_of(const struct member_state *state)
{
    return state->first_user + state->cursor.phase;
}

static void begin_repeat(struct joint_load *joint, struct member_state *state)
{
    const struct phase_spec *spec = &state->member->specs[state->cursor.phase];
    state->share = 1 - (state->cursor.repeats - floor(state->cursor.repeats));
    state->begun_s = joint->now_s;
    state->compute_left_s = state->share * spec->scale * spec->compute_s;
    joint->left_s[user_of(state)] = state->share * spec->scale * spec->communication_s;
}

/* The share of the present repeat that is not done. */
static double left_of(const struct joint_load *joint, const struct member_state *state)
{
    const struct phase_spec *spec = &state->member->specs[state->cursor.phase];
    double left_s = joint->left_s[user_of(state)];
    return fmax(state->compute_left_s > 0 ? state->compute_left_s / spec->compute_s : 0,
                left_s > 0 ? left_s / spec->communication_s : 0) /
           spec->scale;
}

/* Counts the part of the present repeat that is done. */
static void record(struct joint_load *joint, const struct member_state *state)
{
    const struct phase_spec *spec = &state->member->specs[state->cursor.phase];
    joint->spent_s[user_of(state)] += joint->now_s - state->begun_s;
    joint->repeats[user_of(state)] += spec->scale * (state->share - left_of(joint, state));
}

static void note_place(const struct joint_load *joint, const struct member_state *state,
                       struct start_offset *offset)
{
    offset->phase = state->cursor.phase;
    offset->repeats = floor(state->cursor.repeats) + CLAMP(1 - left_of(joint, state), 0, 0.999);
}

static void end_repeat(struct joint_load *joint, struct member_state *state)
{
    record(joint, state);
    const struct joint_member *member = state->member;
    if (cursor_move_on(&state->cursor, member->specs[state->cursor.phase].repeat, member->phases)) {
        joint->short_of_steps -= state->cursor.step == joint->steps;
        if (state->cursor.step >= member->offset.steps)
            joint->short_of_steps = 0; /* the group changes, so the rest does not matter */
    }
    begin_repeat(joint, state);
}

/* Until some communication ends, or the computing of a member that has none left. */
static void advance(struct joint_load *joint, struct load_sharing *sharing)
{
    struct member_state *end = joint->states + joint->count;
    double most_s = INFINITY;
    for (const struct member_state *state = joint->states; state < end; state++)
        if (joint->left_s[user_of(state)] == 0)
            most_s = MIN(most_s, state->compute_left_s);
    double elapsed_s = load_sharing_advance(sharing, joint->left_s, joint->users, most_s);
    joint->now_s += elapsed_s;
    for (struct member_state *state = joint->states; state < end; state++) {
        state->compute_left_s = MAX(0, state->compute_left_s - elapsed_s);
        if (state->compute_left_s == 0 && joint->left_s[user_of(state)] == 0)
            end_repeat(joint, state);
    }
}

static struct load_sharing *share_loads(const struct joint_load *joint)
{
    g_autofree struct load_user *users = allocate(joint->users, sizeof *users);
    for (int i = 0; i < joint->count; i++)
        for (int phase = 0; phase < joint->states[i].member->phases; phase++)
            users[joint->states[i].first_user + phase] =
                (struct load_user){joint->states[i].member->loads[phase], i};
    return load_sharing_create(users, joint->users);
}

void joint_load_times(struct joint_member *members, int count, double steps, double *mean_s)
{
    struct joint_load joint = {allocate(count, sizeof *joint.states), count, .steps = steps,
                               .short_of_steps = count};
    for (int i = 0; i < count; i++) {
        const struct start_offset *offset = &members[i].offset;
        joint.states[i] = (struct member_state){&members[i], joint.users,
                                                .cursor = {0, (int)offset->phase, offset->repeats}};
        joint.users += members[i].phases;
    }
    joint.left_s = allocate(joint.users, sizeof *joint.left_s);
    joint.spent_s = allocate(joint.users, sizeof *joint.spent_s);
    joint.repeats = allocate(joint.users, sizeof *joint.repeats);
    struct load_sharing *sharing = share_loads(&joint);
    for (int i = 0; i < count; i++)
        begin_repeat(&joint, &joint.states[i]);
    while (sharing && joint.short_of_steps > 0)
        advance(&joint, sharing);
    for (int i = 0; sharing && i < count; i++)
        record(&joint, &joint.states[i]);
    for (int i = 0; sharing && i < count; i++)
        note_place(&joint, &joint.states[i], &members[i].offset);
    for (int user = 0; user < joint.users; user++)
        mean_s[user] = joint.repeats[user] > 1e-9 ? joint.spent_s[user] / joint.repeats[user] : NAN;
    load_sharing_destroy(sharing);
    free(joint.states);
    free(joint.left_s);
    free(joint.spent_s);
    free(joint.repeats);
}

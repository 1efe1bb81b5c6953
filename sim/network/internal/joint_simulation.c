/* What this allocates lasts until the process ends. */
#include "sim/network/internal/joint_simulation.h"

#include "sim/network/internal/step_executor.h"

#include <math.h>

struct member {
    struct joint_simulation *joint;
    struct step_executor executor;
};

struct joint_simulation {
    struct member *members;
    size_t count;
    double steps;
    size_t short_of_steps;
    struct link_table network;
};

static void end_simulation(struct joint_simulation *joint)
{
    for (size_t i = 0; i < joint->count; i++)
        step_executor_stop(&joint->members[i].executor);
    engine_stop();
}

/* The group changes when a member finishes, so the rest does not matter. */
static void on_finish(void *context)
{
    end_simulation(((struct member *)context)->joint);
}

static void on_step(void *context)
{
    struct member *member = context;
    struct joint_simulation *joint = member->joint;
    if (member->executor.cursor.step == joint->steps && --joint->short_of_steps == 0)
        end_simulation(joint);
}

static bool take_part(struct byte_buffer *request, struct joint_part *part,
                      struct podsim_error *err)
{
    part->specs = byte_buffer_take_array(request, &part->phase_count, sizeof *part->specs);
    part->phases = allocate(part->phase_count, sizeof *part->phases);
    for (size_t i = 0; i < part->phase_count; i++)
        part->phases[i] = streams_unpack(request);
    TAKE(request, part->folds);
    bool ready = compiled_open(&part->compiled, network_view_unpack(request), err);
    for (size_t i = 0; ready && i < part->phase_count; i++)
        ready = compiled_add_phase(&part->compiled, &part->phases[i], part->specs[i].choices, err);
    return ready;
}

bool joint_request_take(struct byte_buffer *request, struct joint_request *out,
                        struct podsim_error *err)
{
    TAKE(request, out->count);
    TAKE(request, out->steps);
    TAKE(request, out->most_repeats);
    out->parts = allocate(out->count, sizeof *out->parts);
    for (size_t i = 0; i < out->count; i++)
        if (!take_part(request, &out->parts[i], err))
            return false;
    for (size_t i = 0; i < out->count; i++)
        TAKE(request, out->parts[i].offset);
    return true;
}

static void start_member(struct member *member, const struct joint_part *part, double most_repeats)
{
    member->executor = (struct step_executor){
        .compiled = &part->compiled,
        .phases = allocate(part->phase_count, sizeof(struct phase_state)),
        .phase_count = (int)part->phase_count,
        .steps = part->offset.steps,
        .cursor = {0, (int)part->offset.phase, part->offset.repeats},
        .context = member,
        .stepped = on_step,
        .finished = on_finish,
    };
    for (size_t i = 0; i < part->phase_count; i++) {
        const struct phase_spec *spec = &part->specs[i];
        member->executor.phases[i] =
            (struct phase_state){&part->phases[i], spec->repeat, spec->compute_s,
                                 .scale = spec->scale, .most_repeats = most_repeats};
    }
    step_executor_start(&member->executor);
}

bool simulate_jointly(struct byte_buffer *request, struct byte_buffer *answer,
                      struct podsim_error *err)
{
    static struct joint_request asked;
    static struct joint_simulation joint;
    if (!joint_request_take(request, &asked, err))
        return false;
    joint = (struct joint_simulation){allocate(asked.count, sizeof *joint.members), asked.count,
                                      asked.steps, .short_of_steps = asked.count};
    for (size_t i = 0; i < joint.count; i++) {
        int family = asked.parts[i].folds ? FIRST_PRIVATE_FAMILY + (int)i : FAMILY_CHANNELS;
        if (!compiled_build(&asked.parts[i].compiled, family, &joint.network, err))
            return false;
    }
    for (size_t i = 0; i < joint.count; i++) {
        joint.members[i].joint = &joint;
        start_member(&joint.members[i], &asked.parts[i], asked.most_repeats);
    }
    engine_run();

    for (size_t i = 0; i < joint.count; i++) {
        const struct step_executor *executor = &joint.members[i].executor;
        for (const struct phase_state *state = executor->phases;
             state < executor->phases + executor->phase_count; state++) {
            double mean_s =
                state->repeats_played > 0 ? state->spent_s / state->repeats_played : NAN;
            PUT(answer, mean_s);
        }
    }
    return true;
}

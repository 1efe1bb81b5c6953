/* What this allocates lasts until the process ends. */
#include "sim/network/internal/joint_simulation.h"

#include "sim/network/internal/fluid_model.h"
#include "sim/network/internal/step_executor.h"

#include <math.h>

struct member {
    struct joint_simulation *joint;
    struct phase_spec *specs;
    struct phase *phases;
    struct compiled_collectives compiled;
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

static void take_phase_specs(struct member *member, struct byte_buffer *request)
{
    size_t count;
    member->specs = byte_buffer_take_array(request, &count, sizeof *member->specs);
    member->phases = allocate(count, sizeof *member->phases);
    member->executor = (struct step_executor){
        .compiled = &member->compiled,
        .phases = allocate(count, sizeof(struct phase_state)),
        .phase_count = (int)count,
        .context = member,
        .stepped = on_step,
        .finished = on_finish,
    };
    for (size_t i = 0; i < count; i++) {
        const struct phase_spec *spec = &member->specs[i];
        member->phases[i] = streams_unpack(request);
        member->executor.phases[i] =
            (struct phase_state){&member->phases[i], spec->repeat, spec->compute_s,
                                 .scale = spec->scale, .most_repeats = MOST_REPEATS};
    }
}

static bool compile_in_full(struct member *member, int family, struct byte_buffer *request,
                            struct podsim_error *err)
{
    bool folds;
    TAKE(request, folds);
    bool ready = compiled_open(&member->compiled, network_view_unpack(request), err);
    for (int i = 0; ready && i < member->executor.phase_count; i++)
        ready = compiled_add_phase(&member->compiled, &member->phases[i],
                                   member->specs[i].algorithms, err);
    return ready && compiled_build(&member->compiled, folds ? family : FAMILY_CHANNELS,
                                   &member->joint->network, err);
}

/* All the streams of a phase become one, whose collective serves only to find its program. */
static void compile_fluid(struct member *member, int family, struct byte_buffer *request)
{
    struct int_list crossings;
    TAKE_LIST(request, crossings);
    for (int i = 0; i < member->executor.phase_count; i++) {
        if (member->phases[i].stream_count == 0)
            continue;
        struct collective *stand_in =
            duplicate(&(struct collective){.root = i}, 1, sizeof *stand_in);
        const struct comm_stream stream = {stand_in, .repeat = 1};
        member->phases[i] =
            (struct phase){.streams = duplicate(&stream, 1, sizeof stream), .stream_count = 1};
        APPEND(member->compiled.list,
               (struct compiled_collective){
                   stand_in, .program = fluid_program(&crossings, member->specs[i].communication_s,
                                                      family, &member->joint->network)});
    }
}

bool simulate_jointly(struct byte_buffer *request, struct byte_buffer *answer,
                      struct podsim_error *err)
{
    static struct joint_simulation joint;
    bool is_fluid;
    TAKE(request, joint.count);
    TAKE(request, joint.steps);
    TAKE(request, is_fluid);
    joint.short_of_steps = joint.count;
    joint.members = allocate(joint.count, sizeof *joint.members);
    for (size_t i = 0; i < joint.count; i++) {
        struct member *member = &joint.members[i];
        member->joint = &joint;
        take_phase_specs(member, request);
        int family = FIRST_PRIVATE_FAMILY + (int)i;
        if (is_fluid)
            compile_fluid(member, family, request);
        else if (!compile_in_full(member, family, request, err))
            return false;
    }
    for (size_t i = 0; i < joint.count; i++) {
        struct start_offset offset;
        TAKE(request, offset);
        struct step_executor *executor = &joint.members[i].executor;
        executor->cursor = (struct cursor){0, (int)offset.phase, offset.repeats};
        executor->steps = offset.steps;
        step_executor_start(executor);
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

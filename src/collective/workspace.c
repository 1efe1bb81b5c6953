#include "collective/workspace.h"

#include <stdlib.h>
#include <string.h>

/* Points one array at the caller's data, or at zeroes when the plan needs more room than that. */
static bool provide(struct podsim_workspace *workspace, enum podsim_buffer buffer,
                    const struct podsim_plan *plan, const void *data, uint64_t length)
{
    struct podsim_array *array = &workspace->arrays[buffer];
    *array = (struct podsim_array){(void *)data, length, workspace->call->type};
    if (plan->length[buffer] <= length)
        return true;
    array->length = plan->length[buffer];
    array->data = workspace->owned[buffer] = calloc(array->length, podsim_type_size(array->type));
    return array->data != NULL;
}

bool podsim_workspace_open(struct podsim_workspace *workspace, const struct podsim_call *call,
                           const struct podsim_group *group, int rank,
                           const struct podsim_plan *plan, const void *input, void *output,
                           struct podsim_error *err)
{
    struct podsim_group team = podsim_team(group, call);
    struct podsim_lengths lengths = podsim_call_lengths(call, group, rank);
    *workspace = (struct podsim_workspace){
        .call = call,
        .team_ranks = podsim_group_ranks(&team),
        .lengths = lengths,
        .output = output,
    };
    if ((lengths.input > 0 && !input) || (lengths.output > 0 && !output))
        return podsim_fail(err, PODSIM_INVALID_BUFFER, "the input or the output is NULL");
    if (!provide(workspace, PODSIM_INPUT, plan, input, lengths.input) ||
        !provide(workspace, PODSIM_OUTPUT, plan, output, lengths.output) ||
        !provide(workspace, PODSIM_SCRATCH, plan, NULL, 0))
        return podsim_out_of_memory(err);
    if (workspace->owned[PODSIM_INPUT] && lengths.input > 0)
        memcpy(workspace->owned[PODSIM_INPUT], input, lengths.input * podsim_type_size(call->type));
    return true;
}

uint64_t podsim_message_bytes(const struct podsim_step *step, enum podsim_type type)
{
    const struct podsim_range *range = step->action == PODSIM_SEND ? &step->from : &step->to;
    return podsim_range_elements(range) * podsim_type_size(type);
}

/* The adjacent elements from a range's `index`th to the end of its run. */
static struct podsim_array run_at(const struct podsim_workspace *workspace,
                                  const struct podsim_range *range, uint64_t index)
{
    uint64_t within = index % range->length;
    uint64_t run = index / range->length;
    uint64_t offset = range->offset + within;
    for (int level = 0; run > 0 && level < PODSIM_RANGE_DEPTH; level++) {
        uint64_t count = range->repeat[level].count ? range->repeat[level].count : 1;
        offset += run % count * range->repeat[level].stride;
        run /= count;
    }
    const struct podsim_array *buffer = &workspace->arrays[range->buffer];
    return (struct podsim_array){
        .data = (char *)buffer->data + offset * podsim_type_size(buffer->type),
        .length = range->length - within,
        .type = buffer->type,
    };
}

void podsim_workspace_pack(const struct podsim_workspace *workspace, const struct podsim_step *step,
                           void *message)
{
    const struct podsim_range *from = &step->from;
    size_t size = podsim_type_size(workspace->call->type);
    uint64_t total = podsim_range_elements(from);
    for (uint64_t done = 0; done < total; done += from->length)
        memcpy((char *)message + done * size, run_at(workspace, from, done).data,
               from->length * size);
}

static void copy(const struct podsim_workspace *workspace, const struct podsim_step *step)
{
    size_t size = podsim_type_size(workspace->call->type);
    uint64_t total = podsim_range_elements(&step->to);
    for (uint64_t done = 0; done < total;) {
        struct podsim_array from = run_at(workspace, &step->from, done);
        struct podsim_array to = run_at(workspace, &step->to, done);
        uint64_t shared = from.length < to.length ? from.length : to.length;
        if (to.data != from.data)
            memmove(to.data, from.data, shared * size);
        done += shared;
    }
}

/* Stores a message in the step's `to`, or folds it in. */
static bool receive(const struct podsim_workspace *workspace, const struct podsim_step *step,
                    const char *message, struct podsim_error *err)
{
    size_t size = podsim_type_size(workspace->call->type);
    uint64_t total = podsim_range_elements(&step->to);
    for (uint64_t done = 0; done < total; done += step->to.length) {
        struct podsim_array run = run_at(workspace, &step->to, done);
        const char *bytes = message + done * size;
        if (step->action == PODSIM_RECEIVE)
            memcpy(run.data, bytes, run.length * size);
        else if (!podsim_reduce_bytes_into(&run, 0, run.length, bytes, run.length * size,
                                           workspace->call->reduction, NULL, err))
            return false;
    }
    return true;
}

static bool combine(const struct podsim_workspace *workspace, const struct podsim_step *step,
                    struct podsim_error *err)
{
    if (step->from.length == 0 || step->to.length == 0)
        return true;
    struct podsim_array from = run_at(workspace, &step->from, 0);
    struct podsim_array to = run_at(workspace, &step->to, 0);
    return podsim_reduce_concatenated(from.data, from.length * podsim_type_size(from.type),
                                      from.length / to.length, &to, workspace->call->reduction,
                                      NULL, err);
}

bool podsim_workspace_apply(const struct podsim_workspace *workspace,
                            const struct podsim_step *step, const void *message,
                            struct podsim_error *err)
{
    switch (step->action) {
    case PODSIM_RECEIVE:
        return receive(workspace, step, message, err);
    case PODSIM_FOLD:
        copy(workspace, step);
        return receive(workspace, step, message, err);
    case PODSIM_COPY:
        copy(workspace, step);
        return true;
    case PODSIM_COMBINE:
        return combine(workspace, step, err);
    default:
        return true;
    }
}

void podsim_workspace_finish(const struct podsim_workspace *workspace)
{
    const struct podsim_call *call = workspace->call;
    struct podsim_array result = {workspace->output, workspace->lengths.output, call->type};
    if (workspace->owned[PODSIM_OUTPUT] && result.length > 0)
        memcpy(result.data, workspace->owned[PODSIM_OUTPUT],
               result.length * podsim_type_size(result.type));
    if (podsim_operation_reduces(call->operation))
        podsim_reduce_finish(&result, call->reduction, workspace->team_ranks);
}

void podsim_workspace_release(struct podsim_workspace *workspace)
{
    for (int buffer = 0; buffer < PODSIM_BUFFERS; buffer++)
        free(workspace->owned[buffer]);
    *workspace = (struct podsim_workspace){0};
}

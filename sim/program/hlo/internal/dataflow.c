#include "sim/program/hlo/internal/dataflow.h"

#include <stdlib.h>

struct expander {
    struct dataflow flow;
    int last_send;
};

/* One expansion of a computation. */
struct frame {
    const struct hlo_computation *computation;
    int *values;                        /* of its instructions */
    const struct hlo_instruction *call; /* or NULL */
    const struct frame *outer;
};

static int expand_computation(struct expander *expander, int index,
                              const struct hlo_instruction *call, const struct frame *outer);

static int operand_value(const struct dataflow *flow, const struct frame *frame,
                         const struct hlo_instruction *it, int index)
{
    return frame->values[operand_of(flow->module, it, index) - frame->computation->first];
}

static int add_value(struct dataflow *flow, const struct hlo_instruction *it,
                     enum hlo_opcode opcode, const struct hlo_shape *shape)
{
    struct element_type type = shape->type;
    if (shape->is_tuple && shape->elements > 0) /* so that its bytes come out right */
        type.bits = (int)(8 * shape->bytes / shape->elements + 0.5);
    APPEND(flow->values, (struct value){it, opcode, type, shape->elements, (int)flow->inputs.count,
                                        0, .slot = NONE});
    return (int)flow->values.count - 1;
}

/* To the last value. */
static void add_input(struct dataflow *flow, int input)
{
    APPEND(flow->inputs, input);
    flow->values.items[flow->values.count - 1].input_count++;
}

/* Of the values from `first` to the last. */
static int add_tuple(struct dataflow *flow, const struct hlo_instruction *it, int first)
{
    int tuple = add_value(flow, it, HLO_TUPLE, it->shape);
    for (int part = first; part < tuple; part++)
        add_input(flow, part);
    return tuple;
}

static int expand_parameter(struct dataflow *flow, const struct frame *frame,
                            const struct hlo_instruction *it)
{
    if (frame->call && it->index < frame->call->operand_count)
        return operand_value(flow, frame->outer, frame->call, it->index);
    if (frame->call || !it->shape->is_tuple)
        return add_value(flow, it, HLO_PARAMETER, it->shape);
    int first = (int)flow->values.count;
    for (int slot = 0; slot < it->shape->count; slot++) {
        int part = add_value(flow, it, HLO_PARAMETER, it->shape->parts[slot]);
        flow->values.items[part].slot = slot;
    }
    return add_tuple(flow, it, first);
}

static int expand_element(struct dataflow *flow, const struct hlo_instruction *it, int whole)
{
    const struct value *tuple = &flow->values.items[whole];
    if (tuple->opcode == HLO_TUPLE && it->index < tuple->input_count)
        return input_index(flow, tuple, it->index);
    int part = add_value(flow, it, HLO_TUPLE_ELEMENT, it->shape);
    add_input(flow, whole);
    return part;
}

static int expand_collective(struct dataflow *flow, const struct frame *frame,
                             const struct hlo_instruction *it)
{
    int first = (int)flow->values.count;
    int count = it->opcode == HLO_SEND ? 1 : it->operand_count;
    for (int i = 0; i < count; i++) {
        int index = add_value(flow, it, HLO_COLLECTIVE, operand_shape(flow->module, it, i));
        struct value *value = &flow->values.items[index];
        value->operation = it->collective.operation;
        value->part = i;
        value->elements *= collective_growth(flow->module, &it->collective);
        if (value->operation == PODSIM_REDUCE_SCATTER)
            value->elements /= flow->module->groups.items[it->collective.groups]->size;
        add_input(flow, operand_value(flow, frame, it, i));
    }
    return count > 1 || it->shape->is_tuple ? add_tuple(flow, it, first) : first;
}

/* What a send on the same device brings. */
static int expand_receive(struct expander *expander, const struct hlo_instruction *it)
{
    if (expander->last_send != NONE)
        return expander->last_send;
    return add_value(&expander->flow, it, HLO_NOTHING, it->shape);
}

/* XLA chooses layouts that make these free, or folds them into their users. */
static bool is_view(const struct hlo_module *module, const struct hlo_instruction *it)
{
    return it->opcode == HLO_IDENTITY || it->opcode == HLO_COPY || it->opcode == HLO_RESHAPE ||
           (it->opcode == HLO_BROADCAST &&
            it->shape->elements == operand_shape(module, it, 0)->elements);
}

static int expand_instruction(struct expander *expander, const struct frame *frame,
                              const struct hlo_instruction *it)
{
    struct dataflow *flow = &expander->flow;
    if (it->opcode == HLO_RECEIVE)
        return expand_receive(expander, it);
    if (!does_work(it) || is_view(flow->module, it))
        return operand_value(flow, frame, it, 0);
    switch (it->opcode) {
    case HLO_PARAMETER:
        return expand_parameter(flow, frame, it);
    case HLO_TUPLE_ELEMENT:
        return expand_element(flow, it, operand_value(flow, frame, it, 0));
    case HLO_COLLECTIVE:
        return expand_collective(flow, frame, it);
    case HLO_SEND:
        return expander->last_send = expand_collective(flow, frame, it);
    case HLO_FUSION:
    case HLO_CALL:
        return expand_computation(expander, callee_of(flow->module, it, 0), it, frame);
    default:
        add_value(flow, it, it->opcode, it->shape);
        for (int i = 0; i < it->operand_count; i++)
            add_input(flow, operand_value(flow, frame, it, i));
        return (int)flow->values.count - 1;
    }
}

/* Returns the value of its root. */
static int expand_computation(struct expander *expander, int index,
                              const struct hlo_instruction *call, const struct frame *outer)
{
    const struct hlo_module *module = expander->flow.module;
    const struct hlo_computation *computation = &module->computations.items[index];
    int count = computation->end - computation->first;
    struct frame frame = {computation, allocate((size_t)count, sizeof(int)), call, outer};
    for (int i = 0; i < count; i++)
        frame.values[i] = expand_instruction(expander, &frame,
                                             &module->instructions.items[computation->first + i]);
    int root = frame.values[computation->root - computation->first];
    free(frame.values);
    return root;
}

struct dataflow dataflow_of(const struct hlo_module *module, int computation)
{
    struct expander expander = {{.module = module}, NONE};
    struct dataflow *flow = &expander.flow;
    const struct hlo_computation *own = &module->computations.items[computation];
    flow->values.items = reserve(NULL, &flow->values.capacity, (size_t)(own->end - own->first),
                                 sizeof(struct value));
    int root = expand_computation(&expander, computation, NULL, NULL);
    flow->root = root;
    dataflow_count_users(flow);
    return *flow;
}

void dataflow_release(struct dataflow *flow)
{
    free(flow->values.items);
    free(flow->inputs.items);
}

static void see_through(const struct dataflow *flow, int *index)
{
    const struct value *value = &flow->values.items[*index];
    if (value->opcode == HLO_IDENTITY)
        *index = input_index(flow, value, 0);
}

void dataflow_count_users(struct dataflow *flow)
{
    struct value *values = flow->values.items;
    for (size_t i = 0; i < flow->values.count; i++) {
        values[i].users = 0;
        for (int input = 0; input < values[i].input_count; input++)
            see_through(flow, &flow->inputs.items[values[i].first_input + input]);
    }
    see_through(flow, &flow->root);
    values[flow->root].users = 1;
    for (size_t i = flow->values.count; i-- > 0;) {
        enum hlo_opcode opcode = values[i].opcode;
        values[i].is_live = values[i].users > 0 || is_product(opcode) || is_control(opcode) ||
                            opcode == HLO_COLLECTIVE || opcode == HLO_KERNEL;
        for (int input = 0; values[i].is_live && input < values[i].input_count; input++)
            input_of(flow, &values[i], input)->users++;
    }
}

bool *dataflow_invariants(const struct dataflow *flow)
{
    bool *is_invariant = allocate(flow->values.count, sizeof *is_invariant);
    const struct value *root = &flow->values.items[flow->root];
    for (int slot = 0; root->opcode == HLO_TUPLE && slot < root->input_count; slot++)
        is_invariant[input_index(flow, root, slot)] |= input_of(flow, root, slot)->slot == slot;
    return is_invariant;
}

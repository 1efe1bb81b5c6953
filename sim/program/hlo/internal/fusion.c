#include "sim/program/hlo/internal/fusion.h"

#include "sim/program/hlo/internal/products.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_FUSED_READS = 12 };

/* So many elements of a stored value. */
struct read {
    int value;
    double elements;
};

struct state {
    bool must_be_stored;
    bool is_stored;
    bool is_written;  /* its task has been charged for that */
    bool takes_users; /* its task goes through it an element at a time, and can do more to each */
    bool is_invariant;
    bool is_counted; /* among some task's `fused_bytes` */
    int task;        /* that gives it, or NONE */
    int last_reader; /* the task that was last charged for reading it */
    int place;       /* in the reads now being gathered, if it is among them */
    /* Of a value that is not stored: what working it out reads. */
    int first_read;
    int read_count;
};

struct fuser {
    const struct dataflow *flow;
    struct state *states;
    LIST(struct read) kept_reads;
    LIST(struct read) reads; /* of the value at hand */
    struct tasks tasks;
    int last_control;
};

static bool fuses_input(const struct value *value, int input)
{
    if (value->opcode == HLO_UPDATE_SLICE || value->opcode == HLO_SCATTER)
        return input > 0;
    return is_fusible(value->opcode) || is_product(value->opcode) || value->opcode == HLO_REDUCE;
}

static void add_read(struct fuser *fuser, struct read read)
{
    int *place = &fuser->states[read.value].place;
    if ((size_t)*place < fuser->reads.count && fuser->reads.items[*place].value == read.value) {
        fuser->reads.items[*place].elements =
            fmax(fuser->reads.items[*place].elements, read.elements);
        return;
    }
    *place = (int)fuser->reads.count;
    APPEND(fuser->reads, read);
}

/* The most that it needs of any one array behind that input. */
static double elements_needed(const struct dataflow *flow, const struct value *value, int input)
{
    if (input == 0 && is_slice(value->opcode))
        return value->elements;
    if (input == 0 && value->opcode == HLO_SCATTER)
        return input_of(flow, value, value->input_count - 1)->elements;
    return input == 0 && value->opcode == HLO_UPDATE_SLICE ? 0 : INFINITY;
}

/* Returns their bytes. */
static double gather_reads(struct fuser *fuser, const struct value *value)
{
    const struct dataflow *flow = fuser->flow;
    fuser->reads.count = 0;
    for (int input = 0; input < value->input_count; input++) {
        int index = input_index(flow, value, input);
        const struct state *state = &fuser->states[index];
        double most = elements_needed(flow, value, input);
        if (state->is_stored)
            add_read(fuser, (struct read){index, fmin(most, flow->values.items[index].elements)});
        for (int i = 0; i < state->read_count; i++) {
            struct read read = fuser->kept_reads.items[state->first_read + i];
            add_read(fuser, (struct read){read.value, fmin(most, read.elements)});
        }
    }
    double bytes = 0;
    for (size_t i = 0; i < fuser->reads.count; i++)
        bytes += bytes_of(&flow->values.items[fuser->reads.items[i].value],
                          fuser->reads.items[i].elements);
    return bytes;
}

static void charge_write(struct fuser *fuser, int index)
{
    const struct dataflow *flow = fuser->flow;
    const struct value *value = &flow->values.items[index];
    struct state *state = &fuser->states[index];
    if (state->is_written || state->task == NONE)
        return;
    state->is_written = true;
    double elements = value->elements;
    if (value->opcode == HLO_UPDATE_SLICE || value->opcode == HLO_SCATTER)
        elements =
            fmin(elements, input_of(flow, value, value->opcode == HLO_SCATTER ? 2 : 1)->elements);
    fuser->tasks.list.items[state->task].bytes += bytes_of(value, elements);
}

/* A counter's next value is known a turn ahead. */
static bool is_changing_state(const struct value *value, const struct state *state)
{
    bool is_counter = value->elements == 1 && !value->type.is_float;
    return value->opcode == HLO_PARAMETER && !state->is_invariant && !is_counter;
}

static void charge_reads(struct fuser *fuser, int index)
{
    struct task *task = &fuser->tasks.list.items[index];
    for (size_t i = 0; i < fuser->reads.count; i++) {
        struct read read = fuser->reads.items[i];
        const struct value *value = &fuser->flow->values.items[read.value];
        struct state *state = &fuser->states[read.value];
        if (state->task == index || state->last_reader == index)
            continue;
        state->last_reader = index;
        charge_write(fuser, read.value);
        tasks_order(&fuser->tasks, index, state->task);
        task->bytes += task->kind == TASK_COMPUTE ? bytes_of(value, read.elements) : 0;
        task->reads_state |= is_changing_state(value, state);
    }
}

/* The task that can do this value's work as it goes, or NONE. */
static int task_to_join(const struct fuser *fuser, const struct value *value)
{
    const struct dataflow *flow = fuser->flow;
    double elements = value->elements;
    if (value->opcode == HLO_REDUCE || value->opcode == HLO_UPDATE_SLICE)
        elements = input_of(flow, value, value->opcode == HLO_UPDATE_SLICE)->elements;
    else if (!is_fusible(value->opcode))
        return NONE;
    int latest = NONE;
    for (size_t i = 0; i < fuser->reads.count; i++)
        latest = MAX(latest, fuser->states[fuser->reads.items[i].value].task);
    for (size_t i = 0; i < fuser->reads.count; i++) {
        struct read read = fuser->reads.items[i];
        const struct state *state = &fuser->states[read.value];
        if (state->task == latest && !(state->takes_users && read.elements == elements &&
                                       flow->values.items[read.value].elements == elements))
            return NONE;
    }
    return latest > fuser->last_control ? latest : NONE;
}

static struct task collective_task(const struct dataflow *flow, const struct value *value)
{
    const struct hlo_instruction *it = value->instruction;
    double shares = value->operation == PODSIM_REDUCE_SCATTER
                        ? flow->module->groups.items[it->collective.groups]->size
                        : 1;
    return (struct task){TASK_COLLECTIVE, it, bytes_of(value, value->elements * shares),
                         .operation = value->operation, .type = value->type};
}

/* The bytes of an operand that the product works out as it goes; only its first user counts it. */
static double take_fused_operand(struct fuser *fuser, const struct value *product, int input)
{
    const struct value *operand = input_of(fuser->flow, product, input);
    struct state *state = &fuser->states[input_index(fuser->flow, product, input)];
    if (state->is_stored || state->is_counted || is_slice(operand->opcode))
        return 0;
    state->is_counted = true;
    return bytes_of(operand, operand->elements);
}

static struct task task_for(struct fuser *fuser, const struct value *value)
{
    const struct dataflow *flow = fuser->flow;
    const struct hlo_instruction *it = value->instruction;
    if (value->opcode == HLO_COLLECTIVE)
        return collective_task(flow, value);
    if (value->opcode == HLO_OFFLOAD)
        return (struct task){TASK_OFFLOAD, it, .bytes = bytes_of(value, value->elements)};
    struct task task = {is_control(value->opcode) ? TASK_CONTROL : TASK_COMPUTE, .instruction = it};
    if (is_product(value->opcode)) {
        struct hlo_product product = it->product;
        product.shape.dtype =
            product_dtype(input_of(flow, value, 0)->type, input_of(flow, value, 1)->type);
        task.first_product = (int)fuser->tasks.products.count;
        task.product_count = 1;
        APPEND(fuser->tasks.products, product);
        task.fused_bytes =
            take_fused_operand(fuser, value, 0) + take_fused_operand(fuser, value, 1);
    } else if (value->opcode == HLO_KERNEL) {
        task.flop[it->kernel.kind] = it->kernel.flop;
        task.time_s = it->kernel.time_s;
    }
    return task;
}

/* The operands of one collective stay together. */
static int continued_collective(struct fuser *fuser, int index)
{
    const struct value *value = &fuser->flow->values.items[index];
    if (value->part == 0 || value[-1].opcode != HLO_COLLECTIVE ||
        value[-1].instruction != value->instruction || value[-1].operation != value->operation)
        return NONE;
    int task = fuser->states[index - 1].task;
    fuser->tasks.list.items[task].bytes += collective_task(fuser->flow, value).bytes;
    return task;
}

static int start_task(struct fuser *fuser, const struct value *value)
{
    struct task task = task_for(fuser, value);
    int index = tasks_add(&fuser->tasks, task);
    tasks_order(&fuser->tasks, index, fuser->last_control);
    if (task.kind == TASK_CONTROL) {
        for (int earlier = fuser->last_control + 1; earlier < index; earlier++)
            tasks_order(&fuser->tasks, index, earlier);
        fuser->last_control = index;
    }
    return index;
}

static void store(struct fuser *fuser, int index)
{
    const struct value *value = &fuser->flow->values.items[index];
    struct state *state = &fuser->states[index];
    int task = value->opcode == HLO_COLLECTIVE ? continued_collective(fuser, index)
                                               : task_to_join(fuser, value);
    state->task = task != NONE ? task : start_task(fuser, value);
    if (task != NONE && value->opcode != HLO_COLLECTIVE)
        fuser->tasks.list.items[task].fused_bytes += bytes_of(value, value->elements);
    state->is_stored = true;
    state->takes_users = is_fusible(value->opcode) || is_product(value->opcode);
    state->is_written = fuser->tasks.list.items[state->task].kind != TASK_COMPUTE;
    charge_reads(fuser, state->task);
    if (state->must_be_stored || !(state->takes_users || value->opcode == HLO_REDUCE))
        charge_write(fuser, index);
    if (value->opcode == HLO_KERNEL && value->instruction->kernel.bytes > 0)
        fuser->tasks.list.items[state->task].bytes = value->instruction->kernel.bytes;
}

static void fuse_value(struct fuser *fuser, int index)
{
    const struct value *value = &fuser->flow->values.items[index];
    struct state *state = &fuser->states[index];
    if (moves_no_data(value->opcode)) {
        state->is_stored = state->is_written = true;
        for (int input = 0; input < value->input_count; input++) {
            int source = input_index(fuser->flow, value, input);
            charge_write(fuser, source);
            state->task = MAX(state->task, fuser->states[source].task);
        }
        return;
    }
    double read_bytes = gather_reads(fuser, value);
    double own_bytes = bytes_of(value, value->elements);
    if (!is_fusible(value->opcode) || state->must_be_stored ||
        fuser->reads.count > MOST_FUSED_READS ||
        read_bytes * (value->users - 1) > own_bytes * (value->users + 1)) {
        store(fuser, index);
        return;
    }
    state->first_read = (int)fuser->kept_reads.count;
    state->read_count = (int)fuser->reads.count;
    for (size_t i = 0; i < fuser->reads.count; i++)
        APPEND(fuser->kept_reads, fuser->reads.items[i]);
}

/* State that a turn only adds to, such as the gradients of all layers, is not read by the next. */
static bool accumulates(const struct dataflow *flow, const struct value *value, int slot)
{
    int candidates = value->opcode == HLO_ADD ? 2 : value->opcode == HLO_UPDATE_SLICE;
    for (int input = 0; input < candidates; input++)
        if (input_of(flow, value, input)->slot == slot && input_of(flow, value, input)->users == 1)
            return true;
    return false;
}

static void mark_state_writers(struct fuser *fuser)
{
    const struct dataflow *flow = fuser->flow;
    const struct value *root = &flow->values.items[flow->root];
    int slots = root->opcode == HLO_TUPLE ? root->input_count : 1;
    for (int slot = 0; slot < slots; slot++) {
        int index = root->opcode == HLO_TUPLE ? input_index(flow, root, slot) : flow->root;
        int task = fuser->states[index].task;
        if (task != NONE && !accumulates(flow, &flow->values.items[index], slot))
            fuser->tasks.list.items[task].writes_state = true;
    }
}

static struct state *first_states(const struct dataflow *flow)
{
    struct state *states = allocate(flow->values.count, sizeof *states);
    bool *is_invariant = dataflow_invariants(flow);
    for (size_t i = 0; i < flow->values.count; i++) {
        const struct value *value = &flow->values.items[i];
        states[i] =
            (struct state){.is_invariant = is_invariant[i], .task = NONE, .last_reader = NONE};
        for (int input = 0; value->is_live && input < value->input_count; input++)
            states[input_index(flow, value, input)].must_be_stored |= !fuses_input(value, input);
    }
    states[flow->root].must_be_stored = true;
    free(is_invariant);
    return states;
}

struct tasks fuse(const struct dataflow *flow)
{
    struct fuser fuser = {flow, first_states(flow), .last_control = NONE};
    fuser.tasks.list.items = reserve(NULL, &fuser.tasks.list.capacity, 1, sizeof(struct task));
    for (size_t i = 0; i < flow->values.count; i++)
        if (flow->values.items[i].is_live)
            fuse_value(&fuser, (int)i);
    mark_state_writers(&fuser);
    tasks_sort_edges(&fuser.tasks);
    free(fuser.states);
    free(fuser.kept_reads.items);
    free(fuser.reads.items);
    return fuser.tasks;
}

#include "sim/program/hlo/internal/graph_writer.h"

#include "sim/program/hlo/internal/task_time.h"

#include <math.h>
#include <stdlib.h>

enum { STREAM_COMPUTE = 1, STREAM_COPY, STREAM_HOST, FIRST_GROUPS_STREAM };

/* What has been written of a computation. Routines are NONE if it has nothing to do. */
struct routines {
    int alone;
    int pipelined; /* a turn among others, with the transfers of its neighbours; or NONE */
    double rough_s;
};

/* The operations that end a task: more than one if its groups differ in size. */
struct span {
    int first;
    int end;
};

/* What is left of a body's collectives on one list of groups, of those that could hide. */
struct hiding {
    double bytes;
    double exposed;
};

struct writer {
    const struct hlo_module *module;
    const struct device_model *device;
    struct graph graph;
    struct routines *routines;
    struct table groups; /* the graph's own, by the address of the module's */

    /* Of the body at hand. */
    int body;
    struct int_list after; /* of the next operation */
    double rough_s;
    struct hiding *hiding;
};

static int add_op(struct writer *writer, struct op op)
{
    return graph_add(&writer->graph, op, writer->body, writer->after.items,
                     (int)writer->after.count);
}

static void wait_only_for(struct writer *writer, struct span span)
{
    writer->after.count = 0;
    for (int op = span.first; op < span.end; op++)
        APPEND(writer->after, op);
}

static void add_in_turn(struct writer *writer, struct op op)
{
    int index = add_op(writer, op);
    wait_only_for(writer, (struct span){index, index + 1});
}

static void write_work(struct writer *writer, const struct task *task, int stream, double time_s)
{
    writer->rough_s += time_s;
    add_in_turn(writer,
                (struct op){OP_COMPUTE, 1, .name = task->instruction->name, .time_s = time_s,
                            .stream = stream,
                            .is_memory_bound = task_is_memory_bound(task, time_s, writer->device)});
}

static enum podsim_type type_of(struct element_type type)
{
    if (type.bits == 16)
        return PODSIM_BF16;
    if (type.bits == 32)
        return type.is_float ? PODSIM_F32 : PODSIM_I32;
    if (type.bits == 64)
        return type.is_float ? PODSIM_F64 : PODSIM_I64;
    return PODSIM_U8;
}

static const struct rank_groups *graph_groups(struct writer *writer, const struct hlo_groups *own)
{
    uintptr_t address = (uintptr_t)own;
    void **place = table_place(&writer->groups, &address, sizeof address);
    if (!*place)
        *place = (void *)graph_add_groups(&writer->graph, own->ranks.items,
                                          (int)own->ranks.count / own->size, own->size);
    return *place;
}

static void write_share(struct writer *writer, const struct task *task, double bytes, int stream)
{
    const struct hlo_instruction *it = task->instruction;
    struct span span = {.first = (int)writer->graph.ops.count};
    for (const struct hlo_groups *groups = writer->module->groups.items[it->collective.groups];
         groups && bytes > 0; groups = groups->next) {
        if (groups->size == 1 || groups->ranks.count == 0)
            continue;
        const struct collective collective = {.bytes = (uint64_t)bytes,
                                              .groups = graph_groups(writer, groups),
                                              .operation = task->operation,
                                              .type = type_of(task->type)};
        bool is_first = (int)writer->graph.ops.count == span.first;
        add_op(writer, (struct op){OP_COLLECTIVE, 1, .name = it->name, .collective = collective,
                                   .stream = is_first ? stream : 0});
    }
    span.end = (int)writer->graph.ops.count;
    if (span.end == span.first)
        return;
    wait_only_for(writer, span);
    writer->rough_s +=
        writer->device->launch_overhead_s + writer->device->link.latency_s +
        bytes / (task->operation == PODSIM_ALL_REDUCE ? 1 : 2) / writer->device->link.bytes_per_s;
}

static bool can_hide(const struct task *task, bool is_pipelined)
{
    return task->kind == TASK_COLLECTIVE &&
           (task->may_overlap || (is_pipelined && task->turn != TURN_OWN));
}

static double whole_bytes(const struct task *task)
{
    return ceil(fmin(task->bytes, (double)MAX_COLLECTIVE_BYTES));
}

static void add_hiding(struct writer *writer, const struct task *task)
{
    struct hiding *hiding = &writer->hiding[task->instruction->collective.groups];
    hiding->bytes += whole_bytes(task);
    hiding->exposed += floor(whole_bytes(task) * (1 - writer->device->training.overlap));
}

/* Whole collectives are exposed where that adds up, since a split one pays its latency twice. */
static double take_exposed(struct writer *writer, const struct task *task)
{
    struct hiding *hiding = &writer->hiding[task->instruction->collective.groups];
    double bytes = whole_bytes(task);
    bool is_due = hiding->exposed >= hiding->bytes * (1 - writer->device->training.overlap);
    hiding->bytes -= bytes;
    double exposed = fmin(bytes, fmax(0, hiding->exposed - (is_due ? 0 : hiding->bytes)));
    hiding->exposed -= exposed;
    return exposed;
}

/* Where podsim schedules, collectives of the same groups take turns, and only the device's
 * `overlap` of their bytes can hide: the rest stops the computing, as it does in `train`. */
static void write_collective(struct writer *writer, const struct task *task, bool is_pipelined)
{
    int stream = FIRST_GROUPS_STREAM + task->instruction->collective.groups;
    double exposed = can_hide(task, is_pipelined) ? take_exposed(writer, task) : 0;
    write_share(writer, task, whole_bytes(task) - exposed,
                keeps_schedule(writer->module) ? 0 : stream);
    write_share(writer, task, exposed, STREAM_COMPUTE);
}

static void write_call(struct writer *writer, const struct task *task, int routine, double repeat)
{
    if (routine != NONE && repeat > 0)
        add_in_turn(writer, (struct op){OP_CALL, repeat, .name = task->instruction->name,
                                        .routine = routine, .stream = STREAM_COMPUTE});
}

/* The tests of a loop's condition come together, since nothing overlaps them. */
static void write_loop(struct writer *writer, const struct task *task)
{
    const struct hlo_instruction *it = task->instruction;
    const struct routines *condition = &writer->routines[callee_of(writer->module, it, 0)];
    const struct routines *body = &writer->routines[callee_of(writer->module, it, 1)];
    /* One turn waits for its own transfers, as the first and the last do between them. */
    double pipelined = body->pipelined != NONE ? fmax(0, it->trips - 1) : 0;
    write_call(writer, task, condition->alone, it->trips + 1);
    write_call(writer, task, body->alone, it->trips - pipelined);
    write_call(writer, task, body->pipelined, pipelined);
    writer->rough_s += (it->trips + 1) * condition->rough_s + it->trips * body->rough_s;
}

static void write_dearest_branch(struct writer *writer, const struct task *task)
{
    const struct hlo_instruction *it = task->instruction;
    const struct routines *dearest = &writer->routines[callee_of(writer->module, it, 0)];
    for (int i = 1; i < it->callee_count; i++) {
        const struct routines *branch = &writer->routines[callee_of(writer->module, it, i)];
        dearest = branch->rough_s > dearest->rough_s ? branch : dearest;
    }
    write_call(writer, task, dearest->alone, 1);
    writer->rough_s += dearest->rough_s;
}

static void write_task(struct writer *writer, const struct tasks *tasks, const struct task *task,
                       bool is_pipelined)
{
    static const int streams[] = {
        [TASK_COMPUTE] = STREAM_COMPUTE, [TASK_COPY] = STREAM_COPY, [TASK_OFFLOAD] = STREAM_HOST};
    if (task->kind < TASK_COLLECTIVE)
        write_work(writer, task, streams[task->kind], task_time_s(tasks, task, writer->device));
    else if (task->kind == TASK_COLLECTIVE)
        write_collective(writer, task, is_pipelined);
    else if (task->instruction->opcode == HLO_WHILE)
        write_loop(writer, task);
    else
        write_dearest_branch(writer, task);
}

static void write_tasks(struct writer *writer, const struct tasks *tasks, bool is_pipelined)
{
    struct span *spans = allocate(tasks->list.count, sizeof *spans);
    size_t next_edge = 0;
    writer->rough_s = 0;
    for (size_t i = 0; i < tasks->list.count; i++)
        if (can_hide(&tasks->list.items[i], is_pipelined))
            add_hiding(writer, &tasks->list.items[i]);
    for (size_t i = 0; i < tasks->list.count; i++) {
        const struct task *task = &tasks->list.items[i];
        writer->after.count = 0;
        for (; next_edge < tasks->edges.count && tasks->edges.items[next_edge].task == (int)i;
             next_edge++) {
            int earlier = tasks->edges.items[next_edge].after;
            if (is_pipelined && tasks->list.items[earlier].turn != task->turn)
                continue;
            for (int op = spans[earlier].first; op < spans[earlier].end; op++)
                APPEND(writer->after, op);
        }
        size_t before = writer->graph.ops.count;
        write_task(writer, tasks, task, is_pipelined);
        if (writer->graph.ops.count == before) /* others wait through it */
            write_work(writer, task, 0, 0);
        spans[i].end = (int)writer->graph.ops.count;
        spans[i].first = spans[i].end - (int)writer->after.count;
    }
    free(spans);
}

/* Returns NONE, and leaves nothing in the graph, if it takes no time. */
static int write_routine(struct writer *writer, int index, const struct tasks *tasks,
                         bool is_pipelined)
{
    struct graph *graph = &writer->graph;
    size_t waits = graph->after.count;
    const struct op routine = {OP_ROUTINE, 1,
                               .name = writer->module->computations.items[index].name};
    writer->body = graph_add(graph, routine, TOP_LEVEL, NULL, 0);
    write_tasks(writer, tasks, is_pipelined);
    if (writer->rough_s > 0)
        return writer->body;
    graph->ops.count = (size_t)writer->body;
    graph->after.count = waits;
    return NONE;
}

static bool has_other_turns(const struct tasks *tasks)
{
    for (size_t i = 0; i < tasks->list.count; i++)
        if (tasks->list.items[i].turn != TURN_OWN)
            return true;
    return false;
}

static bool is_loop_body(const struct hlo_module *module, int index)
{
    int caller = module->computations.items[index].caller;
    const struct hlo_instruction *loop =
        caller != NONE ? &module->instructions.items[caller] : NULL;
    return !loop || (loop->opcode == HLO_WHILE && callee_of(module, loop, 1) == index);
}

struct graph graph_of_tasks(const struct hlo_module *module, const struct tasks *bodies,
                            const struct device_model *device)
{
    struct writer writer = {module, device,
                            .routines = allocate((size_t)module->entry, sizeof(struct routines)),
                            .hiding = allocate(module->groups.count, sizeof(struct hiding))};
    for (int index = 0; index < module->entry; index++) {
        struct routines *routines = &writer.routines[index];
        if (!module->computations.items[index].is_body)
            continue;
        routines->alone = write_routine(&writer, index, &bodies[index], false);
        routines->rough_s = writer.rough_s;
        routines->pipelined = is_loop_body(module, index) && has_other_turns(&bodies[index])
                                  ? write_routine(&writer, index, &bodies[index], true)
                                  : NONE;
    }
    writer.body = TOP_LEVEL;
    write_tasks(&writer, &bodies[module->entry], false);
    table_release(&writer.groups, NULL);
    free(writer.routines);
    free(writer.hiding);
    free(writer.after.items);
    return writer.graph;
}

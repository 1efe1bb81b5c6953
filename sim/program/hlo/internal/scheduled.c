#include "sim/program/hlo/internal/scheduled.h"

#include "sim/program/hlo/internal/memory_traffic.h"

#include <stdlib.h>

enum { MOST_WAITS = 4 }; /* before they are joined, so that many starts do not each have them all */

struct lister {
    const struct hlo_module *module;
    const double *traffic;
    int *started;          /* for each X-start or X-update, the task that X-done waits for */
    struct table channels; /* the last task that was started on each */
    struct tasks *tasks;
    struct int_list waits; /* of the next task */
    bool is_async;
};

static void list_computation(struct lister *lister, int index);

static void add_task(struct lister *lister, struct task task)
{
    int index = tasks_add(lister->tasks, task);
    for (size_t i = 0; i < lister->waits.count; i++)
        tasks_order(lister->tasks, index, lister->waits.items[i]);
    lister->waits.count = 0;
    APPEND(lister->waits, index);
}

static void join_waits(struct lister *lister, const struct hlo_instruction *it, size_t most)
{
    if (lister->waits.count > most)
        add_task(lister, (struct task){TASK_COMPUTE, .instruction = it});
}

/* Sets the order aside, so that what is listed next runs beside what follows it. */
static struct int_list begin_async(struct lister *lister, const struct hlo_instruction *it)
{
    join_waits(lister, it, MOST_WAITS);
    struct int_list waits = {0};
    for (size_t i = 0; i < lister->waits.count; i++)
        APPEND(waits, lister->waits.items[i]);
    return waits;
}

/* Returns the task that ends it, or NONE. */
static int end_async(struct lister *lister, const struct hlo_instruction *it, struct int_list waits)
{
    join_waits(lister, it, 1);
    int last = lister->waits.count > 0 ? lister->waits.items[0] : NONE;
    free(lister->waits.items);
    lister->waits = waits;
    return last;
}

static int *task_on_channel(struct lister *lister, const struct hlo_instruction *it)
{
    int **task = (int **)table_place(&lister->channels, &it->collective.channel, sizeof(int));
    if (!*task)
        *task = duplicate(&(int){NONE}, 1, sizeof **task);
    return *task;
}

static void list_collective(struct lister *lister, const struct hlo_instruction *it)
{
    add_task(lister, (struct task){TASK_COLLECTIVE, it, collective_bytes(lister->module, it),
                                   .operation = it->collective.operation,
                                   .type = operand_shape(lister->module, it, 0)->type});
}

static void list_fused_collective(struct lister *lister, const struct hlo_instruction *it,
                                  enum collective_part part)
{
    if (part == PART_WHOLE) {
        list_collective(lister, it);
    } else if (part == PART_START) {
        struct int_list waits = begin_async(lister, it);
        list_collective(lister, it);
        *task_on_channel(lister, it) = end_async(lister, it, waits);
    } else if (part == PART_END) {
        APPEND(lister->waits, *task_on_channel(lister, it));
    }
}

/* Adds an instruction's work to `task`. Whatever is no computing becomes a task before it. */
static void gather_work(struct lister *lister, const struct hlo_instruction *it,
                        enum collective_part part, struct task *task)
{
    const struct hlo_module *module = lister->module;
    if (is_product(it->opcode)) {
        APPEND(lister->tasks->products, it->product);
        task->product_count++;
    } else if (it->opcode == HLO_KERNEL) {
        task->flop[it->kernel.kind] += it->kernel.flop;
        task->time_s += it->kernel.time_s;
        task->bytes = it->kernel.bytes > 0 ? it->kernel.bytes : task->bytes;
    } else if (it->opcode == HLO_COLLECTIVE || it->opcode == HLO_SEND) {
        list_fused_collective(lister, it, part);
        task->bytes = task->product_count > 0 || part == PART_MIDDLE ? task->bytes : 0;
    } else if (is_control(it->opcode)) {
        add_task(lister, (struct task){TASK_CONTROL, .instruction = it});
    } else if (it->callee_count > 0) {
        const struct hlo_computation *fused = &module->computations.items[callee_of(module, it, 0)];
        for (int i = fused->first; i < fused->end; i++)
            if (does_work(&module->instructions.items[i]))
                gather_work(lister, &module->instructions.items[i], fused->part, task);
    }
}

/* The bytes that a copy or a slice moves to or from the host. */
static double host_bytes(const struct hlo_module *module, const struct hlo_instruction *it)
{
    if (it->operand_count == 0 || it->shape->is_tuple)
        return 0;
    const struct hlo_shape *source = operand_shape(module, it, it->opcode == HLO_UPDATE_SLICE);
    bool crosses = (it->shape->space == SPACE_HOST) != (source->space == SPACE_HOST);
    return crosses || it->opcode == HLO_OFFLOAD ? MIN(source->bytes, it->shape->bytes) : 0;
}

static void list_work(struct lister *lister, int index)
{
    const struct hlo_instruction *it = &lister->module->instructions.items[index];
    if (it->opcode == HLO_CALL) {
        list_computation(lister, callee_of(lister->module, it, 0));
        return;
    }
    if (moves_no_data(it->opcode) || it->opcode == HLO_RECEIVE)
        return;
    struct task task = {TASK_COMPUTE, it, is_control(it->opcode) ? 0 : lister->traffic[index],
                        .first_product = (int)lister->tasks->products.count};
    gather_work(lister, it, PART_WHOLE, &task);
    bool computes = task.product_count > 0 || task.time_s > 0;
    for (int kind = 0; kind < KERNEL_KINDS; kind++)
        computes |= task.flop[kind] > 0;
    if (!computes && host_bytes(lister->module, it) > 0)
        task = (struct task){TASK_OFFLOAD, it, .bytes = host_bytes(lister->module, it)};
    else if (!computes && lister->is_async)
        task.kind = TASK_COPY;
    if (computes || task.bytes > 0)
        add_task(lister, task);
}

static void list_start(struct lister *lister, int index)
{
    const struct hlo_instruction *it = &lister->module->instructions.items[index];
    bool was_async = lister->is_async;
    struct int_list waits = begin_async(lister, it);
    lister->is_async = true;
    list_work(lister, index);
    lister->is_async = was_async;
    lister->started[index] = end_async(lister, it, waits);
    if (it->opcode == HLO_SEND)
        *task_on_channel(lister, it) = lister->started[index];
}

/* An X-done whose start is in an earlier turn of a loop waits for nothing, since that turn did. */
static int task_started_for(struct lister *lister, const struct hlo_instruction *it)
{
    int operand = operand_of(lister->module, it, 0);
    const struct hlo_instruction *start = &lister->module->instructions.items[operand];
    if (start->phase == PHASE_START && start->opcode == HLO_RECEIVE)
        return *task_on_channel(lister, start);
    return start->phase == PHASE_START || start->phase == PHASE_UPDATE ? lister->started[operand]
                                                                       : NONE;
}

static void list_computation(struct lister *lister, int index)
{
    const struct hlo_computation *computation = &lister->module->computations.items[index];
    for (int i = computation->first; i < computation->end; i++) {
        const struct hlo_instruction *it = &lister->module->instructions.items[i];
        if (it->phase == PHASE_WHOLE)
            list_work(lister, i);
        else if (it->phase == PHASE_START)
            list_start(lister, i);
        else if (it->phase == PHASE_UPDATE)
            lister->started[i] = task_started_for(lister, it);
        else
            APPEND(lister->waits, task_started_for(lister, it));
    }
}

void scheduled_tasks(const struct hlo_module *module, struct tasks *bodies)
{
    double *traffic = memory_traffic_of(module);
    struct lister lister = {module, traffic,
                            .started = allocate(module->instructions.count, sizeof(int))};
    for (int index = 0; index <= module->entry; index++) {
        if (!module->computations.items[index].is_body)
            continue;
        lister.tasks = &bodies[index];
        lister.waits.count = 0;
        list_computation(&lister, index);
        tasks_sort_edges(lister.tasks);
        table_release(&lister.channels, free);
    }
    free(lister.waits.items);
    free(lister.started);
    free(traffic);
}

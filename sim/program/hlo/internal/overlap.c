#include "sim/program/hlo/internal/overlap.h"

#include <stdlib.h>

/* What a collective can hide behind. */
static bool is_heavy(const struct task *task)
{
    return task->kind == TASK_CONTROL ||
           (task->kind == TASK_COMPUTE &&
            (task->product_count > 0 || task->instruction->opcode == HLO_KERNEL));
}

static bool transfers(const struct task *task)
{
    return task->kind == TASK_COLLECTIVE || task->kind == TASK_OFFLOAD;
}

/* The edges in order, or in reverse and turned round. */
static struct edge edge_at(const struct tasks *tasks, size_t index, bool is_forward)
{
    if (is_forward)
        return tasks->edges.items[index];
    struct edge edge = tasks->edges.items[tasks->edges.count - 1 - index];
    return (struct edge){edge.after, edge.task};
}

/* Marks the transfers that can be done a turn away from their own, and the light work that goes
 * with them. Before: those that need nothing from the turn before, such as gathering a layer's
 * weights. After: those that the next turn does not need, such as summing its gradients. */
static void move_to_turn(struct tasks *tasks, enum task_turn turn)
{
    struct task *list = tasks->list.items;
    bool is_before = turn == TURN_BEFORE;
    bool *is_tied = allocate(tasks->list.count, sizeof *is_tied);
    for (size_t i = 0; i < tasks->list.count; i++)
        is_tied[i] = is_heavy(&list[i]) || list[i].turn != TURN_OWN ||
                     (is_before ? list[i].reads_state : list[i].writes_state);
    for (size_t i = 0; i < tasks->edges.count; i++) {
        struct edge edge = edge_at(tasks, i, is_before);
        is_tied[edge.task] |= is_tied[edge.after];
    }
    for (size_t i = 0; i < tasks->list.count; i++)
        if (!is_tied[i] && transfers(&list[i]))
            list[i].turn = turn;
    for (size_t i = 0; i < tasks->edges.count; i++) {
        struct edge edge = edge_at(tasks, i, !is_before);
        if (list[edge.after].turn == turn)
            list[edge.task].turn = turn;
    }
    free(is_tied);
}

/* The heavy tasks that must come before or after a task. They are numbered in order, from 1. */
struct relatives {
    int latest_before;
    int earliest_after;
    uint64_t before; /* with more than 64, neighbours share a bit */
    uint64_t after;
};

/* Marks the collectives that some heavy task neither waits for nor comes before. */
static void find_overlaps(struct tasks *tasks)
{
    struct task *list = tasks->list.items;
    int heavy = 0;
    for (size_t i = 0; i < tasks->list.count; i++)
        heavy += is_heavy(&list[i]);
    struct relatives *of = allocate(tasks->list.count, sizeof *of);
    uint64_t everyone = 0;
    int number = 0;
    for (size_t i = 0; i < tasks->list.count; i++) {
        of[i].earliest_after = heavy + 1;
        if (heavy > 0 && is_heavy(&list[i])) {
            uint64_t bit = (uint64_t)1 << (64 * (int64_t)number++ / heavy);
            of[i] = (struct relatives){number, number, bit, bit};
            everyone |= bit;
        }
    }
    for (size_t i = 0; i < tasks->edges.count; i++) {
        struct edge forward = tasks->edges.items[i];
        struct edge back = tasks->edges.items[tasks->edges.count - 1 - i];
        of[forward.task].before |= of[forward.after].before;
        of[forward.task].latest_before =
            MAX(of[forward.task].latest_before, of[forward.after].latest_before);
        of[back.after].after |= of[back.task].after;
        of[back.after].earliest_after =
            MIN(of[back.after].earliest_after, of[back.task].earliest_after);
    }
    for (size_t i = 0; i < tasks->list.count; i++)
        list[i].may_overlap =
            list[i].kind == TASK_COLLECTIVE && ((of[i].before | of[i].after) != everyone ||
                                                of[i].earliest_after > of[i].latest_before + 1);
    free(of);
}

struct ranked {
    int rank;
    int task;
};

static int compare_ranked(const void *left, const void *right)
{
    const struct ranked *a = left;
    const struct ranked *b = right;
    return a->rank != b->rank ? a->rank - b->rank : a->task - b->task;
}

/* Light work and transfers go as soon as their data are there, so that no product holds up a
 * collective that could run beside it. */
static void hoist_light_tasks(struct tasks *tasks)
{
    size_t count = tasks->list.count;
    struct ranked *order = allocate(count, sizeof *order);
    for (size_t i = 0; i < count; i++)
        order[i] = (struct ranked){is_heavy(&tasks->list.items[i]) ? (int)i : NONE, (int)i};
    for (size_t i = 0; i < tasks->edges.count; i++) {
        struct edge edge = tasks->edges.items[i];
        order[edge.task].rank = MAX(order[edge.task].rank, order[edge.after].rank);
    }
    qsort(order, count, sizeof *order, compare_ranked);

    struct task *moved = allocate(count, sizeof *moved);
    int *places = allocate(count, sizeof *places);
    for (size_t i = 0; i < count; i++) {
        moved[i] = tasks->list.items[order[i].task];
        places[order[i].task] = (int)i;
    }
    for (size_t i = 0; i < tasks->edges.count; i++) {
        struct edge *edge = &tasks->edges.items[i];
        *edge = (struct edge){places[edge->task], places[edge->after]};
    }
    free(tasks->list.items);
    tasks->list.items = moved;
    tasks->list.capacity = count;
    tasks_sort_edges(tasks);
    free(places);
    free(order);
}

void arrange_overlap(struct tasks *tasks)
{
    bool has_control = false;
    for (size_t i = 0; i < tasks->list.count; i++)
        has_control |= tasks->list.items[i].kind == TASK_CONTROL;
    if (!has_control) {
        move_to_turn(tasks, TURN_BEFORE);
        move_to_turn(tasks, TURN_AFTER);
    }
    find_overlaps(tasks);
    hoist_light_tasks(tasks);
}

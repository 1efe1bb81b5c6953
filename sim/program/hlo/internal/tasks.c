#include "sim/program/hlo/internal/tasks.h"

#include <stdlib.h>

int tasks_add(struct tasks *tasks, struct task task)
{
    APPEND(tasks->list, task);
    return (int)tasks->list.count - 1;
}

void tasks_order(struct tasks *tasks, int task, int after)
{
    if (after != NONE && after != task)
        APPEND(tasks->edges, (struct edge){task, after});
}

static int compare_edges(const void *left, const void *right)
{
    const struct edge *a = left;
    const struct edge *b = right;
    return a->task != b->task ? a->task - b->task : a->after - b->after;
}

void tasks_sort_edges(struct tasks *tasks)
{
    struct edge *edges = tasks->edges.items;
    if (tasks->edges.count == 0)
        return;
    qsort(edges, tasks->edges.count, sizeof *edges, compare_edges);
    size_t kept = 1;
    for (size_t i = 1; i < tasks->edges.count; i++)
        if (compare_edges(&edges[i], &edges[kept - 1]) != 0)
            edges[kept++] = edges[i];
    tasks->edges.count = kept;
}

void tasks_release(struct tasks *tasks)
{
    free(tasks->list.items);
    free(tasks->edges.items);
    free(tasks->products.items);
}

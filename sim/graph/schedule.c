#include "sim/graph/schedule.h"

#include <glib.h>
#include <stdlib.h>

static void index_op(struct schedule *schedule, const struct op *op)
{
    struct op_index index = {.place = -1, .body = -1, .phase = -1};
    if (op->kind == OP_CALL) {
        index.body = schedule->index.items[op->routine].body;
    } else if (op->kind == OP_LOOP || op->kind == OP_ROUTINE) {
        index.body = (int)schedule->bodies.count;
        APPEND(schedule->bodies, (struct body){0});
    }
    struct body *around = &schedule->bodies.items[body_around(schedule, op)];
    if (op->kind != OP_ROUTINE)
        index.place = around->count++;
    const int *streams;
    for (int i = graph_streams_of(&schedule->graph, op, &streams) - 1; i >= 0; i--)
        around->streams = MAX(around->streams, streams[i]);
    schedule->ranks = MAX(schedule->ranks, op->rank);
    APPEND(schedule->index, index);
}

static struct int_list zeroes(size_t count)
{
    return (struct int_list){allocate(count, sizeof(int)), count, count};
}

static void list_members(struct schedule *schedule)
{
    const struct graph *graph = &schedule->graph;
    for (size_t i = 1; i < schedule->bodies.count; i++)
        schedule->bodies.items[i].first =
            schedule->bodies.items[i - 1].first + schedule->bodies.items[i - 1].count;
    schedule->members = zeroes(graph->ops.count);
    for (size_t i = 0; i < graph->ops.count; i++) {
        int first = schedule->bodies.items[body_around(schedule, &graph->ops.items[i])].first;
        if (schedule->index.items[i].place >= 0)
            schedule->members.items[first + schedule->index.items[i].place] = (int)i;
    }
}

/* From counts to the ends of runs; filling each run backwards then leaves its start. */
static void list_next(struct schedule *schedule)
{
    const struct graph *graph = &schedule->graph;
    struct op_index *index = schedule->index.items;
    for (size_t i = 0; i < graph->after.count; i++)
        index[graph->after.items[i]].first_next++;
    for (size_t i = 1; i < schedule->index.count; i++)
        index[i].first_next += index[i - 1].first_next;
    schedule->next = zeroes(graph->after.count);
    for (int i = (int)graph->ops.count - 1; i >= 0; i--) {
        const struct op *op = &graph->ops.items[i];
        for (int j = op->first_after; j < op->first_after + op->after_count; j++)
            schedule->next.items[--index[graph->after.items[j]].first_next] = i;
    }
}

static void visit(struct schedule *schedule, int number, bool *is_visited)
{
    struct body *body = &schedule->bodies.items[number];
    is_visited[number] = true;
    for (int i = 0; i < body->count; i++) {
        int op = body_members(schedule, body)[i];
        int inner = schedule->index.items[op].body;
        if (inner >= 0 && !is_visited[inner])
            visit(schedule, inner, is_visited);
        body->communicates |= inner >= 0 ? schedule->bodies.items[inner].communicates
                                         : schedule->graph.ops.items[op].kind == OP_COLLECTIVE;
    }
    APPEND(schedule->callees_first, number);
}

static void count_runs(struct schedule *schedule)
{
    g_autofree bool *is_visited = allocate(schedule->bodies.count, sizeof *is_visited);
    visit(schedule, 0, is_visited);
    schedule->bodies.items->runs = 1;
    for (size_t left = schedule->callees_first.count; left > 0; left--) {
        const struct body *body = &schedule->bodies.items[schedule->callees_first.items[left - 1]];
        for (int i = 0; i < body->count; i++) {
            int op = body_members(schedule, body)[i];
            if (schedule->index.items[op].body >= 0)
                schedule->bodies.items[schedule->index.items[op].body].runs +=
                    body->runs * schedule->graph.ops.items[op].repeat;
        }
    }
}

struct schedule schedule_of(const struct graph *graph)
{
    struct schedule schedule = {.graph = *graph};
    APPEND(schedule.bodies, (struct body){0});
    for (size_t i = 0; i < graph->ops.count; i++)
        index_op(&schedule, &graph->ops.items[i]);
    APPEND(schedule.index, (struct op_index){0});
    list_members(&schedule);
    list_next(&schedule);
    count_runs(&schedule);
    return schedule;
}

void schedule_release(struct schedule *schedule)
{
    free(schedule->index.items);
    free(schedule->next.items);
    free(schedule->members.items);
    free(schedule->bodies.items);
    free(schedule->callees_first.items);
    *schedule = (struct schedule){0};
}

void schedule_pack(const struct schedule *schedule, struct byte_buffer *buffer)
{
    PUT_LIST(buffer, schedule->graph.ops);
    PUT_LIST(buffer, schedule->graph.joined_streams);
    PUT_LIST(buffer, schedule->index);
    PUT_LIST(buffer, schedule->next);
    PUT_LIST(buffer, schedule->members);
    PUT_LIST(buffer, schedule->bodies);
}

struct schedule schedule_unpack(struct byte_buffer *buffer)
{
    struct schedule schedule = {0};
    TAKE_LIST(buffer, schedule.graph.ops);
    TAKE_LIST(buffer, schedule.graph.joined_streams);
    TAKE_LIST(buffer, schedule.index);
    TAKE_LIST(buffer, schedule.next);
    TAKE_LIST(buffer, schedule.members);
    TAKE_LIST(buffer, schedule.bodies);
    return schedule;
}

#include "analysis/step/schedule_parts.h"

#include "analysis/step/critical_path.h"

#include <glib.h>
#include <stdlib.h>

struct sweep {
    const struct op_times *times;
    struct part_sink sink;
    double *weights; /* by body: what its times are multiplied by */
    struct computing_time computing;

    /* Of the present body. */
    double weight;
    const struct op *busiest; /* an operation of that stream, or NULL */
    struct int_list path;
    size_t passed; /* of the path */
};

struct interval {
    double from_s, to_s;
    int op;
};

static const struct op *op_at(const struct sweep *sweep, int op)
{
    return &sweep->times->schedule->graph.ops.items[op];
}

static bool works(const struct op *op)
{
    return op->kind != OP_COLLECTIVE && !op->is_host;
}

static const struct op *find_busiest(const struct sweep *sweep, const struct body *body)
{
    g_autofree double *busy_s = allocate(body->streams + 1, sizeof *busy_s);
    const struct op *busiest = NULL;
    for (int i = 0; i < body->count; i++) {
        int number = body_members(sweep->times->schedule, body)[i];
        const struct op *op = op_at(sweep, number);
        if (!works(op) || op->stream <= 0)
            continue;
        busy_s[op->stream] += op_length_s(sweep->times, number);
        if (!busiest || busy_s[op->stream] > busy_s[busiest->stream] * (1 + 1e-9))
            busiest = op;
    }
    return busiest;
}

/* Whether the busiest stream's ranks take part. */
static bool is_local(const struct sweep *sweep, const struct op *op)
{
    int rank = sweep->busiest ? sweep->busiest->rank : MIN(op->rank, 1);
    const struct rank_groups *groups = op->collective.groups;
    if (op->kind != OP_COLLECTIVE || rank == 0)
        return op->rank == rank;
    for (size_t i = 0; groups && i < rank_groups_ranks(groups); i++)
        if (groups->ranks[i] == rank - 1)
            return true;
    return !groups;
}

static void add(const struct sweep *sweep, const char *name, double time_s, double busy_s)
{
    sweep->sink.add(sweep->sink.context, name, sweep->weight * time_s, sweep->weight * busy_s);
}

static void charge(struct sweep *sweep, int number, double time_s)
{
    const struct op *op = op_at(sweep, number);
    int inner = sweep->times->schedule->index.items[number].body;
    if (time_s <= 0)
        return;
    if (!works(op)) {
        add(sweep, op_part_name(op), time_s, op->is_host ? NAN : 0);
    } else if (!is_local(sweep, op)) {
        add(sweep, "waiting", time_s, NAN);
    } else if (inner >= 0) {
        sweep->weights[inner] += sweep->weight * time_s / sweep->times->bodies[inner].time_s;
    } else {
        sweep->computing.all_s += sweep->weight * time_s;
        sweep->computing.memory_bound_s += op->is_memory_bound ? sweep->weight * time_s : 0;
    }
}

static void charge_to_path(struct sweep *sweep, double from_s, double to_s)
{
    for (; from_s < to_s && sweep->passed < sweep->path.count; sweep->passed++) {
        int op = sweep->path.items[sweep->passed];
        const struct op_time *time = op_time_of(sweep->times, op);
        charge(sweep, op, fmin(time->end_s, to_s) - fmax(time->start_s, from_s));
        if (time->end_s > to_s)
            break;
    }
}

static int by_start(const void *a, const void *b)
{
    const struct interval *first = a;
    const struct interval *second = b;
    if (first->from_s != second->from_s)
        return first->from_s < second->from_s ? -1 : 1;
    return first->op - second->op;
}

static void sweep_body(struct sweep *sweep, int number)
{
    const struct body *body = &sweep->times->schedule->bodies.items[number];
    sweep->weight = sweep->weights[number];
    sweep->busiest = find_busiest(sweep, body);
    sweep->path = body_path(sweep->times, number);
    sweep->passed = 0;
    g_autofree struct interval *own = allocate(body->count, sizeof *own);
    size_t count = 0;
    for (int i = 0; i < body->count; i++) {
        int member = body_members(sweep->times->schedule, body)[i];
        const struct op *op = op_at(sweep, member);
        const struct op_time *time = op_time_of(sweep->times, member);
        if (time->end_s == time->start_s || !is_local(sweep, op))
            continue;
        if (op->kind == OP_COLLECTIVE)
            add(sweep, op_part_name(op), 0, time->end_s - time->start_s);
        else if (works(op))
            own[count++] = (struct interval){time->start_s, time->end_s, member};
    }
    qsort(own, count, sizeof *own, by_start);
    double now_s = 0;
    for (const struct interval *it = own; it < own + count; it++) {
        charge_to_path(sweep, now_s, it->from_s);
        charge(sweep, it->op, it->to_s - fmax(now_s, it->from_s));
        now_s = fmax(now_s, it->to_s);
    }
    charge_to_path(sweep, now_s, sweep->times->bodies[number].time_s);
    free(sweep->path.items);
}

struct computing_time add_schedule_parts(const struct op_times *times, struct part_sink sink)
{
    const struct int_list *order = &times->schedule->callees_first;
    g_autofree double *weights = allocate(times->schedule->bodies.count, sizeof *weights);
    struct sweep sweep = {times, sink, .weights = weights};
    weights[0] = 1;
    for (size_t left = order->count; left > 0; left--)
        if (weights[order->items[left - 1]] > 0)
            sweep_body(&sweep, order->items[left - 1]);
    return sweep.computing;
}

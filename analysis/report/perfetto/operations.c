#include "analysis/report/perfetto/operations.h"

#include "analysis/report/perfetto/slice_stack.h"
#include "sim/network/graph_timing.h"

#include <glib.h>
#include <stdlib.h>

enum { MAX_OPERATION_SLICES = 1000000 };

/* So that no row of these has the number of another group's. */
enum { FIRST_ROW = 100000000 };

enum row_kind { ROW_HOST, ROW_COMPUTE, ROW_COMMUNICATION, ROW_KINDS };

struct job_rows {
    int group;
    struct table lanes; /* by rank or stage, and kind */
};

/* In shares of a step. */
struct placed_op {
    double from, to;
    int op;
};

struct unrolling {
    const struct op_times *times;
    double from, to; /* what is drawn */
    size_t room;     /* for slices, and for turns of loops that have none */
    LIST(struct placed_op) ops;
};

/* A pipeline's stage is drawn by the microbatch. */
static void unroll(struct unrolling *unrolling, int number, double start, double per_s)
{
    const struct op_times *times = unrolling->times;
    const struct body *body = &times->schedule->bodies.items[number];
    for (int i = 0; i < body->count && unrolling->room > 0; i++) {
        int member = body_members(times->schedule, body)[i];
        const struct op *op = &times->schedule->graph.ops.items[member];
        int inner = times->schedule->index.items[member].body;
        double from = start + per_s * times->ops[body->first + i].start_s;
        double to = start + per_s * times->ops[body->first + i].end_s;
        if (to == from || to <= unrolling->from || from >= unrolling->to)
            continue;
        if (inner < 0 || op->stage > 0) {
            APPEND(unrolling->ops, (struct placed_op){fmax(from, unrolling->from),
                                                      fmin(to, unrolling->to), member});
            unrolling->room--;
            continue;
        }
        double each = (to - from) / op->repeat;
        for (long turn = (long)fmax(0, (unrolling->from - from) / each);
             (double)turn < op->repeat && from + (double)turn * each < unrolling->to &&
             unrolling->room > 0;
             turn++) {
            size_t room = unrolling->room;
            unroll(unrolling, inner, from + (double)turn * each,
                   each / times->bodies[inner].time_s);
            unrolling->room -= unrolling->room == room;
        }
    }
}

static int by_start(const void *a, const void *b)
{
    const struct placed_op *first = a;
    const struct placed_op *second = b;
    if (first->from != second->from)
        return first->from < second->from ? -1 : 1;
    return first->op - second->op;
}

static struct job_rows *rows_of(struct operation_drawer *drawer, int job_row, const char *job)
{
    void **place = table_place(&drawer->jobs, &job_row, sizeof job_row);
    if (!*place) {
        *place = duplicate(&(struct job_rows){.group = ++drawer->last_group}, 1,
                           sizeof(struct job_rows));
        g_autofree char *name = format_text("Operations of %s", job);
        perfetto_name_group(drawer->last_group, name, drawer->stream);
    }
    return *place;
}

static int take_row(struct operation_drawer *drawer, struct job_rows *rows, const struct op *op,
                    const struct slice_event *slice)
{
    static const char *const names[] = {"host", "compute", "communication"};
    /* What a stage does beside its stream of passes is traffic. */
    bool communicates = op->kind == OP_COLLECTIVE || (op->stage > 0 && op->stream == 0);
    enum row_kind kind = communicates ? ROW_COMMUNICATION : op->is_host ? ROW_HOST : ROW_COMPUTE;
    long order = (long)(op->rank + op->stage) * ROW_KINDS + kind;
    void **lanes = table_place(&rows->lanes, &order, sizeof order);
    *lanes = *lanes ? *lanes : allocate(1, sizeof(struct lanes));
    int row = lanes_take(*lanes, slice->from_us, slice->to_us, FIRST_ROW + drawer->rows);
    if (row < FIRST_ROW + drawer->rows)
        return row;
    drawer->rows++;
    struct short_text name = op->rank    ? show_format("rank %d %s", op->rank - 1, names[kind])
                             : op->stage ? show_format("stage %d %s", op->stage, names[kind])
                                         : show_format("%s", names[kind]);
    perfetto_name_row((struct track){rows->group, row}, name.text, order, drawer->stream);
    return row;
}

static char *args_of(const struct step_timing *timing, int number)
{
    const struct schedule *schedule = &timing->scheduled->schedule;
    int phase = schedule->index.items[number].phase;
    if (phase < 0)
        return NULL;
    const struct collective *collective = &schedule->graph.ops.items[number].collective;
    g_autofree char *algorithm =
        perfetto_text_arg("algorithm", timing->phases[phase].cost->choices[0].algorithm->name);
    return format_text("\"collective\":\"%s\",\"bytes\":%llu,%s",
                       podsim_operation_name(collective->operation),
                       (unsigned long long)collective->bytes, algorithm);
}

static double time_us(const struct work_span *span, double step, double share)
{
    double done = (step - span->from + share) / (span->to - span->from);
    return trace_time_us(span->from_s + done * (span->to_s - span->from_s));
}

void draw_operations(struct operation_drawer *drawer, int job_row, const char *job,
                     const struct work_span *span, double step)
{
    struct op_times times = {0};
    struct unrolling unrolling = {&times, span->from - step, span->to - step,
                                  .room = MAX_OPERATION_SLICES - drawer->slices};
    /* The timing has been worked out before, so it cannot fail. */
    if (unrolling.room > 0 && graph_timing_of_ops(span->timing, &times, NULL))
        unroll(&unrolling, 0, 0, 1 / times.bodies->time_s);
    drawer->slices = MAX_OPERATION_SLICES - unrolling.room;
    drawer->is_cut |= unrolling.room == 0;
    if (unrolling.ops.count > 0)
        qsort(unrolling.ops.items, unrolling.ops.count, sizeof *unrolling.ops.items, by_start);
    for (size_t i = 0; i < unrolling.ops.count; i++) {
        const struct placed_op *placed = &unrolling.ops.items[i];
        const struct op *op = &times.schedule->graph.ops.items[placed->op];
        const char *name = op->name && *op->name ? op->name : op->label;
        g_autofree char *args = args_of(span->timing, placed->op);
        struct job_rows *rows = rows_of(drawer, job_row, job);
        struct slice_event slice = {
            {.group = rows->group},          "operation",
            name ? name : op_part_name(op),  time_us(span, step, placed->from),
            time_us(span, step, placed->to), args};
        slice.track.row = take_row(drawer, rows, op, &slice);
        perfetto_slice(&slice, drawer->stream);
    }
    free(unrolling.ops.items);
    op_times_release(&times);
}

static void destroy_lanes(void *lanes)
{
    free(((struct lanes *)lanes)->items);
    free(lanes);
}

static void destroy_rows(void *rows)
{
    table_release(&((struct job_rows *)rows)->lanes, destroy_lanes);
    free(rows);
}

void operation_drawer_release(struct operation_drawer *drawer)
{
    table_release(&drawer->jobs, destroy_rows);
}

#include "sim/network/internal/body_work.h"

#include <glib.h>

static const double op_cpu_s = 3e-6;

enum { REPEATS_TRIED = 4 }; /* each four times the last */

static double repeats_of(const struct schedule *schedule, int op, double most_repeats)
{
    return fmin(ceil(schedule->graph.ops.items[op].repeat), most_repeats);
}

static struct body_work work_of_op(const struct step_timing *timing, const struct op_index *index,
                                   const struct body_work *bodies)
{
    if (index->body >= 0)
        return bodies[index->body];
    const struct collective_cost *cost =
        index->phase >= 0 ? timing->phases[index->phase].cost : NULL;
    return cost ? (struct body_work){1, cost->folded_cpu_s, cost->unfolded_cpu_s, cost->messages,
                                     cost->played}
                : (struct body_work){0};
}

struct body_work *body_work_of(const struct step_timing *timing, double most_repeats)
{
    const struct schedule *schedule = &timing->scheduled->schedule;
    struct body_work *bodies = allocate(schedule->bodies.count, sizeof *bodies);
    for (size_t i = 0; i < schedule->callees_first.count; i++) {
        const struct body *body = &schedule->bodies.items[schedule->callees_first.items[i]];
        struct body_work *sum = &bodies[schedule->callees_first.items[i]];
        sum->ops = body->count + 1;
        sum->folded_cpu_s = sum->unfolded_cpu_s = op_cpu_s * sum->ops;
        for (int j = 0; j < body->count; j++) {
            int op = body_members(schedule, body)[j];
            double repeats = repeats_of(schedule, op, most_repeats);
            struct body_work each = work_of_op(timing, &schedule->index.items[op], bodies);
            sum->ops += repeats * each.ops;
            sum->folded_cpu_s += repeats * each.folded_cpu_s;
            sum->unfolded_cpu_s += repeats * each.unfolded_cpu_s;
            sum->messages += repeats * each.messages;
            sum->played += repeats * each.played;
        }
    }
    return bodies;
}

double body_most_repeats(const struct step_timing *timing, bool folds, double messages)
{
    double repeats = FEWEST_REPEATS;
    for (int i = 0; i < REPEATS_TRIED; i++) {
        g_autofree struct body_work *work = body_work_of(timing, 4 * repeats);
        if (body_messages(work, folds) > messages)
            break;
        repeats *= 4;
    }
    return repeats;
}

void body_count_runs(const struct schedule *schedule, double most_repeats, double *body_runs,
                     double *phase_runs)
{
    for (size_t left = schedule->callees_first.count; left > 0; left--) {
        int number = schedule->callees_first.items[left - 1];
        const struct body *body = &schedule->bodies.items[number];
        for (int i = 0; body_runs[number] > 0 && i < body->count; i++) {
            int op = body_members(schedule, body)[i];
            const struct op_index *index = &schedule->index.items[op];
            double runs = body_runs[number] * repeats_of(schedule, op, most_repeats);
            if (index->body >= 0)
                body_runs[index->body] += runs;
            else if (index->phase >= 0)
                phase_runs[index->phase] += runs;
        }
    }
}

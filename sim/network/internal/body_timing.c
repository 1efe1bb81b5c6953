#include "sim/network/internal/body_timing.h"

#include "sim/network/internal/op_sharing.h"
#include "sim/network/internal/overlap_factor.h"
#include "sim/network/internal/stage_cost.h"

#include <glib.h>
#include <stdlib.h>

/* Links are used by the step's phases, and then by its bodies, at their mean loads. */
struct evaluation {
    const struct step_timing *timing;
    const struct schedule *schedule;
    struct op_times *times;
    struct resource_loads *loads; /* by user, once they are needed */
    bool *has_loads;
    int *local_user; /* by user: its number in the body that is being shared out, plus one */
    struct podsim_error *err;
    struct overlap_factors *factors; /* or NULL, to go by mean loads alone */
};

struct running_op {
    struct sharer sharer; /* first, so that it leads back here */
    int op;
    int heap_place;
    double end_s;
    double speed; /* that `end_s` goes by */
};

struct pass {
    struct evaluation *of;
    struct body_time *time;
    struct op_sharing *sharing; /* NULL if nothing is slowed */
    struct body_run run;
    struct podsim_heap running;
    int link_users;
    double now_s;
    bool is_refined;
    LIST(struct running_op *) on_links; /* only if it is refined */
    bool has_failed;
};

/* -1 if it shares no links. */
static int user_of(const struct evaluation *of, int op)
{
    const struct op_index *index = &of->schedule->index.items[op];
    if (of->timing->has_lone_stages)
        return -1;
    if (index->body < 0)
        return index->phase;
    return of->schedule->bodies.items[index->body].communicates ? of->timing->count + index->body
                                                                : -1;
}

static double alone_s(const struct evaluation *of, int number)
{
    const struct op *op = &of->schedule->graph.ops.items[number];
    const struct op_index *index = &of->schedule->index.items[number];
    if (op->kind == OP_COMPUTE)
        return op_compute_s(op, step_timing_rate(of->timing));
    return op->repeat * (index->body >= 0 ? of->times->bodies[index->body].time_s
                                          : of->timing->phases[index->phase].current_s);
}

static bool find_loads(struct evaluation *of, int user);

static bool find_mean_loads(struct evaluation *of, int number, struct resource_loads *loads)
{
    const struct body *body = &of->schedule->bodies.items[number];
    size_t merged = 0;
    for (int i = 0; i < body->count && of->times->bodies[number].time_s > 0; i++) {
        int op = body_members(of->schedule, body)[i];
        int user = user_of(of, op);
        if (user >= 0 && !find_loads(of, user))
            return false;
        for (size_t j = 0; user >= 0 && j < of->loads[user].count; j++) {
            APPEND(*loads, of->loads[user].items[j]);
            loads->items[loads->count - 1].share *=
                (float)(alone_s(of, op) / of->times->bodies[number].time_s);
        }
        if (loads->count > 4 * merged) {
            resource_loads_merge(loads);
            merged = loads->count;
        }
    }
    return true;
}

static bool find_loads(struct evaluation *of, int user)
{
    const struct step_timing *timing = of->timing;
    struct resource_loads *loads = &of->loads[user];
    if (of->has_loads[user])
        return true;
    of->has_loads[user] = true;
    bool found = user < timing->count
                     ? scheduled_cost_with_loads(timing, user, loads, of->err) != NULL
                     : find_mean_loads(of, user - timing->count, loads);
    resource_loads_merge(loads);
    return found;
}

static bool ends_sooner(const void *a, const void *b)
{
    const struct running_op *first = a;
    const struct running_op *second = b;
    return first->end_s != second->end_s ? first->end_s < second->end_s : first->op < second->op;
}

static void start_op(struct pass *pass, int op)
{
    double length_s = alone_s(pass->of, op);
    int user = length_s > 0 ? user_of(pass->of, op) : -1;
    struct running_op *running = allocate(1, sizeof *running);
    *running = (struct running_op){{user, .speed = 1}, op, 0, pass->now_s + length_s, 1};
    heap_add(&pass->running, running);
    if (user < 0)
        return;
    pass->link_users++;
    pass->time->link_users = MAX(pass->time->link_users, pass->link_users);
    if (pass->is_refined)
        APPEND(pass->on_links, running);
    if (pass->sharing) {
        running->sharer.user = pass->of->local_user[user] - 1;
        op_sharing_add(pass->sharing, &running->sharer);
    }
}

static void end_op(struct pass *pass, struct running_op *running)
{
    podsim_heap_remove(&pass->running, running);
    pass->link_users -= running->sharer.user >= 0;
    if (pass->sharing && running->sharer.user >= 0)
        op_sharing_remove(pass->sharing, &running->sharer);
    for (size_t i = 0; i < pass->on_links.count; i++)
        if (pass->on_links.items[i] == running)
            pass->on_links.items[i] = pass->on_links.items[--pass->on_links.count];
    body_run_end(&pass->run, running->op, pass->now_s);
    free(running);
}

static void set_speed(struct pass *pass, struct running_op *running, double speed)
{
    if (running->speed == speed)
        return;
    running->end_s = pass->now_s + (running->end_s - pass->now_s) * running->speed / speed;
    running->speed = speed;
    podsim_heap_update(&pass->running, running);
    pass->time->is_slowed = true;
}

/* 1 while a loop is among those that use links. */
static double present_factor(struct pass *pass)
{
    int phases[MAX_STREAMS];
    int count = (int)pass->on_links.count;
    if (count > MAX_STREAMS || pass->has_failed)
        return 1;
    for (int i = 0; i < count; i++)
        if ((phases[i] = pass->of->schedule->index.items[pass->on_links.items[i]->op].phase) < 0)
            return 1;
    qsort(phases, count, sizeof *phases, compare_ints);
    double factor = overlap_factor(pass->of->factors, phases, count, pass->of->err);
    pass->has_failed = isnan(factor);
    return pass->has_failed ? 1 : factor;
}

static void follow_speeds(struct pass *pass)
{
    const struct sharer_list *changed = op_sharing_update(pass->sharing);
    for (size_t i = 0; !pass->is_refined && i < changed->count; i++)
        set_speed(pass, (struct running_op *)changed->items[i], changed->items[i]->speed);
    double factor = pass->on_links.count > 1 ? present_factor(pass) : 1;
    for (size_t i = 0; i < pass->on_links.count; i++)
        set_speed(pass, pass->on_links.items[i], factor * pass->on_links.items[i]->sharer.speed);
}

static bool may_refine(const struct body_time *time)
{
    return body_overlaps(time) && !time->is_played && time->link_users <= MAX_STREAMS;
}

static bool run_body(struct evaluation *of, int number, struct op_sharing *sharing)
{
    struct op_time *times = of->times->ops + of->schedule->bodies.items[number].first;
    struct pass pass = {
        of, &of->times->bodies[number], sharing, body_run_open(of->schedule, number, times),
        .running = {.goes_before = ends_sooner, offsetof(struct running_op, heap_place)}};
    pass.is_refined = sharing && of->factors && may_refine(pass.time);
    for (;;) {
        for (int op; (op = body_run_start(&pass.run, pass.now_s)) >= 0;)
            start_op(&pass, op);
        if (sharing)
            follow_speeds(&pass);
        struct running_op *first = podsim_heap_first(&pass.running);
        if (!first)
            break;
        /* Rounding must not decide which of two takes a stream. */
        double instant_s = first->end_s * (1 + 1e-13);
        for (; first && first->end_s <= instant_s; first = podsim_heap_first(&pass.running)) {
            pass.now_s = first->end_s;
            end_op(&pass, first);
        }
    }
    pass.time->time_s = pass.now_s;
    pass.time->last = pass.run.last;
    body_run_release(&pass.run);
    free((void *)pass.running.items);
    free((void *)pass.on_links.items);
    return !pass.has_failed;
}

static bool run_body_shared(struct evaluation *of, int number)
{
    const struct body *body = &of->schedule->bodies.items[number];
    struct int_list users = {0};
    LIST(struct resource_loads) loads = {0};
    bool found = true;
    for (int i = 0; found && i < body->count; i++) {
        int user = user_of(of, body_members(of->schedule, body)[i]);
        if (user < 0 || of->local_user[user])
            continue;
        found = find_loads(of, user);
        APPEND(users, user);
        APPEND(loads, of->loads[user]);
        of->local_user[user] = (int)users.count;
    }
    struct op_sharing *sharing = found ? op_sharing_create(loads.items, (int)loads.count) : NULL;
    found = found && run_body(of, number, sharing);
    op_sharing_destroy(sharing);
    for (size_t i = 0; i < users.count; i++)
        of->local_user[users.items[i]] = 0;
    free(users.items);
    free(loads.items);
    return found;
}

/* Loads are dear, so a first run shows whether they are needed. */
static bool time_body(struct evaluation *of, int number)
{
    const struct body *body = &of->schedule->bodies.items[number];
    struct body_time *time = &of->times->bodies[number];
    if (time->is_known)
        return true;
    for (int i = 0; i < body->count; i++) {
        int inner = of->schedule->index.items[body_members(of->schedule, body)[i]].body;
        if (inner >= 0 && !time_body(of, inner))
            return false;
    }
    time->is_known = true;
    if (time->is_played)
        return true;
    if (!body_overlaps(time))
        run_body(of, number, NULL);
    return !body_overlaps(time) || run_body_shared(of, number);
}

static bool evaluate(const struct step_timing *timing, struct op_times *times, bool refines,
                     struct podsim_error *err)
{
    size_t users = timing->count + times->schedule->bodies.count;
    struct evaluation evaluation = {timing,
                                    times->schedule,
                                    times,
                                    allocate(users, sizeof *evaluation.loads),
                                    allocate(users, sizeof *evaluation.has_loads),
                                    allocate(users, sizeof *evaluation.local_user),
                                    .err = err};
    struct overlap_factors factors = {0};
    if (refines) {
        factors = overlap_factors_open(timing, evaluation.loads);
        evaluation.factors = &factors;
    }
    bool timed = time_body(&evaluation, 0);
    for (size_t i = 0; i < users; i++)
        free(evaluation.loads[i].items);
    overlap_factors_release(&factors);
    free(evaluation.loads);
    free(evaluation.has_loads);
    free(evaluation.local_user);
    return timed;
}

bool time_bodies(const struct step_timing *timing, struct op_times *times, struct podsim_error *err)
{
    return evaluate(timing, times, false, err);
}

bool refine_bodies(const struct step_timing *timing, struct op_times *times,
                   struct podsim_error *err)
{
    bool refines = false;
    for (size_t i = 0; i < times->schedule->bodies.count; i++)
        refines |= may_refine(&times->bodies[i]);
    for (size_t i = 0; refines && i < times->schedule->bodies.count; i++)
        times->bodies[i].is_known = false;
    return evaluate(timing, times, refines, err);
}

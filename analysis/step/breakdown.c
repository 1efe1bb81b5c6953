#include "analysis/step/breakdown.h"

#include "analysis/step/schedule_parts.h"
#include "sim/network/graph_timing.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static double listed_speed(void *speeds, int rank)
{
    return ((const double *)speeds)[rank];
}

/* Release `out` even after a failure. */
static bool time_phases(const struct trial *trial, struct step_timing *out,
                        struct podsim_error *err)
{
    struct footprint footprint = {0};
    *out = step_timing_of(trial->step, 1, trial->device->flops);
    if (trial->rank_speeds)
        out->speed_source = (struct speed_source){listed_speed, trial->rank_speeds};
    bool timed = (trial->is_single ? comm_timer_time_single_step : comm_timer_time_step)(
        trial->timer, trial->view, out, &footprint, err);
    free(footprint.channels.items);
    return timed && step_timing_set_speed(out, trial->speed, err);
}

bool time_trial(const struct trial *trial, double *step_s, struct podsim_error *err)
{
    struct step_timing timing;
    bool timed = time_phases(trial, &timing, err);
    *step_s = timing.current_step_s;
    step_timing_release(&timing);
    return timed;
}

static struct step_part *part_named(struct breakdown *breakdown, const char *name)
{
    for (int i = 0; i < breakdown->count; i++)
        if (strcmp(breakdown->parts[i].name, name) == 0)
            return &breakdown->parts[i];
    breakdown->parts[breakdown->count] = (struct step_part){name, .busy_s = NAN};
    return &breakdown->parts[breakdown->count++];
}

static void add_computing(struct breakdown *breakdown, const char *name, double time_s)
{
    if (time_s == 0)
        return;
    struct step_part *part = part_named(breakdown, name);
    part->is_computing = true;
    part->time_s += time_s;
}

/* What a phase's collectives add beyond its computing is put down to the longest of them. */
static bool add_collectives(const struct trial *trial, const struct phase *phase, double exposed_s,
                            struct breakdown *breakdown, struct podsim_error *err)
{
    struct step_part *longest = NULL;
    double longest_s = 0;
    for (int i = 0; i < phase->stream_count; i++) {
        struct comm_stream stream = phase->streams[i];
        struct phase alone = {.repeat = phase->repeat, .streams = &stream, .stream_count = 1};
        struct trial isolated = *trial;
        isolated.step = &(struct step){&alone, .count = 1};
        double time_s = 0;
        if (!time_trial(&isolated, &time_s, err))
            return false;
        struct step_part *part = part_named(
            breakdown,
            stream.label ? stream.label : podsim_operation_name(stream.collective->operation));
        part->busy_s = fmax(part->busy_s, 0) + time_s;
        if (!longest || time_s > longest_s) {
            longest = part;
            longest_s = time_s;
        }
    }
    if (longest)
        longest->time_s += exposed_s;
    return true;
}

static const char *limit_of(const struct breakdown *breakdown)
{
    double memory_bound_s = breakdown->memory_bound_s;
    double computing_s = 0;
    for (int i = 0; i < breakdown->count; i++)
        computing_s += breakdown->parts[i].is_computing ? breakdown->parts[i].time_s : 0;
    const char *limit = 2 * memory_bound_s > computing_s ? "hbm" : "compute";
    double most_s = fmax(memory_bound_s, computing_s - memory_bound_s);
    for (const struct step_part *part = breakdown->parts;
         part < breakdown->parts + breakdown->count; part++) {
        /* Collectives that add much to a step count with all their time, hidden or not. */
        double weight_s = part->time_s > 0 ? fmax(part->time_s, part->busy_s) : 0;
        if (!part->is_computing && weight_s > most_s && part->time_s > 0.25 * breakdown->step_s) {
            limit = part->name;
            most_s = weight_s;
        }
    }
    return limit;
}

static bool add_phases(const struct trial *trial, const struct step_timing *timing,
                       struct breakdown *out, struct podsim_error *err)
{
    for (const struct phase_timing *it = timing->phases; it < timing->phases + timing->count;
         it++) {
        const struct phase *phase = it->phase;
        double compute_s = it->compute_s / trial->speed;
        if (phase->label) {
            part_named(out, phase->label)->time_s += phase->repeat * it->current_s;
            continue;
        }
        add_computing(out, "compute", trial->stage ? 0 : phase->repeat * compute_s);
        if (!add_collectives(trial, phase, phase->repeat * (it->current_s - compute_s), out, err))
            return false;
    }
    return true;
}

static void add_part(void *breakdown, const char *name, double time_s, double busy_s)
{
    struct step_part *part = part_named(breakdown, name);
    part->time_s += time_s;
    if (!isnan(busy_s))
        part->busy_s = fmax(part->busy_s, 0) + busy_s;
}

static bool add_schedule(const struct step_timing *timing, struct breakdown *out,
                         struct podsim_error *err)
{
    struct op_times times;
    bool timed = graph_timing_of_ops(timing, &times, err);
    struct step_part *computing = part_named(out, "compute");
    computing->is_computing = true;
    if (timed) {
        struct computing_time time = add_schedule_parts(&times, (struct part_sink){out, add_part});
        computing->time_s = time.all_s;
        out->memory_bound_s = time.memory_bound_s;
    }
    for (struct step_part *part = out->parts; timed && part < out->parts + out->count; part++) {
        part->time_s *= out->step_s > 0 ? out->step_s / times.bodies->time_s : 1;
        part->busy_s = part->busy_s < part->time_s ? part->time_s : part->busy_s;
    }
    if (timed)
        out->path = critical_path_of(&times);
    op_times_release(&times);
    return timed;
}

static bool break_down_step(const struct trial *trial, struct breakdown *out,
                            struct podsim_error *err)
{
    struct step_timing timing;
    bool timed = time_phases(trial, &timing, err);
    *out = (struct breakdown){.step_s = timing.current_step_s};
    const struct compute_cost *compute = trial->stage ? &trial->stage->compute : NULL;
    out->memory_bound_s = compute ? compute->memory_bound_s / trial->speed : 0;
    for (int category = 0; compute && category < OP_CATEGORIES; category++)
        add_computing(out, op_category_names[category],
                      compute->by_category_s[category] / trial->speed);
    timed = timed && (timing.scheduled ? add_schedule(&timing, out, err)
                                       : add_phases(trial, &timing, out, err));
    step_timing_release(&timing);
    return timed;
}

/* What the step takes beyond its busiest stage's own work is the bubble. It may instead take a
 * little less, since later stages move their weights while they would be idle. */
static void add_bubble(struct breakdown *breakdown, double step_s)
{
    double bubble_s = step_s - breakdown->step_s;
    breakdown->step_s = step_s;
    if (bubble_s > 1e-12 * step_s)
        part_named(breakdown, "bubble")->time_s = bubble_s;
    for (int i = breakdown->count - 1; bubble_s < 0 && i >= 0; i--) {
        double hidden_s = fmin(-bubble_s, breakdown->parts[i].time_s);
        breakdown->parts[i].time_s -= hidden_s;
        bubble_s += hidden_s;
    }
}

bool break_down(const struct trial *trial, struct breakdown *out, struct podsim_error *err)
{
    struct trial own_work = *trial;
    own_work.step = trial->stage ? &trial->stage->step : trial->step;
    double step_s = 0;
    if (!break_down_step(&own_work, out, err) || (trial->stage && !time_trial(trial, &step_s, err)))
        return false;
    if (trial->stage)
        add_bubble(out, step_s);
    out->limit = limit_of(out);
    return true;
}

#include "sim/hardware/injector.h"

#include <math.h>
#include <stdlib.h>

/* Strikes one unit, or one whole target, again and again; or each unit of a log in turn. */
struct fault_source {
    struct injector *injector;
    const struct fault_spec *event;
    struct target target;
    struct rng_stream stream;
    double first_s;
    size_t count; /* of its occurrences so far */
    struct event next;
};

/* What remains to be done about an occurrence: undoing it, or ending its grace. */
struct follow_up {
    struct injector *injector;
    struct occurrence occurrence;
    struct event event;
};

struct injector {
    struct hardware *hardware;
    struct event_queue *queue;
    struct injector_hooks hooks;
    LIST(struct fault_source) sources;
    LIST(struct follow_up *) follow_ups;
    LIST(struct follow_up *) free_follow_ups;
    uint64_t occurrences;
    struct prospects forecast; /* empty until they are asked for */
};

static void forget_forecast(struct injector *injector)
{
    hardware_destroy(injector->forecast.best);
    free(injector->forecast.will_be_cleared);
    injector->forecast = (struct prospects){0};
}

static void undo(void *context)
{
    struct follow_up *follow_up = context;
    struct injector *injector = follow_up->injector;
    const struct occurrence *occurrence = &follow_up->occurrence;
    hardware_undo(injector->hardware, &occurrence->target, occurrence->event->kind,
                  occurrence->number);
    if (injector->hooks.undone)
        injector->hooks.undone(injector->hooks.context, occurrence);
    APPEND(injector->free_follow_ups, follow_up);
}

static void end_grace(void *context)
{
    struct follow_up *follow_up = context;
    struct injector *injector = follow_up->injector;
    forget_forecast(injector);
    if (injector->hooks.grace_over)
        injector->hooks.grace_over(injector->hooks.context, &follow_up->occurrence);
    APPEND(injector->free_follow_ups, follow_up);
}

static void schedule_follow_up(const struct fault_source *source,
                               const struct occurrence *occurrence, void (*keep)(void *),
                               double after_s)
{
    struct injector *injector = source->injector;
    double time_s = injector->queue->now_s + after_s;
    if (time_s > injector->queue->end_s)
        return;
    struct follow_up *follow_up;
    if (injector->free_follow_ups.count > 0) {
        follow_up = injector->free_follow_ups.items[--injector->free_follow_ups.count];
    } else {
        follow_up = allocate(1, sizeof *follow_up);
        APPEND(injector->follow_ups, follow_up);
    }
    enum event_priority priority = keep == undo ? PRIORITY_RECOVERIES : PRIORITY_FAULTS;
    *follow_up = (struct follow_up){
        injector, *occurrence, {keep, follow_up, priority, .order = source->next.order}};
    event_schedule(injector->queue, &follow_up->event, time_s);
}

static void schedule_next(struct fault_source *source, double lasts_s)
{
    struct event_queue *queue = source->injector->queue;
    const struct fault_spec *event = source->event;
    if (event->replay && source->count < event->replay->outages.count)
        event_schedule(queue, &source->next, event->replay->outages.items[source->count].time_s);
    else if (event->repeats && event->gap.distribution == FIXED)
        event_schedule(queue, &source->next,
                       source->first_s + (double)source->count * event->gap.scale_s);
    else if (event->repeats)
        event_schedule(queue, &source->next,
                       queue->now_s + lasts_s + random_time_draw(&event->gap, &source->stream));
}

/* Turns to the unit that is struck now, and returns for how long. */
static double aim(struct fault_source *source)
{
    const struct fault_spec *event = source->event;
    if (event->replay) {
        const struct outage *outage = &event->replay->outages.items[source->count];
        source->target = (struct target){event->target.unit, outage->unit, 1, 1};
        if (event->replay->keeps_lengths)
            return outage->lasts_s;
    }
    return event->is_undone ? random_time_draw(&event->lasts, &source->stream) : 0;
}

static void inject(void *context)
{
    struct fault_source *source = context;
    struct injector *injector = source->injector;
    const struct fault_spec *event = source->event;
    double lasts_s = aim(source);
    const struct occurrence occurrence = {
        event, source->target, ++injector->occurrences | (event->is_undone ? 0 : LASTING)};
    if (event->is_undone)
        schedule_follow_up(source, &occurrence, undo, lasts_s);
    if (!event->is_undone || !event->repeats)
        forget_forecast(injector);
    schedule_follow_up(source, &occurrence, end_grace, event->grace_s);

    source->count++;
    schedule_next(source, lasts_s);

    hardware_inject(injector->hardware, &source->target, event->kind, event->value,
                    occurrence.number);
    if (injector->hooks.struck)
        injector->hooks.struck(injector->hooks.context, &occurrence);
}

static void add_source(struct injector *injector, const struct fault_spec *event,
                       struct target target, int place)
{
    struct fault_source source = {
        .injector = injector,
        .event = event,
        .target = target,
        .stream = rng_stream_open(injector->hardware->scenario->seed, event->key, target.first),
        .first_s = fmax(event->at_s, 0) + place * event->stagger_s,
    };
    bool begins_at_once = event->gap.distribution == FIXED && !isnan(event->at_s);
    if (event->repeats && !begins_at_once)
        source.first_s += random_time_draw(&event->gap, &source.stream);
    if (event->replay)
        source.first_s = event->replay->outages.items[0].time_s;
    APPEND(injector->sources, source);
}

static void add_event(struct injector *injector, const struct fault_spec *event)
{
    if (!event->each || event->replay) {
        add_source(injector, event, event->target, 0);
        return;
    }
    const struct pods *pods = &injector->hardware->scenario->pods;
    for (int i = 0, place = 0; i < event->target.count; i++) {
        struct target unit = target_part(&event->target, i);
        if (unit.unit != UNIT_LINK || pods_have_link(pods, unit.first))
            add_source(injector, event, unit, place++);
    }
}

struct injector *injector_start(struct hardware *hardware, struct event_queue *queue,
                                struct injector_hooks hooks)
{
    struct injector *injector = allocate(1, sizeof *injector);
    *injector = (struct injector){hardware, queue, .hooks = hooks};
    for (size_t i = 0; i < hardware->scenario->events.count; i++)
        add_event(injector, &hardware->scenario->events.items[i]);
    for (size_t i = 0; i < injector->sources.count; i++) {
        struct fault_source *source = &injector->sources.items[i];
        source->next = (struct event){inject, source, PRIORITY_FAULTS, .order = i};
        event_schedule(queue, &source->next, source->first_s);
    }
    return injector;
}

void injector_destroy(struct injector *injector)
{
    if (!injector)
        return;
    for (size_t i = 0; i < injector->follow_ups.count; i++)
        free(injector->follow_ups.items[i]);
    free(injector->follow_ups.items);
    free(injector->free_follow_ups.items);
    free(injector->sources.items);
    forget_forecast(injector);
    free(injector);
}

static bool is_to_come(const struct event *event)
{
    return event->timer || event->due_place > 0;
}

static bool clears_chips(const struct fault_spec *event, const struct scheduling *scheduling)
{
    return event->kind == FAULT_FAIL || isfinite(event->grace_s) ||
           (event->kind == FAULT_HEALTH && event->value < scheduling->move_below);
}

static void foresee_clearing(struct injector *injector, const struct target *target)
{
    struct int_list chips = {0};
    target_chips(&injector->hardware->scenario->pods, target, &chips);
    for (size_t i = 0; i < chips.count; i++)
        injector->forecast.will_be_cleared[chips.items[i]] = true;
    free(chips.items);
}

const struct prospects *injector_forecast(struct injector *injector)
{
    const struct scenario *scenario = injector->hardware->scenario;
    struct prospects *forecast = &injector->forecast;
    if (forecast->best)
        return forecast;
    forecast->best = hardware_at_rest(injector->hardware);
    forecast->will_be_cleared = allocate(scenario->pods.total[UNIT_CHIP], sizeof(bool));
    for (size_t i = 0; i < injector->sources.count; i++) {
        const struct fault_source *source = &injector->sources.items[i];
        const struct fault_spec *event = source->event;
        const struct target *target = event->replay ? &event->target : &source->target;
        if (is_to_come(&source->next) && !event->is_undone)
            hardware_improve(forecast->best, target, event->kind, event->value);
        if (is_to_come(&source->next) && clears_chips(event, &scenario->scheduling))
            foresee_clearing(injector, target);
    }
    for (size_t i = 0; i < injector->follow_ups.count; i++) {
        const struct follow_up *follow_up = injector->follow_ups.items[i];
        if (follow_up->event.keep == end_grace && is_to_come(&follow_up->event))
            foresee_clearing(injector, &follow_up->occurrence.target);
    }
    return forecast;
}

/* Reads `events`. */
#include "sim/scenario/readers.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EVENT_KEYS "name", "target", "each", "at", "do", "value", "for", "grace", "trace"

struct reader {
    struct scenario *scenario;
    struct table names;
    struct table keys;
    double units;
    double occurrences;
};

static bool read_target(const struct field *object, const struct pods *pods,
                        struct fault_spec *event)
{
    struct field target = field_key(object, "target");
    struct field each = field_key(object, "each");
    struct field stagger = field_key(object, "stagger");
    if (!target.json && !each.json && field_key(object, "trace").json) {
        event->target = (struct target){UNIT_HOST, 0, 1, pods->total[UNIT_HOST]};
        return true;
    }
    if (!target.json == !each.json)
        return field_fail(*object, "an event needs either a target or each");
    struct field field = each.json ? each : target;
    if (json_is_array(field.json))
        return field_fail(field,
                          "cannot be a list; give a range such as host:0-7, or an event for each");
    const char *text = NULL;
    if (!field_text(field, &text))
        return false;
    if (!target_parse(pods, text, each.json, &event->target, field.err))
        return field_blame(field);
    event->each = each.json || stagger.json;
    if (stagger.json && target.json && event->target.count == 1)
        return field_fail(stagger, "spaces out several units, and %s is one", sanitize(text).text);
    return read_time(stagger, &event->stagger_s);
}

static bool read_value(struct field field, struct fault_spec *event)
{
    const struct fault_type *type = &fault_types[event->kind];
    if (type->value == VALUE_NONE) {
        event->value = 1;
        return !field.json || field_fail(field, "%s takes no value", type->name);
    }
    if (!field_require(field))
        return false;
    if (type->value == VALUE_STATUS) {
        int status = 0;
        bool read = field_choice(field, status_names, "status", &status);
        event->value = status;
        return read;
    }
    return field_quantity(field, type->unit, &event->value) &&
           (!type->range || event->value == 0 ||
            (event->value >= type->least && event->value <= type->most) ||
            field_fail(field, "must be zero, or %s", type->range));
}

static bool refuse_for_links(struct field kind, const struct fault_spec *event)
{
    char others[128] = "";
    size_t used = 0;
    for (const struct fault_type *it = fault_types;
         it < fault_types + FAULT_KINDS && used < sizeof others; it++)
        if (it->affects_links)
            used +=
                snprintf(others + used, sizeof others - used, "%s%s", used ? ", " : "", it->name);
    return field_fail(kind, "%s applies to chips; a %s takes one of: %s",
                      fault_types[event->kind].name, unit_names[event->target.unit], others);
}

static bool read_effect(const struct field *object, struct fault_spec *event)
{
    struct field kind = field_key(object, "do");
    struct field lasts = field_key(object, "for");
    struct field grace = field_key(object, "grace");
    event->kind = FAULT_FAIL;
    if (!(field_key(object, "trace").json || field_require(kind)) ||
        !fault_kind_read(kind, "action", &event->kind))
        return false;

    if (!fault_types[event->kind].affects_links && !is_made_of_chips(event->target.unit))
        return refuse_for_links(kind, event);
    if (lasts.json && event->kind == FAULT_REPAIR)
        return field_fail(lasts, "a repair cannot be undone");
    if (grace.json && !fault_types[event->kind].takes_grace)
        return field_fail(grace, "applies only to drain");
    event->is_undone = lasts.json;
    event->grace_s = INFINITY;
    return read_value(field_key(object, "value"), event) &&
           random_time_read(lasts, &event->lasts) && read_time(grace, &event->grace_s);
}

static bool read_timing(const struct field *object, struct fault_spec *event)
{
    struct field at = field_key(object, "at");
    struct field every = field_key(object, "every");
    if (!at.json && !every.json)
        return field_fail(*object, "an event needs at or every");
    event->at_s = NAN;
    event->repeats = every.json;
    if (!read_time(at, &event->at_s) || !random_time_read(every, &event->gap))
        return false;
    if (!event->repeats)
        return true;
    double gap_s = random_time_mean(&event->gap);
    if (gap_s == 0)
        return field_fail(every, "must be above zero");
    if (event->gap.distribution == FIXED &&
        random_time_mean(&event->lasts) > MAX_OVERLAPS * gap_s &&
        isfinite(random_time_mean(&event->lasts)))
        return field_fail(every, "is so short beside `for` that over %d occurrences would overlap",
                          MAX_OVERLAPS);
    return true;
}

static bool check_limits(struct reader *reader, const struct field *object,
                         const struct fault_spec *event)
{
    const struct target *target = &event->target;
    bool lists_every_port = target->unit == UNIT_LINK && target->stride == 1 && target->count > 1;
    double units = event->each ? target->count * (lists_every_port ? 3.0 / PODSIM_PORTS : 1) : 1;
    reader->units += units;
    if (reader->units > MAX_EVENT_UNITS)
        return field_fail(*object, "events affect more units than the limit of %s",
                          show_count(MAX_EVENT_UNITS).text);

    double until_s = reader->scenario->until_s;
    if (event->repeats && isfinite(until_s)) {
        double cycle_s = random_time_mean(&event->gap) +
                         (event->gap.distribution == FIXED ? 0 : random_time_mean(&event->lasts));
        reader->occurrences += units * fmax(0, until_s - fmax(event->at_s, 0)) / cycle_s;
    }
    if (2 * reader->occurrences > MAX_RUN_EVENTS)
        return field_fail(field_key(object, "every"), "makes about %s events; the limit is %s",
                          show_count(reader->occurrences).text,
                          show_count(MAX_RUN_EVENTS / 2.0).text);
    return true;
}

static uint64_t content_key(const struct fault_spec *event)
{
    const struct target *target = &event->target;
    /* Not the count of `each`, so that a larger fleet keeps the faults of a smaller one. */
    const double facts[] = {
        target->unit,
        target->first,
        event->each ? 0 : target->count,
        event->kind,
        event->value,
        fmax(event->at_s, -1),
        event->gap.distribution,
        event->gap.scale_s,
        event->gap.shape,
        event->lasts.distribution,
        event->lasts.scale_s,
        event->lasts.shape,
    };
    return hash_bytes(0, facts, sizeof facts);
}

static bool name_event(struct reader *reader, struct field field, struct fault_spec *event)
{
    if (!read_name(field, &event->name))
        return false;
    const char *name = event->name;
    event->key =
        distinct_key(&reader->keys, name ? hash_bytes(1, name, strlen(name)) : content_key(event));
    if (!name)
        return true;
    void **place = table_place(&reader->names, name, strlen(name));
    if (*place)
        return field_fail(field, "another event is named \"%s\" too", sanitize(name).text);
    *place = field.json;
    return true;
}

static bool read_event(struct reader *reader, const struct field *object, struct fault_spec *event)
{
    static const char *const keys[] = {EVENT_KEYS, "stagger", "every", NULL};
    static const char *const trace_keys[] = {EVENT_KEYS, TRACE_KEYS, NULL};
    bool has_trace = field_key(object, "trace").json;
    return field_require(*object) && field_object(*object, has_trace ? trace_keys : keys) &&
           read_target(object, &reader->scenario->pods, event) && read_effect(object, event) &&
           (has_trace ? read_fault_trace(object, reader->scenario, event)
                      : read_timing(object, event) && check_limits(reader, object, event)) &&
           name_event(reader, field_key(object, "name"), event);
}

bool read_events(const struct field *root, struct scenario *scenario)
{
    struct reader reader = {.scenario = scenario};
    struct field events = field_key(root, "events");
    bool read = field_array(events, MAX_EVENTS);
    for (size_t i = 0; read && i < json_array_size(events.json); i++) {
        struct field object = field_item(&events, i);
        struct fault_spec event = {0};
        read = read_event(&reader, &object, &event);
        APPEND(scenario->events, event);
    }
    table_release(&reader.names, NULL);
    table_release(&reader.keys, free);
    return read;
}

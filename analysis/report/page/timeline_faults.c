/* Finds when each fault ends. A repair or a later value may end it, on all its units or on some, so
 * the fleet's own rules for effects are played again. */
#include "analysis/report/page/timeline.h"

#include "sim/hardware/fault_state.h"

#include <math.h>
#include <stdlib.h>

static int units_in(const struct pods *pods, enum scope scope)
{
    return pods->total[(const enum unit[]){UNIT_CHIP, UNIT_LINK, UNIT_DCN}[scope]];
}

static enum scope scope_of(const struct log_line *line)
{
    if (line->target.unit == UNIT_DCN)
        return ON_DCN;
    bool only_links = !is_made_of_chips(line->target.unit) || line->kind == FAULT_DEGRADE ||
                      line->kind == FAULT_TRAFFIC;
    return only_links ? ON_LINKS : ON_CHIPS;
}

static void list_struck(struct page_timeline *timeline, const struct target *target,
                        enum scope scope)
{
    timeline->struck.count = 0;
    if (scope == ON_CHIPS)
        target_chips(timeline->pods, target, &timeline->struck);
    else if (scope == ON_LINKS)
        target_links(timeline->pods, target, &timeline->struck);
    else
        APPEND(timeline->struck, 0);
    if (!timeline->effects[scope])
        timeline->effects[scope] =
            allocate(units_in(timeline->pods, scope), sizeof(struct effect *));
}

static int fault_in(const struct effect *effect)
{
    return (int)(effect->occurrence & ~LASTING);
}

/* Adds the effect to one unit, and lists the faults that this takes off it. */
static void supersede(struct page_timeline *timeline, struct effect **list, enum fault_kind kind,
                      uint64_t occurrence)
{
    struct int_list *touched = &timeline->touched;
    size_t first = touched->count;
    for (const struct effect *effect = *list; effect; effect = effect->next)
        APPEND(*touched, fault_in(effect));
    size_t end = touched->count;
    effects_add(list, kind, 0, occurrence);

    /* Those that are left keep their order, behind the new one. */
    const struct effect *left = kind == FAULT_REPAIR ? *list : (*list)->next;
    touched->count = first;
    for (size_t i = first; i < end; i++) {
        int fault = touched->items[i];
        if (left && fault_in(left) == fault) {
            left = left->next;
        } else {
            timeline->faults.items[fault].held_units--;
            touched->items[touched->count++] = fault;
        }
    }
}

static void mend_touched(struct page_timeline *timeline, struct unit_set units)
{
    sort_unique(&timeline->touched);
    for (size_t i = 0; i < timeline->touched.count; i++) {
        struct fault *fault = &timeline->faults.items[timeline->touched.items[i]];
        if (isfinite(fault->to_s))
            continue;
        if (fault->held_units == 0) {
            fault->to_s = timeline->now_s;
            continue;
        }
        APPEND(timeline->mendings, (struct mending){timeline->now_s, units, fault->last_mending});
        fault->last_mending = (int)timeline->mendings.count - 1;
    }
    timeline->touched.count = 0;
}

/* Returns the units. */
static struct unit_set strike(struct page_timeline *timeline, const struct log_line *line,
                              enum scope scope)
{
    uint64_t fault = timeline->faults.count;
    list_struck(timeline, &line->target, scope);
    for (size_t i = 0; i < timeline->struck.count; i++) {
        struct effect **list = &timeline->effects[scope][timeline->struck.items[i]];
        if (line->occurrence > 0)
            effects_add(list, line->kind, 0, fault);
        else
            supersede(timeline, list, line->kind, fault | LASTING);
    }
    struct unit_set units = unit_set_of(&timeline->sets, &timeline->struck, scope == ON_CHIPS);
    mend_touched(timeline, units);
    return units;
}

static bool is_return_to_normal(const struct log_line *line)
{
    if (line->kind == FAULT_REPAIR)
        return true;
    return line->occurrence == 0 && log_value_key(line->kind) &&
           line->value == effects_value(NULL, line->kind);
}

static void begin(struct page_timeline *timeline, const struct log_line *line)
{
    struct fault fault = {line->time_s,   is_return_to_normal(line) ? line->time_s : INFINITY,
                          line->value,    line->kind,
                          scope_of(line), .last_mending = -1};
    fault.name = text_ref_of(&timeline->templates, line->name);
    fault.target = text_ref_of(&timeline->templates, show_target(&line->target).text);
    fault.units = strike(timeline, line, fault.scope);
    fault.held_units = fault.units.count;
    if (line->kind == FAULT_REPAIR && fault.scope == ON_CHIPS && timeline->effects[ON_LINKS])
        strike(timeline, line, ON_LINKS);
    APPEND(timeline->faults, fault);
}

/* Occurrences are numbered from 1 in the order in which they strike, just as the faults lie. */
static bool undo(struct page_timeline *timeline, const struct log_line *line,
                 struct podsim_error *err)
{
    if (line->occurrence == 0 || line->occurrence > timeline->faults.count)
        return podsim_fail(err, PODSIM_INVALID, "occurrence: names no earlier event");
    struct fault *fault = &timeline->faults.items[line->occurrence - 1];
    list_struck(timeline, &line->target, fault->scope);
    for (size_t i = 0; i < timeline->struck.count; i++)
        effects_undo(&timeline->effects[fault->scope][timeline->struck.items[i]],
                     line->occurrence - 1);
    fault->to_s = fmin(fault->to_s, line->time_s);
    return true;
}

bool page_timeline_add_event(struct page_timeline *timeline, const struct log_line *line,
                             struct podsim_error *err)
{
    if (line->undoes)
        return undo(timeline, line, err);
    if (line->occurrence > 0 && line->occurrence != timeline->faults.count + 1)
        return podsim_fail(err, PODSIM_INVALID, "occurrence: should be %zu; a line is missing",
                           timeline->faults.count + 1);
    begin(timeline, line);
    return true;
}

void page_timeline_release_faults(struct page_timeline *timeline)
{
    for (enum scope scope = ON_CHIPS; scope <= ON_DCN; scope++) {
        for (int i = 0; timeline->effects[scope] && i < units_in(timeline->pods, scope); i++)
            effects_clear(&timeline->effects[scope][i]);
        free(timeline->effects[scope]);
    }
    free(timeline->faults.items);
    free(timeline->mendings.items);
    free(timeline->struck.items);
    free(timeline->touched.items);
}

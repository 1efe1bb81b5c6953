/* Finds when each fault ends. A repair or a later value may end it, on all its units or on some, so
 * the fleet's own rules for effects are played again. */
#include "analysis/report/page/chronicle.h"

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

static void list_struck(struct chronicle *chronicle, const struct target *target, enum scope scope)
{
    chronicle->struck.count = 0;
    if (scope == ON_CHIPS)
        target_chips(chronicle->pods, target, &chronicle->struck);
    else if (scope == ON_LINKS)
        target_links(chronicle->pods, target, &chronicle->struck);
    else
        APPEND(chronicle->struck, 0);
    if (!chronicle->effects[scope])
        chronicle->effects[scope] =
            allocate(units_in(chronicle->pods, scope), sizeof(struct effect *));
}

static int fault_in(const struct effect *effect)
{
    return (int)(effect->occurrence & ~LASTING);
}

/* Adds the effect to one unit, and lists the faults that this takes off it. */
static void supersede(struct chronicle *chronicle, struct effect **list, enum fault_kind kind,
                      uint64_t occurrence)
{
    struct int_list *touched = &chronicle->touched;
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
            chronicle->faults.items[fault].held_units--;
            touched->items[touched->count++] = fault;
        }
    }
}

static void mend_touched(struct chronicle *chronicle, struct unit_set units)
{
    sort_unique(&chronicle->touched);
    for (size_t i = 0; i < chronicle->touched.count; i++) {
        struct fault *fault = &chronicle->faults.items[chronicle->touched.items[i]];
        if (isfinite(fault->to_s))
            continue;
        if (fault->held_units == 0) {
            fault->to_s = chronicle->now_s;
            continue;
        }
        APPEND(chronicle->mendings, (struct mending){chronicle->now_s, units, fault->last_mending});
        fault->last_mending = (int)chronicle->mendings.count - 1;
    }
    chronicle->touched.count = 0;
}

/* Returns the units. */
static struct unit_set strike(struct chronicle *chronicle, const struct log_line *line,
                              enum scope scope)
{
    uint64_t fault = chronicle->faults.count;
    list_struck(chronicle, &line->target, scope);
    for (size_t i = 0; i < chronicle->struck.count; i++) {
        struct effect **list = &chronicle->effects[scope][chronicle->struck.items[i]];
        if (line->occurrence > 0)
            effects_add(list, line->kind, 0, fault);
        else
            supersede(chronicle, list, line->kind, fault | LASTING);
    }
    struct unit_set units = unit_set_of(&chronicle->sets, &chronicle->struck, scope == ON_CHIPS);
    mend_touched(chronicle, units);
    return units;
}

static bool is_return_to_normal(const struct log_line *line)
{
    if (line->kind == FAULT_REPAIR)
        return true;
    return line->occurrence == 0 && log_value_key(line->kind) &&
           line->value == effects_value(NULL, line->kind);
}

static void begin(struct chronicle *chronicle, const struct log_line *line)
{
    struct fault fault = {line->time_s,   is_return_to_normal(line) ? line->time_s : INFINITY,
                          line->value,    line->kind,
                          scope_of(line), .last_mending = -1};
    fault.name = phrase_of(&chronicle->wordings, line->name);
    fault.target = phrase_of(&chronicle->wordings, show_target(&line->target).text);
    fault.units = strike(chronicle, line, fault.scope);
    fault.held_units = fault.units.count;
    if (line->kind == FAULT_REPAIR && fault.scope == ON_CHIPS && chronicle->effects[ON_LINKS])
        strike(chronicle, line, ON_LINKS);
    APPEND(chronicle->faults, fault);
}

/* Occurrences are numbered from 1 in the order in which they strike, just as the faults lie. */
static bool undo(struct chronicle *chronicle, const struct log_line *line, struct podsim_error *err)
{
    if (line->occurrence == 0 || line->occurrence > chronicle->faults.count)
        return podsim_fail(err, PODSIM_INVALID, "occurrence: names no earlier event");
    struct fault *fault = &chronicle->faults.items[line->occurrence - 1];
    list_struck(chronicle, &line->target, fault->scope);
    for (size_t i = 0; i < chronicle->struck.count; i++)
        effects_undo(&chronicle->effects[fault->scope][chronicle->struck.items[i]],
                     line->occurrence - 1);
    fault->to_s = fmin(fault->to_s, line->time_s);
    return true;
}

bool chronicle_add_event(struct chronicle *chronicle, const struct log_line *line,
                         struct podsim_error *err)
{
    if (line->undoes)
        return undo(chronicle, line, err);
    if (line->occurrence > 0 && line->occurrence != chronicle->faults.count + 1)
        return podsim_fail(err, PODSIM_INVALID, "occurrence: should be %zu; a line is missing",
                           chronicle->faults.count + 1);
    begin(chronicle, line);
    return true;
}

void chronicle_release_faults(struct chronicle *chronicle)
{
    for (enum scope scope = ON_CHIPS; scope <= ON_DCN; scope++) {
        for (int i = 0; chronicle->effects[scope] && i < units_in(chronicle->pods, scope); i++)
            effects_clear(&chronicle->effects[scope][i]);
        free(chronicle->effects[scope]);
    }
    free(chronicle->faults.items);
    free(chronicle->mendings.items);
    free(chronicle->struck.items);
    free(chronicle->touched.items);
}

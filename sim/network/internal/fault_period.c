#include "sim/network/internal/fault_period.h"

#include <glib.h>
#include <limits.h>
#include <stdlib.h>

/* The shortest periods. Across a fault, its detours must not meet those of its copies. Along it,
 * each copy adds to the latency of the same ring. */
enum { ACROSS = 4, ALONG_SLOW = 16, ALONG_FAILED = 32 };

/* Faults this far apart share no link of their detours. */
enum { APART = 3 };

static int coordinate_of(const struct podsim_topology_spec *spec, long link, int axis)
{
    struct shift at = shift_to(spec, podsim_link_chip((int)link));
    return *shift_component(&at, axis);
}

/* The shorter way from one coordinate to another, round a period. */
static int offset_within(int from, int to, int period)
{
    int ahead = ((to - from) % period + period) % period;
    return 2 * ahead > period ? ahead - period : ahead;
}

static int shortest_allowed(const struct network_view *view, const struct impairment *fault,
                            int axis, double scale)
{
    int port = (int)podsim_link_port((int)fault->link);
    /* A ring between hosts passes their switches too. */
    bool is_along = MIN(port, ISLANDS) == axis || (view->spec.switched && axis != ISLANDS);
    int along = fault->share > 0 ? ALONG_SLOW : ALONG_FAILED;
    return (int)(scale * (is_along ? along : ACROSS));
}

/* Whether no two of these coordinates come nearer than they are, unless they stay apart. */
static bool keeps_apart(const struct int_list *places, int length, int period)
{
    for (size_t i = 0; i < places->count; i++)
        for (size_t j = 0; j < i; j++)
            if (abs(offset_within(places->items[i], places->items[j], period)) <
                MIN(APART, abs(offset_within(places->items[i], places->items[j], length))))
                return false;
    return true;
}

static bool repeats_already(const struct network_view *view,
                            const struct podsim_topology_spec *spec, const struct impairment *fault,
                            int axis, int length, int period)
{
    bool repeats = true;
    for (int distance = period; repeats && distance < length; distance += period)
        repeats = impairment_recurs(view, spec, fault, shift_along(axis, distance));
    return repeats;
}

/* Faults that repeat so anyway, as those of an optical switch do, gain no copies. */
static bool serves(const struct network_view *view, const struct podsim_topology_spec *spec,
                   int axis, int length, int period, double scale)
{
    struct int_list places = {0};
    bool is_long_enough = true;
    for (size_t i = 0; is_long_enough && i < view->impairments.count; i++) {
        const struct impairment *fault = &view->impairments.items[i];
        if (repeats_already(view, spec, fault, axis, length, period))
            continue;
        is_long_enough = period >= shortest_allowed(view, fault, axis, scale);
        APPEND(places, coordinate_of(spec, fault->link, axis) % length);
    }
    sort_unique(&places);
    bool does = is_long_enough && keeps_apart(&places, length, period);
    free(places.items);
    return does;
}

static int period_along(const struct network_view *view, const struct podsim_topology_spec *spec,
                        int axis, int length, int step, double scale)
{
    int period = MAX(ACROSS, (int)(scale * ACROSS));
    while (period < length && (length % period != 0 || period % step != 0 ||
                               !serves(view, spec, axis, length, period, scale)))
        period++;
    return MIN(period, length);
}

/* A twist moves half way along each long axis, so the short ones repeat only if that does. */
static void respect_twists(const struct podsim_shape *shape, struct fold *fold)
{
    bool repeats = true;
    for (int axis = 0; axis < PODSIM_AXES; axis++)
        repeats &=
            !is_long_axis(shape, axis) || shape->size[axis] / 2 % fold->period.along[axis] == 0;
    for (int axis = 0; !repeats && axis < PODSIM_AXES; axis++)
        if (!is_long_axis(shape, axis))
            fold->period.along[axis] = shape->size[axis];
}

struct fold fault_period_find(const struct network_view *view,
                              const struct podsim_topology_spec *spec, struct fold exact,
                              struct fold healthy, double scale)
{
    for (int axis = 0; axis <= ISLANDS; axis++) {
        int *period = shift_component(&exact.period, axis);
        *period =
            period_along(view, spec, axis, *period, *shift_component(&healthy.period, axis), scale);
    }
    if (spec->twisted)
        respect_twists(&spec->shape, &exact);
    return exact;
}

static int in_first_period(const struct podsim_topology_spec *spec, const struct fold *fold,
                           int chip)
{
    return shifted_chip(spec, chip, fold_shift(fold, spec, chip));
}

struct network_view fault_period_view(const struct network_view *view,
                                      const struct podsim_topology_spec *spec, struct fold fold)
{
    g_autofree int *fault_at = allocate((size_t)spec->chips * PODSIM_PORTS, sizeof *fault_at);
    for (size_t i = 0; i < view->impairments.count; i++) {
        int link = (int)view->impairments.items[i].link;
        fault_at[podsim_link(in_first_period(spec, &fold, podsim_link_chip(link)),
                             podsim_link_port(link))] = (int)i + 1;
    }
    struct network_view repeated = network_view_copy(view);
    repeated.impairments.count = 0;
    for (int chip = 0; chip < spec->chips; chip++) {
        int first = in_first_period(spec, &fold, chip);
        for (enum podsim_port port = 0; port < PODSIM_PORTS; port++) {
            int index = fault_at[podsim_link(first, port)] - 1;
            if (index < 0)
                continue;
            struct impairment copy = view->impairments.items[index];
            copy.link = podsim_link(chip, port);
            APPEND(repeated.impairments, copy);
        }
    }
    return repeated;
}

int fault_period_real_chip(const struct network_view *view, const struct podsim_topology_spec *spec,
                           struct fold fold, int chip)
{
    int nearest = chip;
    int least = INT_MAX;
    for (size_t i = 0; i < view->impairments.count; i++) {
        int faulty = podsim_link_chip((int)view->impairments.items[i].link);
        struct shift shift = shift_between(spec, faulty, chip);
        int distance = 0;
        for (int axis = 0; axis <= ISLANDS; axis++) {
            int *offset = shift_component(&shift, axis);
            *offset = offset_within(0, *offset, *shift_component(&fold.period, axis));
            distance += abs(*offset);
        }
        if (distance < least) {
            least = distance;
            nearest = shifted_chip(spec, faulty, shift);
        }
    }
    return nearest;
}

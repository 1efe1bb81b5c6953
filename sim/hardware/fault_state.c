#include "sim/hardware/fault_state.h"

#include <stdlib.h>

/* These are shares that remain. For all other verbs, more is worse. */
static bool is_share(enum fault_kind kind)
{
    return kind == FAULT_HEALTH || kind == FAULT_DEGRADE;
}

bool is_worse(enum fault_kind kind, double value, double than)
{
    return is_share(kind) ? value < than : value > than;
}

static void drop(struct effect **link)
{
    struct effect *dropped = *link;
    *link = dropped->next;
    free(dropped);
}

static bool supersedes(enum fault_kind kind, uint64_t occurrence, const struct effect *old)
{
    if (kind == FAULT_REPAIR)
        return old->kind == FAULT_FAIL || old->kind == FAULT_DRAIN || old->kind == FAULT_STATUS ||
               is_share(old->kind);
    return (occurrence & old->occurrence & LASTING) && old->kind == kind;
}

void effects_add(struct effect **list, enum fault_kind kind, double value, uint64_t occurrence)
{
    for (struct effect **link = list; *link;) {
        if (supersedes(kind, occurrence, *link))
            drop(link);
        else
            link = &(*link)->next;
    }
    if (kind != FAULT_REPAIR)
        *list = duplicate(&(struct effect){*list, kind, value, occurrence}, 1, sizeof **list);
}

void effects_undo(struct effect **list, uint64_t occurrence)
{
    while (*list && (*list)->occurrence != occurrence)
        list = &(*list)->next;
    if (*list)
        drop(list);
}

void effects_clear(struct effect **list)
{
    while (*list)
        drop(list);
}

double effects_value(const struct effect *list, enum fault_kind kind)
{
    double worst = is_share(kind) ? 1 : 0;
    for (; list; list = list->next)
        if (list->kind == kind && is_worse(kind, list->value, worst))
            worst = list->value;
    return worst;
}

bool effects_include(const struct effect *list, enum fault_kind kind, uint64_t occurrence)
{
    while (list && (list->kind != kind || list->occurrence != occurrence))
        list = list->next;
    return list;
}

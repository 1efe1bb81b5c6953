/* What a fault affects: chip:17, chip:(1,2,3), host:0-7, link:17+x, dcn and so on. */
#ifndef SIM_HARDWARE_TARGET_H
#define SIM_HARDWARE_TARGET_H

#include "sim/hardware/pods.h"

/* The units numbered first, first + stride, and so on: `count` of them. */
struct target {
    enum unit unit;
    int first;
    int stride;
    int count;
};

/* A kind alone, such as "host", means every one, if `may_be_all`. The caller adds the place to an
 * error. */
bool target_parse(const struct pods *pods, const char *text, bool may_be_all, struct target *out,
                  struct podsim_error *err);

/* A chip by its number, or by its coordinates in the first pod. */
bool chip_parse(const struct pods *pods, const char *text, int *out, struct podsim_error *err);

static inline int target_unit(const struct target *target, int index)
{
    return target->first + index * target->stride;
}

/* One unit of it alone. */
static inline struct target target_part(const struct target *target, int index)
{
    return (struct target){target->unit, target_unit(target, index), 1, 1};
}

/* Each replaces the list by the target's chips or links, in ascending order. */
void target_chips(const struct pods *pods, const struct target *target, struct int_list *chips);
void target_links(const struct pods *pods, const struct target *target, struct int_list *links);

/* As target_parse reads it. */
struct short_text show_target(const struct target *target);

#endif

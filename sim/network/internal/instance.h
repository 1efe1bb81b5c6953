/* One collective by one algorithm, on one view. */
#ifndef SIM_NETWORK_INTERNAL_INSTANCE_H
#define SIM_NETWORK_INTERNAL_INSTANCE_H

#include "collective/algorithms.h"
#include "sim/network/network_view.h"

struct collective_instance {
    const struct network_view *view;
    const struct podsim_layout *layout;
    const struct podsim_algorithm *algorithm;
    const struct podsim_call *call;
    struct graph_cache *graph_cache; /* or NULL */
    bool recurs;                     /* a run may ask about thousands like it */
};

static inline int instance_ranks(const struct collective_instance *instance)
{
    return podsim_group_ranks(&instance->layout->group);
}

/* Of the first team; rank 0 if the operation has none. */
static inline int instance_root(const struct collective_instance *instance)
{
    const struct podsim_call *call = instance->call;
    return podsim_operation_has_root(call->operation)
               ? podsim_team_member(&instance->layout->group, call, 0, call->root)
               : 0;
}

static inline bool instance_is_all_to_all(const struct collective_instance *instance)
{
    return instance->call->operation == PODSIM_ALL_TO_ALL ||
           instance->call->operation == PODSIM_ALL_TO_ALL_V;
}

static inline bool instance_is_all_to_all_by_axes(const struct collective_instance *instance)
{
    return instance->algorithm == &podsim_torus && instance_is_all_to_all(instance);
}

static inline bool instance_plan(const struct collective_instance *instance, int rank,
                                 struct podsim_plan *plan, struct podsim_error *err)
{
    return podsim_plan_build(instance->algorithm, instance->call, &instance->layout->group, rank,
                             plan, err);
}

/* For a collective that has run out of things to do before it has finished. */
static inline bool fail_for_deadlock(const struct podsim_algorithm *algorithm,
                                     struct podsim_error *err)
{
    return podsim_fail(err, PODSIM_ILLEGAL_DECISION, "%s: its ranks wait for each other for ever",
                       algorithm->name);
}

/* Of the message that a step sends or receives. */
static inline double instance_message_bytes(const struct collective_instance *instance,
                                            const struct podsim_step *step)
{
    return (double)podsim_type_size(instance->call->type) *
           (double)podsim_range_elements(step->action == PODSIM_SEND ? &step->from : &step->to);
}

/* That a step reads and writes; 0 where memory is free. */
static inline double instance_memory_bytes(const struct collective_instance *instance,
                                           const struct podsim_step *step)
{
    return instance->view->memory_bytes_per_s > 0
               ? (double)podsim_type_size(instance->call->type) * podsim_step_memory_elements(step)
               : 0;
}

#endif

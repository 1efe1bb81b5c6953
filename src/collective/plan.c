#include "collective/steps.h"

#include <limits.h>
#include <stdlib.h>

uint64_t podsim_range_elements(const struct podsim_range *range)
{
    uint64_t elements = range->length;
    for (int depth = 0; depth < PODSIM_RANGE_DEPTH; depth++)
        if (range->repeat[depth].count > 1)
            elements *= range->repeat[depth].count;
    return elements;
}

double podsim_step_memory_elements(const struct podsim_step *step)
{
    if (step->action != PODSIM_FOLD && step->action != PODSIM_COPY &&
        step->action != PODSIM_COMBINE)
        return 0;
    double written = (double)podsim_range_elements(&step->to);
    double read = (double)podsim_range_elements(&step->from);
    return written + (step->action == PODSIM_FOLD ? 2 * read : read);
}

void podsim_plan_release(struct podsim_plan *plan)
{
    free(plan->steps);
    *plan = (struct podsim_plan){0};
}

static bool grow(struct podsim_plan *plan)
{
    if (plan->capacity > INT_MAX / 4)
        return false;
    int capacity = 2 * plan->capacity + 16;
    struct podsim_step *steps = realloc(plan->steps, capacity * sizeof *steps);
    if (!steps)
        return false;
    plan->steps = steps;
    plan->capacity = capacity;
    return true;
}

static int append(struct podsim_plan *plan, int after, int also_after, struct podsim_step step)
{
    bool is_full = plan->max_steps > 0 && plan->count >= plan->max_steps;
    if (plan->exhausted || is_full || (plan->count == plan->capacity && !grow(plan))) {
        plan->exhausted = true;
        return PODSIM_AT_ONCE;
    }
    step.after[0] = after;
    step.after[1] = also_after;
    plan->steps[plan->count] = step;
    return plan->count++;
}

int podsim_plan_send(struct podsim_plan *plan, int after, int peer, struct podsim_tag tag,
                     struct podsim_range from)
{
    return append(plan, after, PODSIM_AT_ONCE,
                  (struct podsim_step){PODSIM_SEND, peer, tag, .from = from});
}

int podsim_plan_receive(struct podsim_plan *plan, int after, int peer, struct podsim_tag tag,
                        struct podsim_range to)
{
    return append(plan, after, PODSIM_AT_ONCE,
                  (struct podsim_step){PODSIM_RECEIVE, peer, tag, .to = to});
}

int podsim_plan_fold(struct podsim_plan *plan, int after, int peer, struct podsim_tag tag,
                     struct podsim_range from, struct podsim_range to)
{
    return append(plan, after, PODSIM_AT_ONCE,
                  (struct podsim_step){PODSIM_FOLD, peer, tag, .from = from, .to = to});
}

int podsim_plan_copy(struct podsim_plan *plan, int after, struct podsim_range from,
                     struct podsim_range to)
{
    return append(plan, after, PODSIM_AT_ONCE,
                  (struct podsim_step){PODSIM_COPY, .from = from, .to = to});
}

int podsim_plan_combine(struct podsim_plan *plan, int after, struct podsim_range from,
                        struct podsim_range to)
{
    return append(plan, after, PODSIM_AT_ONCE,
                  (struct podsim_step){PODSIM_COMBINE, .from = from, .to = to});
}

int podsim_plan_join(struct podsim_plan *plan, int first, int second)
{
    if (first == PODSIM_AT_ONCE || first == second)
        return second;
    if (second == PODSIM_AT_ONCE)
        return first;
    return append(plan, first, second, (struct podsim_step){.action = PODSIM_JOIN});
}

struct podsim_range podsim_plan_scratch(struct podsim_plan *plan, uint64_t length)
{
    struct podsim_range range = {PODSIM_SCRATCH, plan->length[PODSIM_SCRATCH], .length = length};
    plan->length[PODSIM_SCRATCH] += length;
    return range;
}

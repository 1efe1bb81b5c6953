#include "sim/workload/workload_types.h"

#include "sim/workload/fixed/fixed.h"
#include "sim/workload/steps/steps.h"
#include "sim/workload/training/train_job.h"

#include <string.h>

const struct workload_type *const workload_types[] = {
    &fixed_workload,
    &steps_workload,
    &training_workload,
    NULL,
};

static bool is_first_to_have(const struct workload_type *const *type, const char *path)
{
    for (const struct workload_type *const *other = workload_types; other < type; other++)
        if (workload_metric_index(*other, path) >= 0)
            return false;
    return true;
}

const struct metric *workload_metric_at(size_t index)
{
    for (const struct workload_type *const *type = workload_types; *type; type++)
        for (int i = 0; i < (*type)->metric_count; i++)
            if (is_first_to_have(type, (*type)->metrics[i].path) && index-- == 0)
                return &(*type)->metrics[i];
    return NULL;
}

int workload_metric_index(const struct workload_type *type, const char *path)
{
    int index = type->metric_count - 1;
    while (index >= 0 && strcmp(type->metrics[index].path, path) != 0)
        index--;
    return index;
}

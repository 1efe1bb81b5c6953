#include "sim/workload/workload_types.h"

#include "sim/workload/fixed/fixed.h"
#include "sim/workload/program/program_job.h"
#include "sim/workload/serving/serve_job.h"
#include "sim/workload/steps/steps.h"
#include "sim/workload/training/train_job.h"
#include "support/names.h"

const struct workload_type *const workload_types[] = {
    &fixed_workload,   &steps_workload,   &training_workload,
    &serving_workload, &program_workload, NULL,
};

const struct workload_type *workload_type_of(const struct field *job)
{
    const struct workload_type *const *type = workload_types;
    while (*type && !field_key(job, (*type)->key).json)
        type++;
    return *type;
}

static void list_keys(struct key_list *list)
{
    for (const struct workload_type *const *type = workload_types; *type; type++) {
        for (const struct key_spec *key = (*type)->keys->keys; key->name; key++) {
            if (find_name(list->names, key->name) >= 0)
                continue;
            list->items[list->count] = key;
            list->names[list->count++] = key->name;
        }
    }
}

const struct key_spec *workload_key_at(size_t index)
{
    static struct key_list list; /* kept, since every job is checked against it */
    if (list.count == 0)
        list_keys(&list);
    return index < list.count ? list.items[index] : NULL;
}

bool workload_keys_agree(const char *a, const char *b)
{
    for (const struct workload_type *const *type = workload_types; *type; type++)
        if (keys_find((*type)->keys, a) && keys_find((*type)->keys, b))
            return true;
    return false;
}

static bool is_first_to_have(const struct workload_type *const *type, const struct metric *metric)
{
    for (const struct workload_type *const *other = workload_types; other < type; other++)
        if (workload_metric_index(*other, metric) >= 0)
            return false;
    return true;
}

const struct metric *workload_metric_at(size_t index)
{
    for (const struct workload_type *const *type = workload_types; *type; type++)
        for (const struct metric *const *metric = (*type)->metrics; metric && *metric; metric++)
            if (is_first_to_have(type, *metric) && index-- == 0)
                return *metric;
    return NULL;
}

int workload_metric_index(const struct workload_type *type, const struct metric *metric)
{
    for (int i = 0; type->metrics && type->metrics[i]; i++)
        if (type->metrics[i] == metric)
            return i;
    return -1;
}

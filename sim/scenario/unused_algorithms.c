/* Loading an algorithm does not choose it, which is easy to forget. */
#include "sim/scenario/warnings.h"

#include "sim/plugin/catalog.h"
#include "support/sanitize.h"

static bool step_names(const struct step *step, const void *algorithm)
{
    for (int i = 0; step && i < step->count; i++)
        for (int j = 0; j < step->phases[i].stream_count; j++)
            if (step->phases[i].streams[j].collective->algorithm == algorithm)
                return true;
    return false;
}

static bool is_used(const struct scenario *scenario, const void *algorithm)
{
    const struct scheduling *set = &scenario->scheduling;
    if (set->selection == algorithm || set->placement == algorithm || set->queue == algorithm)
        return true;
    for (size_t i = 0; i < scenario->workloads.count; i++)
        if (step_names(scenario->workloads.items[i]->traits.written_step, algorithm) ||
            scenario->workloads.items[i]->traits.algorithm == algorithm)
            return true;
    return false;
}

void warn_of_unused_algorithms(struct scenario *scenario)
{
    static const char *const advice[] = {
        [KIND_STRATEGY] = "choose it with --set scheduler.selection=",
        [KIND_PLACEMENT] = "choose it with --set scheduler.placement=",
        [KIND_POLICY] = "choose it with --set scheduler.queue=",
        [KIND_COLLECTIVE] = "no job's step has the algorithm ",
    };
    const struct user_algorithm *entry;
    for (size_t i = 0; (entry = catalog_user_algorithm_at(i)); i++)
        if (!is_used(scenario, &entry->registered))
            APPEND(scenario->warnings,
                   (struct scenario_warning){format_text("%s: %s has no effect: %s%s",
                                                         sanitize_path(scenario->file).text,
                                                         entry->title, advice[entry->kind],
                                                         algorithm_name(&entry->registered)),
                                             .is_idle = true});
}

#include "analysis/study/precision.h"

#include "analysis/study/verdict.h"

#include <math.h>
#include <string.h>

/* An early variance is a poor guide to a distant goal, and tiny rounds would leave workers idle. */
static const double least_growth = 1.1;
static const double most_growth = 4;

static const char *const precise_by_default[] = {"jobs.wait_s.mean", "utilization",
                                                 "runtime_goodput", "fleet_goodput"};

/* Each `excess` is the half-width of an interval over the widest that will do. */
static double excess_of_mean(const struct study *study, const struct point *point, const char *path)
{
    struct estimate estimate = point_estimate(study, point, path);
    double size = fabs(estimate.mean);
    if (study->is_paired) { /* a difference may be zero, so the means give the scale */
        size = fmax(point_estimate(study, &study->points.items[0], path).mean,
                    point_estimate(study, &study->points.items[1], path).mean);
        estimate = paired_estimate(study, path);
    }
    if (estimate.count == 0 || half_width(estimate) == 0)
        return 0;
    return estimate.count == 1 ? INFINITY
                               : half_width(estimate) / (study->options.precision * size);
}

static double excess_of_chance(const struct study *study, const struct point *point,
                               const struct expectation *it)
{
    struct estimate chance = judge_expectation(study, point, it).chance;
    double excess = half_width(chance) / study->options.precision;
    if (chance.mean < 1 || it->chance == 1 || !is_too_few(study, point, it))
        return excess;
    return fmax(excess,
                sqrt(trials_to_show(it->chance, study->options.confidence) / (double)chance.count));
}

static const struct expectation *chance_for(const struct point *point, const char *path)
{
    for (size_t i = 0; i < point->expectations.count; i++) {
        const struct expectation *it = &point->expectations.items[i];
        if (!isnan(it->chance) && strcmp(it->metric.path, path) == 0)
            return it;
    }
    return NULL;
}

static double worst_excess(const struct study *study, const struct point *point)
{
    double worst = 0;
    if (study->options.metric_count > 0) {
        for (size_t i = 0; i < study->shown.count; i++)
            worst = fmax(worst, excess_of_mean(study, point, study->shown.items[i].path));
        return worst;
    }
    size_t named = point->expectations.tolerances.count;
    for (size_t i = 0; i < named; i++) {
        const char *path = point->expectations.tolerances.items[i].metric.path;
        const struct expectation *chance = study->is_paired ? NULL : chance_for(point, path);
        worst = fmax(worst, chance ? excess_of_chance(study, point, chance)
                                   : excess_of_mean(study, point, path));
    }
    for (size_t i = 0; named == 0 && i < LENGTH(precise_by_default); i++)
        worst = fmax(worst, excess_of_mean(study, point, precise_by_default[i]));
    return worst;
}

size_t replications_wanted(const struct study *study, const struct point *point)
{
    double excess = worst_excess(study, point);
    if (excess <= 1)
        return point->runs.count;
    double growth = fmin(fmax(excess * excess, least_growth), most_growth);
    return (size_t)ceil(growth * (double)point->runs.count);
}

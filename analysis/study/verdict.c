#include "analysis/study/verdict.h"

#include <math.h>
#include <string.h>

const char *const verdict_names[] = {"met", "unsure", "missed", "failed"};

/* A run that is stuck stops early, though its jobs would never end. */
static bool never_ends(const struct replication *run, const struct expectation *expectation)
{
    return run->end_reason == END_STUCK && isfinite(expectation->max) &&
           strcmp(expectation->metric.path, "end_s") == 0;
}

/* Its unfinished jobs would wait for ever, but count only until then. */
static bool hides_waits(const struct study *study, const struct replication *run,
                        const struct expectation *expectation)
{
    const struct metric_ref *metric = &expectation->metric;
    if (run->end_reason != END_STUCK || isinf(expectation->max) ||
        !strstr(metric->spec->path, "wait_s"))
        return false;
    struct metric_ref ref =
        metric_ref_of(&metric_at_path("jobs.unfinished")->metric, metric->grouping, metric->group);
    double unfinished = sample_value(&run->sample, metric_named(&study->metrics, ref.path));
    metric_ref_release(&ref);
    return unfinished > 0;
}

static bool meets(const struct study *study, const struct replication *run,
                  const struct expectation *expectation)
{
    const struct indexed_metric *metric = metric_named(&study->metrics, expectation->metric.path);
    return !never_ends(run, expectation) && !hides_waits(study, run, expectation) &&
           expectation_admits(expectation, sample_value(&run->sample, metric));
}

/* A replication that failed counts as a miss. */
static struct estimate chance_of(const struct study *study, const struct point *point,
                                 const struct expectation *expectations, size_t count)
{
    size_t successes = 0;
    for (size_t i = 0; i < point->runs.count; i++) {
        bool met = point->runs.items[i].has_results;
        for (size_t j = 0; met && j < count; j++)
            met = meets(study, &point->runs.items[i], &expectations[j]);
        successes += met;
    }
    size_t trials = point_results(point) + point_failures(point);
    struct estimate chance = estimate_chance(successes, trials, study->options.confidence);
    if (!point->is_random && (successes == 0 || successes == trials))
        chance.low = chance.high = chance.mean;
    return chance;
}

bool is_too_few(const struct study *study, const struct point *point,
                const struct expectation *expectation)
{
    return point->is_random && !isnan(expectation->chance) &&
           (double)point->runs.count <
               trials_to_show(expectation->chance, study->options.confidence);
}

/* No metric is negative and no fraction is above 1, wherever an interval may reach. */
static enum study_verdict judge_mean(const struct expectation *it, struct estimate value)
{
    if (isnan(value.low))
        return VERDICT_UNSURE;
    double low = fmax(value.low, 0);
    double high = it->metric.spec->unit == METRIC_FRACTION ? fmin(value.high, 1) : value.high;
    if (expectation_admits(it, low) && expectation_admits(it, high))
        return VERDICT_MET;
    if (it->max == 0) /* one replication above zero proves that */
        return VERDICT_MISSED;
    return high < it->min || low > it->max ? VERDICT_MISSED : VERDICT_UNSURE;
}

static enum study_verdict judge_chance(double wanted, struct estimate chance, bool too_few)
{
    if (chance.low >= wanted || (too_few && chance.mean == 1 && chance.count > 1))
        return VERDICT_MET;
    return chance.high < wanted ? VERDICT_MISSED : VERDICT_UNSURE;
}

struct expectation_result judge_expectation(const struct study *study, const struct point *point,
                                            const struct expectation *expectation)
{
    struct expectation_result it = {
        .value = point_estimate(study, point, expectation->metric.path),
        .chance = chance_of(study, point, expectation, 1),
    };
    it.missing = point_results(point) - it.value.count;
    bool is_too_low = false;
    for (size_t i = 0; i < point->runs.count; i++) {
        it.stuck += never_ends(&point->runs.items[i], expectation);
        is_too_low = is_too_low || hides_waits(study, &point->runs.items[i], expectation);
    }
    if (isnan(expectation->chance)) {
        bool has_mean = it.missing == 0 && it.stuck == 0;
        it.holds = has_mean && expectation_admits(expectation, it.value.mean);
        it.verdict = !has_mean || is_too_low ? VERDICT_MISSED : judge_mean(expectation, it.value);
    } else {
        it.holds = it.chance.mean >= expectation->chance * (1 - METRIC_ROUNDING);
        it.verdict =
            judge_chance(expectation->chance, it.chance, is_too_few(study, point, expectation));
    }
    return it;
}

enum study_verdict judge_point(const struct study *study, const struct point *point)
{
    enum study_verdict worst = point_failures(point) > 0 ? VERDICT_FAILED : VERDICT_MET;
    for (size_t i = 0; i < point->expectations.count; i++) {
        enum study_verdict own =
            judge_expectation(study, point, &point->expectations.items[i]).verdict;
        worst = own > worst ? own : worst;
    }
    return worst;
}

struct estimate point_chance(const struct study *study, const struct point *point)
{
    return chance_of(study, point, point->expectations.items, point->expectations.count);
}

const struct point *first_met(const struct study *study, size_t first, size_t count)
{
    for (size_t i = first; i < first + count; i++)
        if (judge_point(study, &study->points.items[i]) == VERDICT_MET)
            return &study->points.items[i];
    return NULL;
}

#include "analysis/study/verdict.h"

#include "analysis/results/number_text.h"
#include "analysis/study/entries.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *const verdict_names[] = {"met", "unsure", "missed", "failed", "dearer"};

static enum flattery flattery_in(const struct replication *run,
                                 const struct expectation *expectation,
                                 struct indexed_metric metric)
{
    if (run->end_reason != END_STUCK || !metric.group)
        return FLATTERS_NOTHING;
    const struct metric *unfinished = &metric_at_path("jobs.unfinished")->metric;
    return stuck_run_flatters(expectation,
                              sample_value(&run->sample, metric_in(metric.group, unfinished)));
}

/* The expectation's metric, and for a * with two limits, its other extreme too. Returns how many.
 */
static size_t limited_metrics(const struct study *study, const struct expectation *it,
                              struct indexed_metric metrics[2])
{
    metrics[0] = metrics[1] = metric_named(&study->metrics, it->metric.path);
    metrics[0].takes_lowest = it->metric.lowest_is_worst;
    metrics[1].takes_lowest = !it->metric.lowest_is_worst;
    return has_star(&it->metric) && isfinite(it->min) && isfinite(it->max) ? 2 : 1;
}

static bool meets(const struct study *study, const struct replication *run,
                  const struct expectation *expectation)
{
    struct indexed_metric metrics[2];
    size_t count = limited_metrics(study, expectation, metrics);
    bool met = flattery_in(run, expectation, metrics[0]) == FLATTERS_NOTHING;
    for (size_t i = 0; met && i < count; i++)
        met = expectation_admits(expectation, sample_value(&run->sample, metrics[i]));
    return met;
}

/* A replication that failed counts as a miss. */
static struct estimate chance_of(const struct study *study, const struct point *point,
                                 const struct expectation *expectations, size_t count,
                                 bool may_starve)
{
    size_t successes = 0;
    for (size_t i = 0; i < point->runs.count; i++) {
        bool met =
            point->runs.items[i].has_results && (may_starve || point->runs.items[i].starved == 0);
        for (size_t j = 0; met && j < count; j++)
            met = meets(study, &point->runs.items[i], &expectations[j]);
        successes += met;
    }
    size_t trials = point_results(point) + point_failures(point);
    struct estimate chance = estimate_chance(successes, trials, study->options.confidence);
    bool is_certain = !point->is_random && (successes == 0 || successes == trials);
    return is_certain ? estimate_exactly(chance) : chance;
}

bool is_too_few(const struct study *study, const struct point *point,
                const struct expectation *expectation)
{
    return point->is_random && !isnan(expectation->chance) &&
           (double)point->runs.count <
               trials_to_show(expectation->chance, study->options.confidence);
}

static enum study_verdict judge_mean(const struct expectation *it, struct estimate value)
{
    if (isnan(value.low))
        return VERDICT_UNSURE;
    if (expectation_admits(it, value.low) && expectation_admits(it, value.high))
        return VERDICT_MET;
    if (it->max == 0) /* one replication above zero proves that */
        return VERDICT_MISSED;
    return value.high < it->min || value.low > it->max ? VERDICT_MISSED : VERDICT_UNSURE;
}

static enum study_verdict judge_chance(double wanted, struct estimate chance)
{
    if (chance.low >= wanted)
        return VERDICT_MET;
    return chance.high < wanted ? VERDICT_MISSED : VERDICT_UNSURE;
}

static bool share_holds(const struct expectation *it, double share)
{
    return share >= it->chance * (1 - METRIC_ROUNDING);
}

static struct expectation_result judge_metric(const struct study *study, const struct point *point,
                                              const struct expectation *expectation,
                                              struct indexed_metric metric)
{
    struct expectation_result it = {
        .value = metric_estimate(study, point, metric),
        .chance = chance_of(study, point, expectation, 1, true),
    };
    it.missing = point_results(point) - it.value.count;
    bool is_too_low = false;
    for (size_t i = 0; i < point->runs.count; i++) {
        enum flattery flattery = flattery_in(&point->runs.items[i], expectation, metric);
        it.stuck += flattery == FLATTERS_END;
        is_too_low = is_too_low || flattery == FLATTERS_WAITS;
    }
    if (isnan(expectation->chance)) {
        bool has_mean = it.missing == 0 && it.stuck == 0;
        it.holds = has_mean && expectation_admits(expectation, it.value.mean);
        it.verdict = !has_mean || is_too_low ? VERDICT_MISSED : judge_mean(expectation, it.value);
    } else {
        it.holds = share_holds(expectation, it.chance.mean);
        it.verdict = judge_chance(expectation->chance, it.chance);
    }
    return it;
}

/* The replications that the entry misses. One in which it has no value is passed over. */
static size_t count_misses(const struct point *point, const struct expectation *it,
                           struct indexed_metric entry)
{
    size_t misses = 0;
    for (size_t i = 0; i < point->runs.count; i++) {
        const struct replication *run = &point->runs.items[i];
        double value = sample_value(&run->sample, entry);
        misses += flattery_in(run, it, entry) != FLATTERS_NOTHING ||
                  (!isnan(value) && !expectation_admits(it, value));
    }
    return misses;
}

/* An entry that few replications have may miss in them all, and hardly move the mean of the worst.
 * So its own mean counts in the result too. */
static bool judge_entry(const struct study *study, const struct point *point,
                        const struct expectation *it, struct indexed_metric entry,
                        struct expectation_result *result)
{
    struct estimate value = metric_estimate(study, point, entry);
    if (value.count == 0 || expectation_admits(it, value.mean))
        return true;
    result->holds = false;
    result->verdict = MAX(result->verdict, judge_mean(it, value));
    return false;
}

static void judge_entries(const struct study *study, const struct point *point,
                          const struct expectation *it, struct expectation_result *result)
{
    struct entries entries = entries_at(study, point, 1, &it->metric);
    size_t most = 0;
    for (size_t i = 0; i < entries.count; i++) {
        size_t misses = count_misses(point, it, entries.items[i]);
        if (misses == 0)
            continue;
        bool holds = isnan(it->chance)
                         ? judge_entry(study, point, it, entries.items[i], result)
                         : share_holds(it, 1 - (double)misses / (double)point_results(point));
        if (!result->misses_alone && (!holds || misses > most)) {
            result->first_miss = entries.items[i];
            result->misses_alone = !holds;
            most = misses;
        }
    }
    if (result->holds && result->verdict != VERDICT_MISSED)
        result->first_miss = (struct indexed_metric){0};
    free(entries.items);
}

struct expectation_result judge_expectation(const struct study *study, const struct point *point,
                                            const struct expectation *expectation)
{
    struct indexed_metric metrics[2];
    size_t count = limited_metrics(study, expectation, metrics);
    struct expectation_result it = judge_metric(study, point, expectation, metrics[0]);
    if (count > 1) {
        struct expectation_result other = judge_metric(study, point, expectation, metrics[1]);
        if (other.verdict > it.verdict || (other.verdict == it.verdict && it.holds > other.holds))
            it = other;
    }
    if (has_star(&expectation->metric))
        judge_entries(study, point, expectation, &it);
    return it;
}

json_t *first_miss_document(const struct expectation_result *result)
{
    g_autofree char *path = result->first_miss.group ? indexed_path(result->first_miss) : NULL;
    return path ? json_string(path) : json_null();
}

bool point_starves(const struct point *point)
{
    return point_starved(point) > 0 && !limits_unfinished_jobs(&point->expectations);
}

struct short_text show_starved(const struct point *point)
{
    return show_format("%s starved", show_counted(point_starved(point), "job").text);
}

enum study_verdict judge_point(const struct study *study, const struct point *point)
{
    if (point_failures(point) > 0)
        return VERDICT_FAILED;
    if (point->standing.is_dearer)
        return VERDICT_DEARER;
    enum study_verdict worst = point_starves(point) ? VERDICT_MISSED : VERDICT_MET;
    for (size_t i = 0; i < point->expectations.count; i++) {
        enum study_verdict own =
            judge_expectation(study, point, &point->expectations.items[i]).verdict;
        worst = own > worst ? own : worst;
    }
    return worst;
}

struct estimate point_chance(const struct study *study, const struct point *point)
{
    return chance_of(study, point, point->expectations.items, point->expectations.count,
                     limits_unfinished_jobs(&point->expectations));
}

static bool is_time_of_jobs(const char *path)
{
    return strstr(path, "wait_s") || strstr(path, "turnaround_s") || strstr(path, "slowdown") ||
           strcmp(path, "end_s") == 0;
}

/* Utilisation counts chips that are held for nothing, as when work is lost and done again. */
static const char *utilization_caveat(const struct study *study, const char *path)
{
    g_autofree char *productive =
        format_text("%.*sfleet_goodput", (int)(strlen(path) - strlen("utilization")), path);
    double change = paired_estimate(study, path).mean;
    double wasted = change - paired_estimate(study, productive).mean;
    if (fabs(change) <= METRIC_ROUNDING || !(wasted / change > 0.5))
        return NULL;
    return change > 0 ? "mostly from wasted work" : "mostly from less waste";
}

const char *comparison_caveat(const struct study *study, const struct metric_ref *metric)
{
    if (strcmp(metric->spec->path, "utilization") == 0)
        return utilization_caveat(study, metric->path);
    if (!is_time_of_jobs(metric->spec->path))
        return NULL;
    const struct point *a = &study->points.items[0];
    const struct point *b = &study->points.items[1];
    double change = paired_estimate(study, metric->path).mean;
    if (change * ((double)point_starved(b) - (double)point_starved(a)) < 0)
        return change < 0 ? "b starves more jobs" : "a starves more jobs";
    if (change * ((double)point_stuck(b) - (double)point_stuck(a)) < 0)
        return change < 0 ? "b gets stuck more often" : "a gets stuck more often";
    if (change * paired_estimate(study, "jobs.rejected").mean < 0)
        return change < 0 ? "b rejects more jobs" : "a rejects more jobs";
    return NULL;
}

const struct point *first_met(const struct study *study, size_t first, size_t count)
{
    for (size_t i = first; i < first + count; i++)
        if (judge_point(study, &study->points.items[i]) == VERDICT_MET)
            return &study->points.items[i];
    return NULL;
}

#include "analysis/gate/gate.h"

#include "analysis/gate/baseline.h"
#include "analysis/study/documents.h"
#include "analysis/study/entries.h"
#include "analysis/study/estimate_text.h"
#include "analysis/study/verdict.h"
#include "support/document.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *const check_kind_names[] = {"runs", "expect", "baseline", "starvation"};

/* What the checks on one scenario are made from, and where they go. */
struct checker {
    const struct study *study;
    const struct point *point;
    const json_t *entry;
    size_t pairs;
    struct scenario_result *scenario;
};

static void add_check(const struct checker *checker, struct check_result check)
{
    APPEND(checker->scenario->checks, check);
    checker->scenario->misses += !check.met;
}

static struct estimate_text show_whole(size_t count)
{
    return show_with_margin(show_count((double)count), METRIC_NUMBER, (struct estimate){0});
}

static void check_runs(const struct checker *checker)
{
    const struct point *point = checker->point;
    size_t first = 0;
    while (first < point->runs.count && !point->runs.items[first].error)
        first++;
    if (first < point->runs.count)
        add_check(checker,
                  (struct check_result){CHECK_RUNS, "failed replications",
                                        .value = show_whole(point_failures(point)), .limit = "none",
                                        .reason = format_text("replication %zu failed: %s", first,
                                                              point->runs.items[first].error)});
}

static char *describe_missing(size_t missing, size_t replications)
{
    return format_text("it is null or missing in %zu of %zu replications", missing, replications);
}

/* NULL if its values explain the miss. */
static char *why_missed(const struct expectation_result *it, size_t replications)
{
    if (it->stuck > 0)
        return format_text("%zu of %zu replications got stuck, and would never end", it->stuck,
                           replications);
    return it->missing > 0 ? describe_missing(it->missing, replications) : NULL;
}

/* NULL if there are enough. A chance of 100% asks only that every replication meets the limits. */
static char *why_too_few(const struct checker *checker, const struct expectation *it)
{
    if (it->chance == 1 || !is_too_few(checker->study, checker->point, it))
        return NULL;
    return format_text(
        "%s cannot show a chance of %s; that takes %s",
        show_counted(checker->point->runs.count, "replication").text, show_share(it->chance).text,
        show_count(trials_to_show(it->chance, checker->study->options.confidence)).text);
}

static char *name_first_miss(const struct checker *checker, const struct expectation *expectation,
                             const struct expectation_result *it)
{
    g_autofree char *path = indexed_path(it->first_miss);
    struct expectation entry = *expectation;
    entry.value = metric_estimate(checker->study, checker->point, it->first_miss).mean;
    entry.met = !it->misses_alone;
    struct expectation_text words = expectation_show(&entry);
    if (!it->misses_alone)
        return format_text("%s misses most often, though no entry does alone; expected %s", path,
                           words.requirement);
    return format_text("%s is the first to miss, with a mean of %s; expected %s", path,
                       words.value.text, words.requirement);
}

static void check_expectation(const struct checker *checker, const struct expectation *expectation)
{
    struct expectation_result it = judge_expectation(checker->study, checker->point, expectation);
    size_t replications = point_results(checker->point);
    bool by_chance = !isnan(expectation->chance);
    struct expectation judged = *expectation;
    judged.value = it.value.mean;
    judged.met = by_chance || it.holds;
    struct expectation_text words = expectation_show(&judged);
    char *reason = it.holds ? why_too_few(checker, expectation) : why_missed(&it, replications);
    if (!it.holds && !reason && it.first_miss.group)
        reason = name_first_miss(checker, expectation, &it);
    struct check_result check = {
        CHECK_EXPECT,
        expectation->metric.path,
        it.holds && !reason,
        .value = show_with_margin(words.value, expectation->metric.spec->unit, it.value),
        .reason = reason,
        .details = limits_document(expectation),
    };
    if (by_chance)
        snprintf(check.value.text, sizeof check.value.text, "in %s of runs",
                 show_chance(it.chance).text);
    else
        check.coverage = show_coverage(it.value, checker->point->runs.count);
    snprintf(check.limit, sizeof check.limit, "%s", words.requirement);
    put(check.details, "value", estimate_document(it.value, replications));
    put(check.details, "share", estimate_document(it.chance, 0));
    if (has_star(&expectation->metric))
        put(check.details, "first_miss", it.holds ? json_null() : first_miss_document(&it));
    add_check(checker, check);
}

/* A metric's replications beside the baseline's. */
struct paired_stats {
    double before;
    struct estimate value;
    struct estimate change;
    size_t missing;        /* replications in which only the baseline has it */
    struct estimate saved; /* of a fall in utilisation, the part that had been wasted work */
};

/* `absent` stands for a value that is null or missing. */
static struct paired_stats pair_values(const struct checker *checker, const struct metric_ref *ref,
                                       double absent)
{
    const char *path = ref->path;
    struct indexed_metric metric = metric_named(&checker->study->metrics, path);
    const json_t *stored = entry_values(checker->entry, path);
    size_t pairs = checker->pairs;
    g_autofree double *olds = allocate(3 * pairs, sizeof *olds);
    double *news = olds + pairs;
    double *changes = news + pairs;
    struct paired_stats paired = {0};
    for (size_t i = 0; i < pairs; i++) {
        const json_t *number = json_array_get(stored, i);
        double old = json_is_number(number) ? json_number_value(number) : absent;
        double value = sample_value(&checker->point->runs.items[i].sample, metric);
        value = isnan(value) && checker->point->runs.items[i].has_results ? absent : value;
        paired.missing += isnan(value) && !isnan(old);
        changes[i] = fabs(value - old) <= METRIC_ROUNDING * fabs(old) ? 0 : value - old;
        olds[i] = isnan(value) ? NAN : old;
        news[i] = isnan(old) ? NAN : value;
    }
    double confidence = checker->study->options.confidence;
    paired.before = estimate_mean(olds, pairs, confidence).mean;
    paired.value =
        possible_value(checker->study, checker->point, ref, estimate_mean(news, pairs, confidence));
    paired.change = possible_change(ref, estimate_mean(changes, pairs, confidence));
    return paired;
}

/* A policy that wastes less work holds fewer chips for the same result, which is no regression. So
 * utilisation is blamed only for as much of its fall as fleet goodput shares. */
static struct paired_stats pair_with_baseline(const struct checker *checker,
                                              const struct metric_ref *ref, double absent)
{
    struct paired_stats paired = pair_values(checker, ref, absent);
    struct metric_ref productive;
    if (!productive_part_of(ref, &productive))
        return paired;
    struct estimate kept = pair_values(checker, &productive, NAN).change;
    double saved = fmin(kept.mean, 0) - paired.change.mean;
    if (kept.count > 0 && saved > METRIC_ROUNDING)
        paired.saved = (struct estimate){saved, .margin = kept.margin};
    metric_ref_release(&productive);
    return paired;
}

static char *why_incomparable(const struct checker *checker, const char *path,
                              struct paired_stats paired)
{
    if (paired.missing > 0)
        return describe_missing(paired.missing, checker->pairs);
    if (paired.change.count > 0)
        return NULL;
    return duplicate_text(entry_values(checker->entry, path)
                              ? "it is null or missing in the baseline"
                              : "the baseline lacks it; check --update adds it");
}

/* Without a stated allowance, a metric may be worse by the luck of the pairs, which one pair does
 * not show. Sizes are many and their counts are small, so they get that beside any allowance. */
static struct expectation limits_of(const struct tolerance *it, struct paired_stats paired,
                                    bool is_by_size)
{
    double allowed = fmax(it->worse_by * fabs(paired.before), it->worse_by_abs);
    if ((is_by_size || !it->has_allowance) && paired.change.count > 1)
        allowed += fmax(paired.change.margin, paired.saved.margin);
    if (it->better == BETTER_HIGHER)
        allowed += paired.saved.mean;
    struct estimate range = {paired.before, paired.before - allowed, paired.before + allowed,
                             .margin = allowed};
    range = estimate_within(range, 0, it->metric.spec->unit == METRIC_FRACTION ? 1 : INFINITY);
    return (struct expectation){
        it->metric,
        .min = it->better == BETTER_LOWER ? -INFINITY : range.low,
        .max = it->better == BETTER_HIGHER ? INFINITY : range.high,
        .value = paired.value.mean,
    };
}

static struct check_result judge_change(const struct checker *checker, const struct tolerance *it,
                                        bool is_by_size)
{
    struct paired_stats paired = pair_with_baseline(checker, &it->metric, is_by_size ? 0 : NAN);
    struct expectation limits = limits_of(it, paired, is_by_size);
    char *reason = why_incomparable(checker, it->metric.path, paired);
    limits.met = !reason && expectation_admits(&limits, limits.value);
    struct expectation_text words = expectation_show(&limits);
    struct check_result check = {
        CHECK_BASELINE,
        it->metric.path,
        limits.met,
        show_metric(it->metric.spec->unit, paired.before),
        show_with_margin(words.value, it->metric.spec->unit, (struct estimate){0}),
        show_change(it->metric.spec->unit, paired.change),
        show_coverage(paired.change, checker->pairs),
        .reason = reason,
        .lacks_tolerance = !it->has_allowance,
        .details = checked(json_pack(
            "{s:o, s:o, s:o, s:o, s:o, s:s, s:f, s:f}", "min", json_finite(limits.min), "max",
            json_finite(limits.max), "value", estimate_document(paired.value, checker->pairs),
            "baseline", json_finite(paired.before), "difference",
            estimate_document(paired.change, checker->pairs), "better", direction_names[it->better],
            "worse_by", it->worse_by, "worse_by_abs", it->worse_by_abs)),
    };
    bool is_eased = paired.saved.mean > 0 && it->better == BETTER_HIGHER;
    snprintf(check.limit, sizeof check.limit, "%s%s", isnan(paired.before) ? "" : words.limits,
             is_eased ? ", allowing for less waste" : "");
    return check;
}

static void release_check(struct check_result *check)
{
    free(check->reason);
    json_decref(check->details);
}

/* If the entry is worse than its own baseline, its check replaces that of the *. It is passed over
 * in the replications in which either side has no value. */
static bool replace_if_worse(const struct checker *checker, const struct tolerance *entry,
                             struct check_result *check)
{
    struct paired_stats paired = pair_with_baseline(checker, &entry->metric, NAN);
    struct expectation limits = limits_of(entry, paired, false);
    if (paired.change.count == 0 || expectation_admits(&limits, limits.value))
        return false;
    struct check_result own = judge_change(checker, entry, false);
    g_clear_pointer(&own.reason, free);
    own.reason = check_failure_text(&own);
    own.subject = check->subject;
    put(own.details, "first_miss", json_string(entry->metric.path));
    release_check(check);
    *check = own;
    return true;
}

/* The worst entry alone would hide another that has grown worse. The entries share one interval's
 * risk, or among many, one would always seem worse by luck. */
static void judge_entries(const struct checker *checker, const struct tolerance *star,
                          struct check_result *check)
{
    struct entries entries = entries_at(checker->study, checker->point, 1, &star->metric);
    struct study stricter = *checker->study;
    stricter.options.confidence =
        1 - (1 - stricter.options.confidence) / (double)MAX(entries.count, 1);
    struct checker each = *checker;
    each.study = &stricter;
    put(check->details, "first_miss", json_null());
    bool found = false;
    for (size_t i = 0; !found && i < entries.count; i++) {
        struct tolerance entry = *star;
        entry.metric =
            metric_ref_of(star->metric.spec, star->metric.grouping, entries.items[i].group->name);
        found = replace_if_worse(&each, &entry, check);
        metric_ref_release(&entry.metric);
    }
    free(entries.items);
}

static void check_change(const struct checker *checker, const struct tolerance *it, bool is_by_size)
{
    struct check_result check = judge_change(checker, it, is_by_size);
    if (has_star(&it->metric))
        judge_entries(checker, it, &check);
    add_check(checker, check);
}

static bool has_number(const json_t *values)
{
    for (size_t i = 0; i < json_array_size(values); i++)
        if (json_is_number(json_array_get(values, i)))
            return true;
    return false;
}

/* A later podsim may cover more metrics, which must not fail a baseline that is as good as ever. */
static void check_against_baseline(const struct checker *checker)
{
    struct coverage coverage = baseline_coverage(checker->study, checker->point);
    for (size_t i = 0; i < coverage.count; i++) {
        const char *path = coverage.items[i].metric.path;
        bool is_by_size = i >= coverage.first_by_size;
        if (i < coverage.named || is_by_size || has_number(entry_values(checker->entry, path)))
            check_change(checker, &coverage.items[i], is_by_size);
        else
            json_array_append_new(checker->scenario->skipped, json_string(path));
    }
    free(coverage.items);
}

/* Percentiles hide a few jobs that never start, and the rest then wait less. */
static void check_starvation(const struct checker *checker)
{
    if (!checker->entry && limits_unfinished_jobs(&checker->point->expectations))
        return;
    size_t starved = starved_in_first(checker->point, checker->pairs);
    double allowed = entry_starved(checker->entry, checker->pairs);
    struct check_result check = {
        CHECK_STARVATION,
        "starved jobs",
        (double)starved <= allowed,
        .value = show_whole(starved),
        .details = checked(json_pack("{s:I, s:f}", "jobs", (json_int_t)starved, "max", allowed)),
    };
    snprintf(check.limit, sizeof check.limit, "at most %s", show_count(allowed).text);
    if (!check.met)
        check.reason = format_text("%s never started, in %s", show_counted(starved, "job").text,
                                   show_counted(checker->pairs, "replication").text);
    add_check(checker, check);
}

void gate_judge(struct gate *gate, const struct study *study, const struct point *point,
                json_t *entry, bool needs_entry)
{
    size_t pairs = entry ? MIN(entry_replications(entry), point->runs.count) : point->runs.count;
    json_t *changes = entry ? entry_changes(entry, point) : checked(json_array());
    APPEND(gate->scenarios,
           (struct scenario_result){point, pairs, changes, .skipped = checked(json_array())});
    const struct checker checker = {study, point, entry, pairs,
                                    &gate->scenarios.items[gate->scenarios.count - 1]};
    check_runs(&checker);
    for (size_t i = 0; i < point->expectations.count; i++)
        check_expectation(&checker, &point->expectations.items[i]);
    if (entry)
        check_against_baseline(&checker);
    else if (needs_entry)
        add_check(&checker, (struct check_result){
                                CHECK_BASELINE, "its entry",
                                .reason = duplicate_text("the baseline has no scenario of this "
                                                         "name; check --update adds it")});
    check_starvation(&checker);
    gate->checks += checker.scenario->checks.count;
    gate->misses += checker.scenario->misses;
}

void gate_release(struct gate *gate)
{
    for (size_t i = 0; i < gate->scenarios.count; i++) {
        struct scenario_result *scenario = &gate->scenarios.items[i];
        for (size_t j = 0; j < scenario->checks.count; j++)
            release_check(&scenario->checks.items[j]);
        free(scenario->checks.items);
        json_decref(scenario->changes);
        json_decref(scenario->skipped);
    }
    free(gate->scenarios.items);
    *gate = (struct gate){0};
}

char *check_failure_text(const struct check_result *it)
{
    if (it->reason)
        return format_text("%s: %s", it->subject, it->reason);
    struct short_text over = show_format("%s%s", *it->coverage.text ? ", " : "", it->coverage.text);
    if (it->kind == CHECK_BASELINE)
        return format_text("%s went from %s to %s%s; expected %s%s", it->subject, it->before.text,
                           it->value.text, over.text, it->limit,
                           it->lacks_tolerance ? ", since expect gives it no worse_by" : "");
    bool by_chance = json_is_number(json_object_get(it->details, "chance"));
    return format_text("%s is %s%s%s; expected %s", it->subject,
                       by_chance ? "within its limits " : "", it->value.text, over.text, it->limit);
}

static json_t *check_document(const struct check_result *it)
{
    g_autofree char *message = it->met ? NULL : check_failure_text(it);
    json_t *object =
        checked(json_pack("{s:s, s:s?, s:b, s:o}", "kind", check_kind_names[it->kind], "metric",
                          json_object_get(it->details, "value") ? it->subject : NULL, "met",
                          it->met, "reason", message ? json_string_nocheck(message) : json_null()));
    if (it->details)
        json_object_update(object, it->details);
    return object;
}

json_t *gate_document(const struct gate *gate, const struct study *study)
{
    json_t *scenarios = checked(json_array());
    for (size_t i = 0; i < gate->scenarios.count; i++) {
        const struct scenario_result *scenario = &gate->scenarios.items[i];
        const struct point *point = scenario->point;
        json_t *checks = checked(json_array());
        for (size_t j = 0; j < scenario->checks.count; j++)
            json_array_append_new(checks, check_document(&scenario->checks.items[j]));
        json_t *object = checked(json_pack("{s:s, s:o, s:I, s:b}", "name", point->name, "file",
                                           json_string_nocheck(point->file), "seed",
                                           (json_int_t)point->seed, "met", scenario->misses == 0));
        put_runs(object, study, point);
        put(object, "changed", json_incref(scenario->changes));
        put(object, "skipped", json_incref(scenario->skipped));
        put(object, "checks", checks);
        json_array_append_new(scenarios, object);
    }
    json_t *document = study_header(study, "check");
    put(document, "warnings", warnings_document(&study->warnings, NULL));
    put(document, "met", json_boolean(gate->misses == 0));
    put(document, "scenarios", scenarios);
    return document;
}

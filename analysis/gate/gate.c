#include "analysis/gate/gate.h"

#include "analysis/gate/baseline.h"
#include "analysis/study/documents.h"
#include "analysis/study/verdict.h"
#include "analysis/study/wording.h"
#include "support/document.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *const rule_kind_names[] = {"runs", "expect", "baseline", "starvation"};

/* What the rulings on one scenario are made from, and where they go. */
struct judging {
    const struct study *study;
    const struct point *point;
    const json_t *entry;
    size_t pairs; /* the replications that both the point and its entry have */
    struct hearing *hearing;
};

static void add_ruling(const struct judging *judging, struct ruling ruling)
{
    APPEND(judging->hearing->rulings, ruling);
    judging->hearing->misses += !ruling.met;
}

static void rule_on_runs(const struct judging *judging)
{
    const struct point *point = judging->point;
    size_t first = 0;
    while (first < point->runs.count && !point->runs.items[first].error)
        first++;
    if (first < point->runs.count)
        add_ruling(judging, (struct ruling){
                                RULE_RUNS, "failed replications",
                                .value = show_count((double)point_failures(point)), .limit = "none",
                                .reason = format_text("replication %zu failed: %s", first,
                                                      point->runs.items[first].error)});
}

static char *lack_of(size_t lacking, size_t replications)
{
    return format_text("it is null or missing in %zu of %zu replications", lacking, replications);
}

/* NULL if its figures explain the miss. */
static char *why_missed(const struct judgement *it, size_t replications)
{
    if (it->endless > 0)
        return format_text("%zu of %zu replications got stuck, and would never end", it->endless,
                           replications);
    return it->lacking > 0 ? lack_of(it->lacking, replications) : NULL;
}

static void rule_on_expectation(const struct judging *judging,
                                const struct expectation *expectation)
{
    struct judgement it = judge_expectation(judging->study, judging->point, expectation);
    size_t replications = point_results(judging->point);
    bool by_chance = !isnan(expectation->chance);
    struct expectation judged = *expectation;
    judged.value = it.value.mean;
    judged.met = by_chance || it.holds;
    struct expectation_words words = expectation_show(&judged);
    struct ruling ruling = {
        RULE_EXPECT,
        expectation->figure.path,
        it.holds,
        .value = show_with_margin(words.value, &expectation->figure, it.value),
        .reason = it.holds ? NULL : why_missed(&it, replications),
        .figures = limits_document(expectation),
    };
    if (by_chance)
        ruling.value = show_format("in %s of runs", show_share(it.chance.mean).text);
    snprintf(ruling.limit, sizeof ruling.limit, "%s", show_demand(expectation, words).text);
    put(ruling.figures, "value", estimate_document(it.value, replications));
    put(ruling.figures, "share", estimate_document(it.chance, 0));
    add_ruling(judging, ruling);
}

/* A metric's replications beside the baseline's. */
struct pairing {
    double before;
    struct estimate value;
    struct estimate change;
    size_t lacking; /* replications in which only the baseline has it */
};

/* `absent` stands for a value that is null or missing. */
static struct pairing pair_up(const struct judging *judging, const char *path, double absent)
{
    const struct metric *metric = metric_named(&judging->study->metrics, path);
    const json_t *stored = entry_values(judging->entry, path);
    size_t pairs = judging->pairs;
    double *olds = allocate(3 * pairs, sizeof *olds);
    double *news = olds + pairs;
    double *changes = news + pairs;
    struct pairing pairing = {0};
    for (size_t i = 0; i < pairs; i++) {
        const json_t *number = json_array_get(stored, i);
        double old = json_is_number(number) ? json_number_value(number) : absent;
        double value = sample_value(&judging->point->runs.items[i].sample, metric);
        value = isnan(value) && judging->point->runs.items[i].has_results ? absent : value;
        pairing.lacking += isnan(value) && !isnan(old);
        changes[i] = value - old;
        olds[i] = isnan(value) ? NAN : old;
        news[i] = isnan(old) ? NAN : value;
    }
    double confidence = judging->study->options.confidence;
    pairing.before = estimate_mean(olds, pairs, confidence).mean;
    pairing.value = estimate_mean(news, pairs, confidence);
    pairing.change = estimate_mean(changes, pairs, confidence);
    free(olds);
    return pairing;
}

static char *why_incomparable(const struct judging *judging, const char *path,
                              struct pairing pairing)
{
    if (pairing.lacking > 0)
        return lack_of(pairing.lacking, judging->pairs);
    if (pairing.change.count > 0)
        return NULL;
    return duplicate_text(entry_values(judging->entry, path)
                              ? "it is null or missing in the baseline"
                              : "the baseline lacks it; check --update adds it");
}

/* Sizes are many and their counts are small, so they miss only if luck cannot explain the rise. */
static void rule_on_change(const struct judging *judging, const struct tolerance *it,
                           bool is_by_size)
{
    struct pairing pairing = pair_up(judging, it->figure.path, is_by_size ? 0 : NAN);
    double allowed = fmax(it->worse_by * fabs(pairing.before), it->worse_by_abs);
    struct expectation limits = {
        it->figure,
        .min = it->better == BETTER_LOWER ? -INFINITY : pairing.before - allowed,
        .max = it->better == BETTER_HIGHER ? INFINITY : pairing.before + allowed,
        .value = pairing.value.mean,
    };
    if (is_by_size && pairing.change.count > 1)
        limits.max += half_width(pairing.change);
    char *reason = why_incomparable(judging, it->figure.path, pairing);
    limits.met = !reason && expectation_admits(&limits, limits.value);
    struct expectation_words words = expectation_show(&limits);
    struct ruling ruling = {
        RULE_BASELINE,
        it->figure.path,
        limits.met,
        figure_show(&it->figure, pairing.before),
        words.value,
        show_change(&it->figure, pairing.change),
        .reason = reason,
        .lacks_tolerance =
            it->worse_by == 0 && (isfinite(limits.max) ? limits.max : limits.min) == pairing.before,
        .figures = checked(json_pack("{s:o, s:o, s:o, s:o, s:o, s:s, s:f, s:f}", "min",
                                     json_figure(limits.min), "max", json_figure(limits.max),
                                     "value", estimate_document(pairing.value, judging->pairs),
                                     "baseline", json_figure(pairing.before), "difference",
                                     estimate_document(pairing.change, judging->pairs), "better",
                                     direction_names[it->better], "worse_by", it->worse_by,
                                     "worse_by_abs", it->worse_by_abs)),
    };
    snprintf(ruling.limit, sizeof ruling.limit, "%s", isnan(pairing.before) ? "" : words.limits);
    add_ruling(judging, ruling);
}

static void rule_on_baseline(const struct judging *judging)
{
    struct coverage coverage = baseline_coverage(judging->study, judging->point);
    for (size_t i = 0; i < coverage.count; i++)
        rule_on_change(judging, &coverage.items[i], i >= coverage.first_by_size);
    free(coverage.items);
}

static bool limits_unfinished_jobs(const struct expectations *expectations)
{
    for (size_t i = 0; i < expectations->count; i++)
        if (strstr(expectations->items[i].figure.within, "unfinished") &&
            isfinite(expectations->items[i].max))
            return true;
    return false;
}

/* Percentiles hide a few jobs that never start, and the rest then wait less. */
static void rule_on_starvation(const struct judging *judging)
{
    if (!judging->entry && limits_unfinished_jobs(&judging->point->expectations))
        return;
    size_t starved = 0;
    for (size_t i = 0; i < judging->pairs; i++)
        starved += judging->point->runs.items[i].starved;
    double allowed = entry_starved(judging->entry, judging->pairs);
    struct ruling ruling = {
        RULE_STARVATION,
        "starved jobs",
        (double)starved <= allowed,
        .value = show_count((double)starved),
        .figures = checked(json_pack("{s:I, s:f}", "jobs", (json_int_t)starved, "max", allowed)),
    };
    snprintf(ruling.limit, sizeof ruling.limit, "at most %s", show_count(allowed).text);
    if (!ruling.met)
        ruling.reason = format_text("%s never started, in %s", show_counted(starved, "job").text,
                                    show_counted(judging->pairs, "replication").text);
    add_ruling(judging, ruling);
}

void gate_judge(struct gate *gate, const struct study *study, const struct point *point,
                json_t *entry, bool needs_entry)
{
    APPEND(gate->hearings, (struct hearing){point, .changes = entry ? entry_changes(entry, point)
                                                                    : checked(json_array())});
    struct judging judging = {study, point, entry, point->runs.count,
                              &gate->hearings.items[gate->hearings.count - 1]};
    if (entry && entry_replications(entry) < judging.pairs)
        judging.pairs = entry_replications(entry);
    rule_on_runs(&judging);
    for (size_t i = 0; i < point->expectations.count; i++)
        rule_on_expectation(&judging, &point->expectations.items[i]);
    if (entry)
        rule_on_baseline(&judging);
    else if (needs_entry)
        add_ruling(&judging,
                   (struct ruling){RULE_BASELINE, "its entry",
                                   .reason = duplicate_text("the baseline has no scenario of this "
                                                            "name; check --update adds it")});
    rule_on_starvation(&judging);
    gate->rulings += judging.hearing->rulings.count;
    gate->misses += judging.hearing->misses;
}

void gate_release(struct gate *gate)
{
    for (size_t i = 0; i < gate->hearings.count; i++) {
        struct hearing *hearing = &gate->hearings.items[i];
        for (size_t j = 0; j < hearing->rulings.count; j++) {
            free(hearing->rulings.items[j].reason);
            json_decref(hearing->rulings.items[j].figures);
        }
        free(hearing->rulings.items);
        json_decref(hearing->changes);
    }
    free(gate->hearings.items);
    *gate = (struct gate){0};
}

char *ruling_complaint(const struct ruling *it)
{
    if (it->reason)
        return format_text("%s: %s", it->subject, it->reason);
    if (it->kind == RULE_BASELINE)
        return format_text("%s went from %s to %s; expected %s%s", it->subject, it->before.text,
                           it->value.text, it->limit,
                           it->lacks_tolerance ? ", since expect gives it no worse_by" : "");
    bool by_chance = json_is_number(json_object_get(it->figures, "chance"));
    return format_text("%s is %s%s; expected %s", it->subject,
                       by_chance ? "within its limits " : "", it->value.text, it->limit);
}

static json_t *ruling_document(const struct ruling *it)
{
    char *complaint = it->met ? NULL : ruling_complaint(it);
    json_t *object = checked(
        json_pack("{s:s, s:s?, s:b, s:o}", "kind", rule_kind_names[it->kind], "metric",
                  json_object_get(it->figures, "value") ? it->subject : NULL, "met", it->met,
                  "reason", complaint ? json_string_nocheck(complaint) : json_null()));
    free(complaint);
    if (it->figures)
        json_object_update(object, it->figures);
    return object;
}

json_t *gate_document(const struct gate *gate, const struct study *study)
{
    json_t *scenarios = checked(json_array());
    for (size_t i = 0; i < gate->hearings.count; i++) {
        const struct hearing *hearing = &gate->hearings.items[i];
        const struct point *point = hearing->point;
        json_t *checks = checked(json_array());
        for (size_t j = 0; j < hearing->rulings.count; j++)
            json_array_append_new(checks, ruling_document(&hearing->rulings.items[j]));
        json_t *object = checked(json_pack("{s:s, s:o, s:I, s:b}", "name", point->name, "file",
                                           json_string_nocheck(point->file), "seed",
                                           (json_int_t)point->seed, "met", hearing->misses == 0));
        put_runs(object, study, point);
        put(object, "changed", json_incref(hearing->changes));
        put(object, "checks", checks);
        json_array_append_new(scenarios, object);
    }
    json_t *document = study_header(study, "check");
    put(document, "met", json_boolean(gate->misses == 0));
    put(document, "scenarios", scenarios);
    return document;
}

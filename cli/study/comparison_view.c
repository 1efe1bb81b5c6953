#include "cli/study/views.h"

#include "analysis/study/decision_log.h"
#include "analysis/study/entries.h"
#include "analysis/study/estimate_text.h"
#include "analysis/study/verdict.h"
#include "support/columns.h"
#include "support/names.h"
#include "support/sanitize.h"

#include <math.h>
#include <stdlib.h>

enum { INDENT = 2, MAX_JOBS_SHOWN = 8 };

static const char *const sides[] = {"a", "b"};

/* Beside the ledger, these are shown if they differ. */
static const char *const of_interest[] = {"end_s",
                                          "jobs.completed",
                                          "jobs.rejected",
                                          "jobs.restarts",
                                          "jobs.preemptions",
                                          "jobs.wait_s.max",
                                          "runtime_goodput",
                                          "cost_per_productive_chip_hour_usd",
                                          NULL};

static const char *text_at(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static struct short_text describe_change(const struct study *study, const struct metric_ref *ref,
                                         struct estimate change)
{
    enum direction better = ref->spec->better;
    const char *way = change.mean > 0 ? "higher" : "lower";
    const char *caveat = comparison_caveat(study, ref);
    if (isnan(change.low))
        return (struct short_text){0};
    if (change.low <= 0 && change.high >= 0)
        return show_format("could be luck");
    if (caveat)
        return show_format("%s, but %s", way, caveat);
    if (better == BETTER_NEITHER)
        return show_format("%s", way);
    return show_format("%s", (change.mean > 0) == (better == BETTER_HIGHER) ? "better" : "worse");
}

static void add_side(struct columns *table, const struct study *study, enum metric_unit unit,
                     struct estimate side)
{
    struct short_text coverage = show_coverage(side, study->points.items[0].runs.count);
    columns_append(table, "%s%s%s", show_metric(unit, side.mean).text, *coverage.text ? " " : "",
                   coverage.text);
}

static void add_metric(struct columns *table, const struct study *study,
                       const struct metric_ref *ref, bool even_if_same)
{
    struct estimate a = side_estimate(study, &study->points.items[0], ref->path);
    struct estimate b = side_estimate(study, &study->points.items[1], ref->path);
    struct estimate change = paired_estimate(study, ref->path);
    double reach = fmax(fabs(change.mean), change.margin);
    bool is_same = reach <= METRIC_ROUNDING * fmax(1, a.mean) || a.count + b.count == 0;
    if (is_same && !even_if_same)
        return;
    ROW(table, STYLE_PLAIN, ref->path);
    add_side(table, study, ref->spec->unit, a);
    add_side(table, study, ref->spec->unit, b);
    columns_append(table, "%s", is_same ? "same" : show_change(ref->spec->unit, change).text);
    columns_append(table, "%s", is_same ? "" : describe_change(study, ref, change).text);
}

static void add_starved(struct columns *table, const struct study *study)
{
    double a = (double)point_starved(&study->points.items[0]);
    double b = (double)point_starved(&study->points.items[1]);
    if (a + b > 0)
        ROW(table, STYLE_PLAIN, "starved jobs, in all runs", show_count(a).text, show_count(b).text,
            a == b ? "same" : show_change(METRIC_NUMBER, (struct estimate){.mean = b - a}).text);
}

static bool is_extra(const struct study *study, const struct metric_ref *ref)
{
    return study->options.metric_count == 0 && !study_shows(study, ref->path) &&
           (ref->spec->unit == METRIC_CHIP_SECONDS || find_name(of_interest, ref->path) >= 0);
}

/* Those of an expectation are left out where they are the same. */
static void add_entries(struct columns *table, const struct study *study, size_t shown)
{
    const struct metric_ref *star = &study->shown.items[shown];
    struct entries entries = shown_entries(study, shown);
    for (size_t i = 0; i < entries.count; i++) {
        struct metric_ref ref =
            metric_ref_of(star->spec, star->grouping, entries.items[i].group->name);
        add_metric(table, study, &ref, study->options.metric_count > 0);
        metric_ref_release(&ref);
    }
    free(entries.items);
}

static void print_metrics(const struct study *study)
{
    struct columns table = {.alignment = "lrrr", .indent = INDENT};
    ROW(&table, STYLE_DIM, "", "a", "b", "b - a");
    for (size_t i = 0; i < study->first_entry; i++) {
        add_metric(&table, study, &study->shown.items[i], true);
        add_entries(&table, study, i);
    }
    /* The whole run comes first. */
    for (size_t i = 0; i < study->metrics.all.count && !study->metrics.all.items[i]->name; i++)
        FOR_EACH_COLUMN (metric, study->metrics.all.items[i])
            if (is_extra(study, indexed_ref(metric)))
                add_metric(&table, study, indexed_ref(metric), false);
    add_starved(&table, study);
    putchar('\n');
    columns_print(&table, stdout);
    for (size_t i = 0; i < study->first_entry; i++)
        if (has_star(&study->shown.items[i])) {
            print_star_note();
            break;
        }
}

static void add_choice(struct columns *table, const char *side, const json_t *choice)
{
    const char *chips = text_at(choice, "chips");
    ROW(table, STYLE_PLAIN, side);
    columns_append(table, "%s%s%s (%s)", text_at(choice, "what"), *chips ? " on chips " : "",
                   sanitize(chips).text, text_at(choice, "reason"));
    ROW(table, STYLE_DIM, "");
    columns_append(table, "then %s queued, %s chips held, %s healthy, largest free slice %s",
                   show_count(metric_read(choice, "queued_jobs")).text,
                   show_count(metric_read(choice, "busy_chips")).text,
                   show_count(metric_read(choice, "healthy_chips")).text,
                   show_count(metric_read(choice, "largest_free_slice")).text);
}

static void print_divergence(const json_t *divergence)
{
    if (!json_is_object(divergence)) {
        print_styled(stdout, STYLE_BOLD, "\nNo decision differs\n");
        return;
    }
    double time_s = metric_read(divergence, "time_s");
    print_styled(stdout, STYLE_BOLD, "\nFirst decision that differs");
    printf("  job %s, at %s%s in replication %.0f\n", sanitize(text_at(divergence, "job")).text,
           show_time(time_s).text, time_s >= 60 ? show_format(" (%.10g s)", time_s).text : "",
           metric_read(divergence, "replication"));
    struct columns table = {.indent = INDENT};
    for (size_t i = 0; i < LENGTH(sides); i++)
        add_choice(&table, sides[i], json_object_get(divergence, sides[i]));
    columns_print(&table, stdout);
}

static void add_job(struct columns *table, const json_t *job)
{
    ROW(table, STYLE_PLAIN, sanitize(text_at(job, "job")).text);
    for (int i = 0; i < JOB_STATS; i++) {
        double a = metric_read(json_object_get(job, "a"), job_stat_specs[i].path);
        double b = metric_read(json_object_get(job, "b"), job_stat_specs[i].path);
        if (isnan(a) != isnan(b))
            columns_append(table, "only in %s", isnan(a) ? "b" : "a");
        else if (fabs(b - a) > METRIC_ROUNDING * fmax(1, a))
            columns_append(
                table, "%s",
                show_change(job_stat_specs[i].unit, (struct estimate){.mean = b - a}).text);
        else
            columns_append(table, "-");
    }
}

static void print_queue_gap(const char *subject, const json_t *gap)
{
    double jobs = metric_read(gap, "jobs");
    double time_s = metric_read(gap, "time_s");
    double open_s = metric_read(gap, "closed_s") - time_s;
    if (jobs != 0)
        printf("  %s is up to %s %s, at %s; that gap %s.\n", subject,
               show_counted((size_t)fabs(jobs), "job").text, jobs > 0 ? "longer" : "shorter",
               show_time(time_s).text,
               isnan(open_s) ? "never closes"
                             : show_format("closes %s later", show_time(open_s).text).text);
}

static void print_replay(const json_t *replay)
{
    const json_t *jobs = json_object_get(replay, "jobs");
    if (json_array_size(jobs) == 0)
        return;
    print_styled(stdout, STYLE_BOLD, "\nJobs most affected");
    printf("  of %s in that replication; b - a\n",
           show_count(metric_read(replay, "jobs_affected")).text);
    struct columns table = {.alignment = "lrrrrrrrr", .indent = INDENT};
    ROW(&table, STYLE_DIM, "", "finish", "breaks", "restarts", "wait", "detect", "restore", "lost",
        "slowed");
    for (size_t i = 0; i < json_array_size(jobs) && i < MAX_JOBS_SHOWN; i++)
        add_job(&table, json_array_get(jobs, i));
    columns_print(&table, stdout);
    const json_t *first = json_object_get(replay, "first_queue_gap");
    const json_t *widest = json_object_get(replay, "queue_gap");
    print_queue_gap("The queue of b", first);
    if (!json_equal(first, widest))
        print_queue_gap("Later it", widest);
}

void print_comparison(const struct study *study, const json_t *document)
{
    print_title(study);
    struct columns table = {.indent = INDENT};
    for (size_t i = 0; i < LENGTH(sides); i++)
        ROW(&table, STYLE_PLAIN, sides[i], study->points.items[i].label);
    columns_print(&table, stdout);
    print_metrics(study);
    const json_t *replay = json_object_get(document, "replay");
    if (json_is_object(replay)) {
        print_divergence(json_object_get(document, "first_divergence"));
        print_replay(replay);
    }
}

#include "analysis/study/study_csv.h"

#include "analysis/results/csv.h"
#include "analysis/study/verdict.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>

/* A spreadsheet holds some 16,000 columns. */
enum { MAX_GROUPS = 100 };

struct metric_list {
    struct indexed_metric *items;
    size_t count;
    size_t capacity;
};

static void write_value(struct csv *csv, const json_t *value)
{
    if (json_is_number(value)) {
        csv_number(csv, json_number_value(value));
        return;
    }
    g_autofree char *text = json_is_string(value)
                                ? duplicate_text(json_string_value(value))
                                : checked(json_dumps(value, JSON_ENCODE_ANY | JSON_COMPACT));
    csv_text(csv, text);
}

/* The sides of a comparison need not have settings in common. */
static void write_setting_headings(struct csv *csv, const struct study *study)
{
    json_t *settings = study->points.items[0].settings;
    if (study->is_paired) {
        csv_text(csv, "side");
        return;
    }
    for (void *at = json_object_iter(settings); at; at = json_object_iter_next(settings, at)) {
        const char *path = json_object_iter_key(at);
        csv_text(csv, strcmp(path, "seed") == 0 ? "scenario_seed" : path);
    }
}

static void write_settings(struct csv *csv, const struct study *study, const struct point *point)
{
    json_t *settings = point->settings;
    if (study->is_paired) {
        csv_text(csv, point == study->points.items ? "a" : "b");
        return;
    }
    for (void *at = json_object_iter(settings); at; at = json_object_iter_next(settings, at))
        write_value(csv, json_object_iter_value(at));
}

static struct metric_list choose_columns(const struct study *study)
{
    size_t groups[GROUPINGS + 1] = {0};
    for (size_t i = 0; i < study->metrics.all.count; i++)
        groups[study->metrics.all.items[i]->grouping]++;
    struct metric_list columns = {0};
    for (size_t i = 0; i < study->metrics.all.count; i++) {
        FOR_EACH_COLUMN (metric, study->metrics.all.items[i]) {
            g_autofree char *path = indexed_path(metric);
            if (groups[metric.group->grouping] <= MAX_GROUPS || study_shows(study, path))
                APPEND(columns, metric);
        }
    }
    return columns;
}

static void write_run(struct csv *csv, const struct study *study, const struct point *point,
                      size_t index, const struct metric_list *columns)
{
    const struct replication *run = &point->runs.items[index];
    write_settings(csv, study, point);
    csv_number(csv, (double)index);
    csv_number(csv, (double)replication_seed(point->seed, index));
    csv_text(csv, run->has_results ? end_reason_names[run->end_reason] : "failed");
    csv_text(csv, run->error);
    for (size_t i = 0; i < columns->count; i++)
        csv_number(csv, sample_value(&run->sample, columns->items[i]));
    csv_end_row(csv);
}

void write_runs(const struct study *study, FILE *stream)
{
    struct csv csv = {.row.stream = stream};
    write_setting_headings(&csv, study);
    csv_texts(&csv, (const char *const[]){"replication", "seed", "end_reason", "error", NULL});
    struct metric_list columns = choose_columns(study);
    for (size_t i = 0; i < columns.count; i++)
        csv_text(&csv, indexed_ref(columns.items[i])->path);
    csv_end_row(&csv);
    for (size_t i = 0; i < study->points.count; i++)
        for (size_t j = 0; j < study->points.items[i].runs.count; j++)
            write_run(&csv, study, &study->points.items[i], j, &columns);
    free(columns.items);
}

static void write_estimate_headings(struct csv *csv, const char *name)
{
    static const char *const suffixes[] = {"", ".low", ".high"};
    for (size_t i = 0; i < LENGTH(suffixes); i++) {
        g_autofree char *heading = format_text("%s%s", name, suffixes[i]);
        csv_text(csv, heading);
    }
}

static void write_estimate(struct csv *csv, struct estimate estimate)
{
    csv_number(csv, estimate.mean);
    csv_number(csv, estimate.low);
    csv_number(csv, estimate.high);
}

static void write_point(struct csv *csv, const struct study *study, const struct point *point)
{
    bool is_judged = point->expectations.count > 0;
    write_settings(csv, study, point);
    csv_number(csv, (double)point_results(point));
    csv_number(csv, (double)point_failures(point));
    csv_text(csv, is_judged ? verdict_names[judge_point(study, point)] : NULL);
    write_estimate(csv, is_judged ? point_chance(study, point) : estimate_chance(0, 0, 0));
    for (size_t i = 0; i < study->shown.count; i++)
        write_estimate(csv, point_estimate(study, point, study->shown.items[i].path));
    csv_number(csv, (double)point_starved(point));
    for (size_t i = 0; i < study->shown.count; i++)
        csv_number(csv, (double)point_estimate(study, point, study->shown.items[i].path).count);
    csv_end_row(csv);
}

void write_points(const struct study *study, FILE *stream)
{
    struct csv csv = {.row.stream = stream};
    write_setting_headings(&csv, study);
    csv_texts(&csv, (const char *const[]){"replications", "failures", "verdict", NULL});
    write_estimate_headings(&csv, "chance");
    for (size_t i = 0; i < study->shown.count; i++)
        write_estimate_headings(&csv, study->shown.items[i].path);
    csv_text(&csv, "starved");
    for (size_t i = 0; i < study->shown.count; i++) {
        g_autofree char *heading = format_text("%s.replications", study->shown.items[i].path);
        csv_text(&csv, heading);
    }
    csv_end_row(&csv);
    for (size_t i = 0; i < study->points.count; i++)
        write_point(&csv, study, &study->points.items[i]);
}

/* A study has every metric at every point, which may be far too many. The page takes those that
 * matter most, as columns. */
#include "analysis/report/page/study_page.h"

#include "analysis/report/page/excerpt.h"
#include "analysis/report/page/page.h"
#include "analysis/study/documents.h"
#include "support/document.h"
#include "support/memory.h"
#include "support/quantity.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_CELLS = 150000, MAX_COLUMNS = STUDY_HELD_METRICS, MAX_FAILURES = 20, MAX_WARNINGS = 50 };
enum { MAX_RIVALS = 20, MAX_COSTS = 100 };

static json_t *at(const json_t *object, const char *key)
{
    return json_object_get(object, key);
}

/* Seven digits are more than a page shows. */
static json_t *rounded(const json_t *number)
{
    if (!json_is_number(number))
        return json_null();
    return json_finite(round_to_digits(json_number_value(number), 7) + 0.0);
}

static json_t *interval_json(const json_t *metric)
{
    return checked(json_pack("[o, o, o]", rounded(at(metric, "mean")), rounded(at(metric, "low")),
                             rounded(at(metric, "high"))));
}

/* With the number of its replications, if some with results lack it. */
static json_t *mean_json(const json_t *metric)
{
    json_t *mean = interval_json(metric);
    if (at(metric, "replications"))
        json_array_append_new(mean, rounded(at(metric, "replications")));
    return mean;
}

static void add_path(json_t *paths, const char *path, const json_t *metrics, size_t most)
{
    if (path && at(metrics, path) && json_object_size(paths) < most)
        json_object_set_new(paths, path, json_null());
}

/* As the keys of an object: those that are shown, those expected, and then the rest. */
static json_t *choose_paths(const json_t *study, json_t *metrics, json_t *expect, size_t most)
{
    json_t *paths = checked(json_object());
    const json_t *shown = at(study, "shown");
    for (size_t i = 0; i < json_array_size(shown); i++)
        add_path(paths, json_string_value(at(json_array_get(shown, i), "metric")), metrics, most);
    json_t *const lists[] = {expect, metrics};
    for (size_t i = 0; i < LENGTH(lists); i++)
        for (void *it = json_object_iter(lists[i]); it; it = json_object_iter_next(lists[i], it))
            add_path(paths, json_object_iter_key(it), metrics, most);
    return paths;
}

static void add_failures(json_t *data, const json_t *point, size_t where)
{
    const json_t *failures = at(point, "failures");
    json_t *count = at(data, "failed");
    json_integer_set(count, json_integer_value(count) + (json_int_t)json_array_size(failures));
    for (size_t i = 0; i < json_array_size(failures); i++)
        if (json_array_size(at(data, "failures")) < MAX_FAILURES)
            json_array_append_new(at(data, "failures"),
                                  json_pack("{s:I, s:O?, s:O?}", "where", (json_int_t)where,
                                            "replication",
                                            at(json_array_get(failures, i), "replication"), "error",
                                            at(json_array_get(failures, i), "error")));
}

static json_t *column_json(const json_t *points, const char *path)
{
    json_t *values = checked(json_array());
    json_t *judged = checked(json_array());
    for (size_t i = 0; i < json_array_size(points); i++) {
        const json_t *point = json_array_get(points, i);
        const json_t *expected = at(at(point, "expect"), path);
        json_array_append_new(values, mean_json(at(at(point, "metrics"), path)));
        while (expected && json_array_size(judged) < i)
            json_array_append_new(judged, json_null());
        if (expected)
            json_array_append_new(
                judged, json_pack("[o, o, o, o, s?]", rounded(at(expected, "min")),
                                  rounded(at(expected, "max")), rounded(at(expected, "chance")),
                                  interval_json(at(expected, "share")),
                                  json_string_value(at(expected, "verdict"))));
    }
    return checked(json_pack("{s:s, s:o, s:o}", "path", path, "values", values, "judged", judged));
}

/* Where a value lies on an axis, if it is a number or a quantity. */
static json_t *position_of(const json_t *value)
{
    double number = json_is_number(value) ? json_number_value(value) : NAN;
    struct podsim_error ignored;
    for (enum quantity kind = QUANTITY_TIME; json_is_string(value) && kind <= QUANTITY_FRACTION;
         kind++)
        if (parse_quantity(json_string_value(value), kind, &number, &ignored))
            break;
    return json_finite(number);
}

static json_t *varied_json(const json_t *varied)
{
    json_t *list = checked(json_array());
    for (size_t i = 0; i < json_array_size(varied); i++) {
        json_t *values = at(json_array_get(varied, i), "values");
        json_t *positions = checked(json_array());
        for (size_t j = 0; j < json_array_size(values); j++)
            json_array_append_new(positions, position_of(json_array_get(values, j)));
        json_array_append_new(list, json_pack("{s:O, s:O, s:o}", "path",
                                              at(json_array_get(varied, i), "path"), "values",
                                              values, "positions", positions));
    }
    return list;
}

static json_t *first_misses(const json_t *point)
{
    json_t *paths = checked(json_array());
    json_t *expect = at(point, "expect");
    for (void *it = json_object_iter(expect); it; it = json_object_iter_next(expect, it))
        if (json_is_string(at(json_object_iter_value(it), "first_miss")))
            json_array_append(paths, at(json_object_iter_value(it), "first_miss"));
    return paths;
}

/* -1 if it is none of the points. */
static json_int_t point_number(const json_t *object, size_t points)
{
    const json_t *number = at(object, "point");
    return json_is_integer(number) && (size_t)json_integer_value(number) < points
               ? json_integer_value(number)
               : -1;
}

static json_t *rivals_json(const json_t *rivals, size_t points)
{
    json_t *entries = checked(json_array());
    for (size_t i = 0; i < json_array_size(rivals) && i < MAX_RIVALS; i++) {
        const json_t *rival = json_array_get(rivals, i);
        if (point_number(rival, points) >= 0)
            json_array_append_new(entries, json_pack("[I, o]", point_number(rival, points),
                                                     interval_json(at(rival, "difference"))));
    }
    return checked(
        json_pack("{s:I, s:o}", "count", (json_int_t)json_array_size(rivals), "entries", entries));
}

static json_t *costs_json(json_t *costs)
{
    json_t *entries = checked(json_array());
    for (void *it = json_object_iter(costs); it && json_array_size(entries) < MAX_COSTS;
         it = json_object_iter_next(costs, it))
        json_array_append_new(entries, json_pack("[s, o]", json_object_iter_key(it),
                                                 interval_json(json_object_iter_value(it))));
    return checked(
        json_pack("{s:I, s:o}", "count", (json_int_t)json_object_size(costs), "entries", entries));
}

static void add_search(json_t *data, const json_t *search, size_t points)
{
    if (json_is_string(at(search, "metric")))
        put(data, "minimize",
            json_pack("{s:O, s:I, s:o, s:o, s:o, s:o}", "metric", at(search, "metric"), "point",
                      point_number(search, points), "ties", rivals_json(at(search, "ties"), points),
                      "unsure", rivals_json(at(search, "unsure"), points), "pools",
                      costs_json(at(search, "cost_by_pool")), "teams",
                      costs_json(at(search, "cost_by_team"))));
}

static void add_sweep(json_t *data, const json_t *study)
{
    const json_t *points = at(study, "points");
    size_t count = json_array_size(points);
    json_t *rows = checked(json_array());
    for (size_t i = 0; i < count; i++) {
        const json_t *point = json_array_get(points, i);
        json_array_append_new(
            rows, json_pack("[o, O?, o, b, I, o, s?, o]", rounded(at(point, "replications")),
                            at(point, "verdict"), interval_json(at(point, "chance")),
                            json_is_false(at(point, "precise")),
                            (json_int_t)json_array_size(at(point, "failures")),
                            rounded(at(point, "starved")), json_string_value(at(point, "reason")),
                            first_misses(point)));
        add_failures(data, point, i);
    }
    add_search(data, at(study, "minimize"), count);

    json_t *metrics = at(json_array_get(points, 0), "metrics");
    json_auto_t *paths =
        choose_paths(study, metrics, at(json_array_get(points, 0), "expect"), MAX_COLUMNS);
    json_t *columns = checked(json_array());
    size_t cells = 0;
    for (void *it = json_object_iter(paths); it && cells < MAX_CELLS;
         it = json_object_iter_next(paths, it)) {
        json_t *column = column_json(points, json_object_iter_key(it));
        cells += count + 2 * json_array_size(at(column, "judged"));
        json_array_append_new(columns, column);
    }
    json_object_update_new(data,
                           json_pack("{s:o, s:o, s:o, s:I}", "varied",
                                     varied_json(at(study, "varied")), "points", rows, "columns",
                                     columns, "metrics", (json_int_t)json_object_size(metrics)));
}

/* One that is only the rounding of sums is none, as in the terminal. */
static json_t *difference_json(const json_t *metric)
{
    double rounding = METRIC_ROUNDING * fmax(1, json_number_value(at(metric, "a")));
    json_t *interval = interval_json(at(metric, "difference"));
    for (size_t i = 0; i < json_array_size(interval); i++) {
        const json_t *bound = json_array_get(interval, i);
        if (json_is_number(bound) && fabs(json_number_value(bound)) <= rounding)
            json_array_set_new(interval, i, json_integer(0));
    }
    return interval;
}

/* Of one side's mean, or null if that is over all. An older study has only the pairs'. */
static json_t *runs_json(const json_t *metric, const char *side)
{
    const json_t *own = at(at(metric, "replications"), side);
    return rounded(own ? own : at(at(metric, "difference"), "replications"));
}

static json_t *comparison_json(const json_t *study, const char *path)
{
    const json_t *metric = at(at(study, "metrics"), path);
    const struct metric_row *row = metric_at_path(path);
    enum direction better = row ? row->metric.better : BETTER_NEITHER;
    return checked(json_pack("{s:s, s:s, s:o, s:o, s:o, s:O?, s:[o, o], s:s?}", "path", path,
                             "better", direction_names[better], "a", rounded(at(metric, "a")), "b",
                             rounded(at(metric, "b")), "difference", difference_json(metric),
                             "expect", at(at(study, "expect"), path), "runs",
                             runs_json(metric, "a"), runs_json(metric, "b"), "caveat",
                             json_string_value(at(metric, "caveat"))));
}

static void add_comparison(json_t *data, const json_t *study)
{
    json_t *metrics = at(study, "metrics");
    json_auto_t *paths = choose_paths(study, metrics, at(study, "expect"), MAX_COLUMNS);
    json_t *columns = checked(json_array());
    for (void *it = json_object_iter(paths); it; it = json_object_iter_next(paths, it))
        json_array_append_new(columns, comparison_json(study, json_object_iter_key(it)));
    add_failures(data, at(study, "a"), 0);
    add_failures(data, at(study, "b"), 1);
    json_object_update_new(data, json_pack("{s:[O?, O?], s:o, s:I}", "labels",
                                           at(at(study, "a"), "label"), at(at(study, "b"), "label"),
                                           "columns", columns, "metrics",
                                           (json_int_t)json_object_size(metrics)));
}

static void add_warnings(json_t *data, const json_t *warnings)
{
    json_t *texts = checked(json_array());
    for (size_t i = 0; i < json_array_size(warnings) && i < MAX_WARNINGS; i++)
        if (json_is_string(json_array_get(warnings, i)))
            json_array_append(texts, json_array_get(warnings, i));
    put(data, "warnings",
        json_pack("{s:I, s:o}", "count", (json_int_t)json_array_size(warnings), "texts", texts));
}

void write_study_page(const json_t *study, size_t metric_count, FILE *stream)
{
    static const char *const kept[] = {"kind",  "version", "confidence",   "precision",
                                       "exact", "set",     "name",         "seed",
                                       "shown", "replay",  "replications", "first_divergence"};
    json_t *data = checked(json_pack("{s:i, s:[]}", "failed", 0, "failures"));
    for (size_t i = 0; i < LENGTH(kept); i++)
        if (at(study, kept[i]))
            excerpt_add(data, kept[i], at(study, kept[i]));
    add_warnings(data, at(study, "warnings"));
    if (strcmp(json_string_value(at(study, "kind")), "compare") == 0)
        add_comparison(data, study);
    else
        add_sweep(data, study);
    if (metric_count > 0)
        put(data, "metrics", json_integer((json_int_t)metric_count));
    page_write(study_page, json_string_value(at(study, "name")), data, stream);
}

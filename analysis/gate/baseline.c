#include "analysis/gate/baseline.h"

#include "analysis/results/metric_table.h"
#include "analysis/study/entries.h"
#include "analysis/study/estimates.h"
#include "support/document.h"
#include "support/names.h"
#include "support/sanitize.h"

#include <errno.h>
#include <glib.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const char *const always_covered[] = {
    "jobs.wait_s.mean", "jobs.wait_s.p95", "jobs.wait_s.max", "utilization",
    "runtime_goodput",  "fleet_goodput",   "job_goodput",     "jobs.unfinished",
};

/* Names in a baseline match exactly, since many are the user's. */
static struct field member(const struct field *object, const char *key)
{
    return (struct field){json_object_get(object->json, key), object, key, .err = object->err};
}

static bool check_object(struct field field)
{
    return field_require(field) &&
           (json_is_object(field.json) || field_mistyped(field, "an object"));
}

static bool check_whole(struct field field, long long min, long long max, long long *out)
{
    return field_require(field) &&
           (json_is_number(field.json) || field_mistyped(field, "a whole number")) &&
           field_integer(field, min, max, out);
}

static bool check_values(struct field list, long long replications)
{
    if (!field_require(list) || !field_array(list, MAX_REPLICATIONS))
        return false;
    if (json_array_size(list.json) != (size_t)replications)
        return field_fail(list, "needs a value for each of the %lld replications", replications);
    for (size_t i = 0; i < json_array_size(list.json); i++) {
        struct field value = field_item(&list, i);
        if (value.json && !json_is_number(value.json))
            return field_mistyped(value, "a number or null");
    }
    return true;
}

static bool check_entry(struct field entry)
{
    long long replications = 0;
    struct field metrics = member(&entry, "metrics");
    bool valid = check_object(entry) &&
                 check_whole(member(&entry, "seed"), 0, INT64_MAX, &(long long){0}) &&
                 check_whole(member(&entry, "replications"), 1, MAX_REPLICATIONS, &replications) &&
                 check_object(member(&entry, "inputs")) &&
                 check_values(member(&entry, "starved"), replications) && check_object(metrics);
    for (void *at = json_object_iter(metrics.json); valid && at;
         at = json_object_iter_next(metrics.json, at))
        valid = check_values(member(&metrics, json_object_iter_key(at)), replications);
    return valid;
}

static bool check_baseline(struct field root)
{
    struct field scenarios = member(&root, "scenarios");
    if (!field_format(&root, BASELINE_FORMAT))
        return false;
    if (!field_is(member(&root, "kind"), "baseline"))
        return field_fail(root, "is not a baseline; check --update makes one, in a new file");
    bool valid = field_require(member(&root, "format")) && check_object(scenarios);
    for (void *at = json_object_iter(scenarios.json); valid && at;
         at = json_object_iter_next(scenarios.json, at))
        valid = check_entry(member(&scenarios, json_object_iter_key(at)));
    return valid;
}

json_t *baseline_load(const char *path, bool may_be_absent, struct podsim_error *err)
{
    struct stat status;
    bool is_absent =
        stat(path, &status) == 0 ? S_ISREG(status.st_mode) && status.st_size == 0 : errno == ENOENT;
    if (is_absent && may_be_absent)
        return checked(json_pack("{s:i, s:s, s:{}}", "format", BASELINE_FORMAT, "kind", "baseline",
                                 "scenarios"));
    if (is_absent) {
        podsim_fail(err, PODSIM_INVALID, "%s: there is no baseline yet; add --update to make it",
                    sanitize_path(path).text);
        return NULL;
    }
    json_auto_t *baseline = document_load(path, err);
    return baseline && check_baseline(field_root(baseline, path, err)) ? json_incref(baseline)
                                                                       : NULL;
}

static bool has_same(const json_t *entry, const struct point *point, const char *input)
{
    return json_equal(json_object_get(json_object_get(entry, "inputs"), input),
                      json_object_get(point->inputs, input));
}

json_t *baseline_entry(json_t *baseline, const struct point *point, bool or_renamed)
{
    json_t *scenarios = json_object_get(baseline, "scenarios");
    json_t *named = json_object_get(scenarios, point->name);
    if (named || !or_renamed)
        return named;
    json_t *renamed = NULL;
    for (void *at = json_object_iter(scenarios); at; at = json_object_iter_next(scenarios, at)) {
        json_t *entry = json_object_iter_value(at);
        if (!has_same(entry, point, "scenario") || !has_same(entry, point, "traces"))
            continue;
        if (renamed) /* it could be either */
            return NULL;
        renamed = entry;
    }
    return renamed;
}

static const struct tolerance *find_tolerance(const struct coverage *coverage, const char *path)
{
    for (size_t i = 0; i < coverage->count; i++)
        if (strcmp(coverage->items[i].metric.path, path) == 0)
            return &coverage->items[i];
    return NULL;
}

static void cover_services(const struct study *study, const struct point *point,
                           struct coverage *coverage)
{
    for (size_t i = 0; i < study->metrics.all.count; i++) {
        FOR_EACH_COLUMN (metric, study->metrics.all.items[i]) {
            if (find_name(service_headlines, indexed_spec(metric)->path) < 0)
                continue;
            const struct metric_ref *ref = indexed_ref(metric);
            if (point_estimate(study, point, ref->path).count > 0 &&
                !find_tolerance(coverage, ref->path))
                APPEND(*coverage, (struct tolerance){*ref, .better = ref->spec->better});
        }
    }
}

struct coverage baseline_coverage(const struct study *study, const struct point *point)
{
    struct coverage coverage = {0};
    for (size_t i = 0; i < point->expectations.tolerances.count; i++)
        APPEND(coverage, point->expectations.tolerances.items[i]);
    coverage.named = coverage.count;
    for (size_t i = 0; i < LENGTH(always_covered); i++) {
        struct indexed_metric metric = metric_named(&study->metrics, always_covered[i]);
        if (metric.group && !find_tolerance(&coverage, always_covered[i]))
            APPEND(coverage, (struct tolerance){*indexed_ref(metric),
                                                .better = indexed_spec(metric)->better});
    }
    cover_services(study, point, &coverage);
    coverage.first_by_size = coverage.count;
    const struct tolerance *of_all = find_tolerance(&coverage, "jobs.unfinished");
    struct tolerance by_size = of_all ? *of_all : (struct tolerance){0};
    for (size_t i = 0; i < study->metrics.all.count; i++) {
        FOR_EACH_COLUMN (metric, study->metrics.all.items[i]) {
            if (metric.group->grouping != BY_SIZE ||
                strcmp(indexed_spec(metric)->path, "jobs.unfinished") != 0)
                continue;
            by_size.metric = *indexed_ref(metric);
            if (point_estimate(study, point, by_size.metric.path).mean > 0 &&
                !find_tolerance(&coverage, by_size.metric.path))
                APPEND(coverage, by_size);
        }
    }
    return coverage;
}

static json_t *values_document(const struct point *point, struct indexed_metric metric)
{
    json_t *values = checked(json_array());
    for (size_t i = 0; i < point->runs.count; i++)
        json_array_append_new(values,
                              json_finite(sample_value(&point->runs.items[i].sample, metric)));
    return values;
}

bool productive_part_of(const struct metric_ref *ref, struct metric_ref *out)
{
    if (strcmp(ref->spec->path, "utilization") != 0 || has_star(ref))
        return false;
    *out = metric_ref_of(&metric_find("fleet_goodput", ref->grouping)->metric, ref->grouping,
                         ref->group);
    return true;
}

static void record(json_t *metrics, const struct study *study, const struct point *point,
                   const struct metric_ref *ref)
{
    put(metrics, ref->path, values_document(point, metric_named(&study->metrics, ref->path)));
    struct metric_ref productive;
    if (productive_part_of(ref, &productive)) {
        record(metrics, study, point, &productive);
        metric_ref_release(&productive);
    }
}

static void record_entries(json_t *metrics, const struct study *study, const struct point *point,
                           const struct metric_ref *star)
{
    struct entries entries = entries_at(study, point, 1, star);
    for (size_t i = 0; i < entries.count; i++) {
        struct metric_ref entry =
            metric_ref_of(star->spec, star->grouping, entries.items[i].group->name);
        record(metrics, study, point, &entry);
        metric_ref_release(&entry);
    }
    free(entries.items);
}

void baseline_record(json_t *baseline, const struct study *study, const struct point *point)
{
    json_t *starved = checked(json_array());
    for (size_t i = 0; i < point->runs.count; i++)
        json_array_append_new(starved, json_integer((json_int_t)point->runs.items[i].starved));
    json_t *metrics = checked(json_object());
    struct coverage coverage = baseline_coverage(study, point);
    for (size_t i = 0; i < coverage.count; i++) {
        record(metrics, study, point, &coverage.items[i].metric);
        if (has_star(&coverage.items[i].metric))
            record_entries(metrics, study, point, &coverage.items[i].metric);
    }
    free(coverage.items);
    put(json_object_get(baseline, "scenarios"), point->name,
        json_pack("{s:s, s:I, s:I, s:O, s:o, s:o}", "version", PODSIM_VERSION, "seed",
                  (json_int_t)point->seed, "replications", (json_int_t)point->runs.count, "inputs",
                  point->inputs, "starved", starved, "metrics", metrics));
}

size_t entry_replications(const json_t *entry)
{
    return (size_t)json_number_value(json_object_get(entry, "replications"));
}

uint64_t entry_seed(const json_t *entry)
{
    const json_t *seed = json_object_get(entry, "seed");
    return json_is_integer(seed) ? (uint64_t)json_integer_value(seed)
                                 : (uint64_t)json_real_value(seed);
}

const json_t *entry_values(const json_t *entry, const char *path)
{
    return json_object_get(json_object_get(entry, "metrics"), path);
}

double entry_starved(const json_t *entry, size_t replications)
{
    double starved = 0;
    for (size_t i = 0; i < replications; i++)
        starved += json_number_value(json_array_get(json_object_get(entry, "starved"), i));
    return starved;
}

json_t *entry_changes(json_t *entry, const struct point *point)
{
    json_t *changes = checked(json_array());
    json_t *inputs = point->inputs;
    for (void *at = json_object_iter(inputs); at; at = json_object_iter_next(inputs, at))
        if (!has_same(entry, point, json_object_iter_key(at)))
            json_array_append_new(changes, json_string(json_object_iter_key(at)));
    const char *version = json_string_value(json_object_get(entry, "version"));
    if (!version || strcmp(version, PODSIM_VERSION) != 0)
        json_array_append_new(changes, json_string("version"));
    return changes;
}

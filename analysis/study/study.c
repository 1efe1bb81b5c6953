/* Opens a study's points, and keeps their scenarios. */
#include "analysis/study/study.h"

#include "analysis/study/statistics.h"
#include "support/names.h"
#include "support/sanitize.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* So many scenarios stay loaded from the start. The rest may be large, and are loaded again. */
enum { KEPT_SCENARIOS = 2 };

static const char *const shown_by_default[] = {"jobs.wait_s.mean", "jobs.wait_s.p95",
                                               "utilization",      "fleet_goodput",
                                               "jobs.unfinished",  "job_goodput"};

/* One of the scenarios' own, which many points may share. */
struct warning {
    char *text;
    bool is_idle;
    const struct point *first;
    size_t points;
};

struct loader {
    struct study *study;
    bool *is_found; /* for each metric that was asked for */
    struct table warning_of;
    LIST(struct warning) warnings;
};

/* The label may be empty, or be the file that the error names. */
static bool fail_at_point(const struct point *point, struct podsim_error *err)
{
    return !starts_with(err->message, point->label) &&
           fail_at(err, "%s", sanitize(point->label).text);
}

struct sanitized_text show_points(const struct point *first, size_t count)
{
    struct sanitized_text where = {0};
    struct short_text others = show_format(" and %zu more", count - 1);
    if (*first->label)
        snprintf(where.text, sizeof where.text, "%s%s: ", sanitize(first->label).text,
                 count > 1 ? others.text : "");
    return where;
}

void study_show(struct study *study, const struct metric_ref *metric)
{
    void **place = table_place(&study->is_shown, metric->path, strlen(metric->path));
    if (!*place)
        APPEND(study->shown, metric_ref_copy(metric));
    *place = study;
    metric_index_add_star(&study->metrics, metric);
}

/* Sets `out` only if it succeeds. */
static bool find_metric(const struct metric_names *names, const char *path, struct metric_ref *out,
                        struct podsim_error *err)
{
    struct metric_ref metric;
    if (!metric_names_find(names, path, &metric, err))
        return false;
    if (metric_at_path(metric.path)->get) {
        *out = metric;
        return true;
    }
    podsim_fail(err, PODSIM_INVALID, "%s labels a run, and has no mean", metric.path);
    metric_ref_release(&metric);
    return false;
}

static bool show_path(struct study *study, const struct metric_names *names, const char *path,
                      struct podsim_error *err)
{
    struct metric_ref metric;
    if (!find_metric(names, path, &metric, err))
        return false;
    study_show(study, &metric);
    metric_ref_release(&metric);
    return true;
}

/* Shows every metric below `path`, such as all the accounts of chip_s, if there are any. */
static bool show_family(struct study *study, const struct metric_names *names, const char *path)
{
    g_autofree char *stem = g_strndup(path, strlen(path) - (g_str_has_suffix(path, ".*") ? 2 : 0));
    const char *family = strrchr(stem, '.') ? strrchr(stem, '.') + 1 : stem;
    g_autofree char *before_member = format_text("%s.", family);
    bool found = false;
    FOR_EACH_METRIC (row, EVERYWHERE) {
        const char *own = strstr(row->metric.path, before_member);
        if (!own)
            continue;
        g_autofree char *member = format_text("%s%s", stem, own + strlen(family));
        struct metric_ref metric;
        if (!find_metric(names, member, &metric, &(struct podsim_error){0}))
            continue;
        if (metric.spec == &row->metric)
            study_show(study, &metric);
        found = true;
        metric_ref_release(&metric);
    }
    return found;
}

static bool choose_objective(struct study *study, const struct metric_names *names, bool is_last,
                             struct podsim_error *err)
{
    struct podsim_error unknown;
    if (!study->options.minimize || study->objective.path)
        return true;
    if (!find_metric(names, study->options.minimize, &study->objective, &unknown))
        return !is_last || podsim_fail(err, PODSIM_INVALID, "--minimize: %s", unknown.message);
    study->objective.lowest_is_worst = false;
    study_show(study, &study->objective);
    return true;
}

static void show_services(struct study *study, const struct scenario *scenario)
{
    enum { MOST_SERVICES = 3 };
    for (size_t i = 0, shown = 0; i < scenario->sources.count && shown < MOST_SERVICES; i++) {
        const struct job_source *source = &scenario->sources.items[i];
        for (const char *const *key = service_headlines; is_service(source) && *key; key++) {
            struct metric_ref metric =
                metric_ref_of(&metric_find(*key, BY_JOB)->metric, BY_JOB, source->name);
            study_show(study, &metric);
            metric_ref_release(&metric);
        }
        shown += is_service(source);
    }
}

/* A metric that was asked for may belong to a job that only some points have. */
static bool choose_shown(struct loader *loader, const struct point *point, bool is_last,
                         struct podsim_error *err)
{
    struct study *study = loader->study;
    const struct study_options *options = &study->options;
    const struct expectations *expected = &point->expectations;
    struct metric_names *names = metric_names_create(point->scenario);
    bool known = choose_objective(study, names, is_last, err);
    for (size_t i = 0; i < expected->tolerances.count; i++) {
        metric_index_add_star(&study->metrics, &expected->tolerances.items[i].metric);
        if (!options->metric_count)
            study_show(study, &expected->tolerances.items[i].metric);
    }
    for (size_t i = 0; known && i < options->metric_count; i++) {
        struct podsim_error unknown;
        loader->is_found[i] |= show_family(study, names, options->metrics[i]) ||
                               show_path(study, names, options->metrics[i], &unknown);
        known = loader->is_found[i] || !is_last ||
                podsim_fail(err, PODSIM_INVALID, "--metric: %s", unknown.message);
    }
    study->first_usual = study->shown.count;
    if (!options->metric_count && is_last)
        show_services(study, point->scenario);
    for (size_t i = 0; !options->metric_count && is_last && i < LENGTH(shown_by_default); i++)
        show_path(study, names, shown_by_default[i], err);
    study->first_entry = study->shown.count;
    metric_names_destroy(names);
    return known;
}

static void note_warnings(struct loader *loader, const struct point *point)
{
    for (size_t i = 0; i < point->scenario->warnings.count; i++) {
        const struct scenario_warning *own = &point->scenario->warnings.items[i];
        size_t number =
            table_number(&loader->warning_of, own->text, strlen(own->text), loader->warnings.count);
        if (number >= loader->warnings.count)
            APPEND(loader->warnings,
                   (struct warning){duplicate_text(own->text), own->is_idle, .first = point});
        loader->warnings.items[number].points++;
    }
}

static size_t points_of_file(const struct study *study, const char *file)
{
    size_t count = 0;
    for (size_t i = 0; i < study->points.count; i++)
        count += strcmp(study->points.items[i].file, file) == 0;
    return count;
}

/* Names its first point, unless all have it. A setting that is idle only at some has an effect, so
 * that is only for the record; and on one side of a comparison, it is often the very point. */
static void add_warning(struct study *study, const struct warning *it)
{
    if (it->points >= points_of_file(study, it->first->file))
        warning_add(&study->warnings, "%s", it->text);
    else if (!it->is_idle || !study->is_paired)
        warning_add(&study->warnings, "%s%s", show_points(it->first, it->points).text, it->text)
            ->is_told = it->is_idle;
}

static void expect_no_rejection(struct expectations *expectations)
{
    const struct metric *rejected = &metric_at_path("jobs.rejected")->metric;
    for (size_t i = 0; i < expectations->count; i++) {
        const struct expectation *it = &expectations->items[i];
        if (it->metric.spec == rejected && (!it->metric.group || it->max > 0))
            return;
    }
    APPEND(*expectations,
           (struct expectation){metric_ref_of(rejected, WHOLE_RUN, NULL), .min = -INFINITY,
                                .chance = NAN, .is_implied = true});
}

void point_unload(struct point *point)
{
    scenario_destroy(point->scenario);
    point->scenario = NULL;
}

/* No number shows a certainty, so that adds none. */
static bool follow_chances(struct study *study, struct point *point, struct podsim_error *err)
{
    for (size_t i = 0; point->is_random && i < point->expectations.count; i++) {
        const struct expectation *it = &point->expectations.items[i];
        double needed = it->chance < 1 ? trials_to_show(it->chance, study->options.confidence) : 0;
        if (needed > MAX_REPLICATIONS)
            return podsim_fail(err, PODSIM_INVALID,
                               "the chance of %s takes %s replications to show, and the limit is "
                               "%s; expect a lower one",
                               sanitize_path(it->metric.path).text, show_count(needed).text,
                               show_count(MAX_REPLICATIONS).text);
        point->needed = MAX(point->needed, (size_t)needed);
    }
    study->has_rounds |= point->needed > study->options.replications;
    return true;
}

static size_t first_round(const struct study_options *options, const struct point *point)
{
    if (options->minimize)
        return point->is_random ? MIN(options->replications, FIRST_LOOK) : 1;
    return options->precision > 0 ? MIN(options->replications, DEFAULT_REPLICATIONS)
                                  : options->replications;
}

static bool open_point(struct loader *loader, size_t index, struct podsim_error *err)
{
    struct study *study = loader->study;
    struct point *point = &study->points.items[index];
    const struct scenario *scenario = point->scenario = study->load(study->context, index, err);
    if (!scenario || !require_jobs(scenario, err) ||
        !expectations_read(scenario, &point->expectations, err))
        return fail_at_point(point, err);
    if (!choose_shown(loader, point, index + 1 == study->points.count, err))
        return false;
    if (study->judges_all || (point->expectations.count > 0 && !study->is_paired))
        expect_no_rejection(&point->expectations);
    note_warnings(loader, point);
    point->name = duplicate_text(scenario->name);
    point->file = duplicate_text(scenario->file);
    point->seed = scenario->seed;
    point->is_random = scenario_is_random(scenario);
    point->until_s = scenario->until_s;
    point->inputs = inputs_document(scenario, point->code, study->options.exact);
    point->key = inputs_key(point->inputs, point->seed);
    if (index >= KEPT_SCENARIOS)
        point_unload(point);

    study_set_replications(study, point, first_round(&study->options, point));
    return !study->options.follows_chances || follow_chances(study, point, err) ||
           fail_at_point(point, err);
}

size_t most_replications(const struct study *study, const struct point *point)
{
    size_t asked = study->options.replications;
    return study->options.precision > 0 ? asked : MAX(asked, point->needed);
}

static bool check_size(const struct study *study, struct podsim_error *err)
{
    double runs = 0;
    for (size_t i = 0; i < study->points.count; i++)
        runs += (double)most_replications(study, &study->points.items[i]);
    const char *remedy =
        study->has_rounds ? "try fewer values, or expect a lower chance" : "lower --replications";
    return runs <= MAX_RUNS ||
           podsim_fail(err, PODSIM_INVALID, "that is up to %s runs, and the limit is %s; %s",
                       show_count(runs).text, show_count(MAX_RUNS).text,
                       study->options.precision > 0 ? "lower --max-replications" : remedy);
}

bool study_open(struct study *study, struct podsim_error *err)
{
    study->has_rounds = study->options.precision > 0;
    if (!check_size(study, err))
        return false;
    g_autofree bool *is_found = allocate(study->options.metric_count, sizeof *is_found);
    struct loader loader = {study, .is_found = is_found};
    bool opened = true;
    for (size_t i = 0; opened && i < study->points.count; i++)
        opened = open_point(&loader, i, err);
    for (size_t i = 0; i < loader.warnings.count; i++) {
        if (opened)
            add_warning(study, &loader.warnings.items[i]);
        free(loader.warnings.items[i].text);
    }
    table_release(&loader.warning_of, free);
    free(loader.warnings.items);
    opened = opened && check_size(study, err);
    study->has_rounds |= study->options.minimize != NULL;
    return opened;
}

void study_set_replications(struct study *study, struct point *point, size_t replications)
{
    study->wanted += replications - point->runs.count;
    while (point->runs.count < replications)
        APPEND(point->runs, (struct replication){0});
    point->runs.count = replications;
}

bool study_shows(const struct study *study, const char *path)
{
    return table_find(&study->is_shown, path, strlen(path));
}

struct scenario *study_scenario(struct study *study, struct point *point, struct podsim_error *err)
{
    if (point->scenario)
        return point->scenario;
    point->scenario = study->load(study->context, point - study->points.items, err);
    if (!point->scenario)
        return NULL;
    json_auto_t *inputs = inputs_document(point->scenario, point->code, study->options.exact);
    if (inputs_key(inputs, point->scenario->seed) != point->key) {
        point_unload(point);
        podsim_fail(err, PODSIM_INVALID,
                    "%s, or a file that it names, changed during the study; run it again",
                    sanitize_path(point->file).text);
    }
    return point->scenario;
}

struct scenario *point_seeded_scenario(const struct point *point, size_t replication)
{
    point->scenario->seed = replication_seed(point->seed, replication);
    return point->scenario;
}

static void release_point(struct point *point)
{
    point_unload(point);
    for (size_t i = 0; i < point->runs.count; i++) {
        free(point->runs.items[i].error);
        free((void *)point->runs.items[i].warnings);
    }
    free(point->runs.items);
    expectations_release(&point->expectations);
    json_decref(point->inputs);
    json_decref(point->settings);
    free(point->label);
    free(point->name);
    free(point->file);
}

void study_release(struct study *study)
{
    for (size_t i = 0; i < study->points.count; i++)
        release_point(&study->points.items[i]);
    for (size_t i = 0; i < study->shown.count; i++)
        metric_ref_release(&study->shown.items[i]);
    table_release(&study->is_shown, NULL);
    metric_ref_release(&study->objective);
    warnings_release(&study->warnings);
    free(study->points.items);
    free(study->shown.items);
    metric_index_release(&study->metrics);
    *study = (struct study){0};
}

/* Reads a scenario's top level and its scheduler. */
#include "sim/scenario/readers.h"

#include "sim/plugin/catalog.h"
#include "support/document.h"
#include "support/path.h"

#include <libgen.h>
#include <math.h>
#include <stdlib.h>

enum { DEFAULT_BACKFILL_DEPTH = 5000 };

static const double default_half_life_s = 7 * 86400;

static bool read_algorithms(const struct field *object, struct scheduling *out)
{
    const void *strategy = NULL;
    const void *placement = NULL;
    const void *policy = NULL;
    bool read = catalog_choose(field_key(object, "selection"), KIND_STRATEGY, &strategy) &&
                catalog_choose(field_key(object, "placement"), KIND_PLACEMENT, &placement) &&
                catalog_choose(field_key(object, "queue"), KIND_POLICY, &policy);
    out->selection = strategy;
    out->placement = placement;
    out->queue = policy;
    out->options = field_key(object, "options").json;
    return read;
}

static bool read_scheduling(struct field object, struct scheduling *out)
{
    static const char *const keys[] = {"selection", "placement", "queue",      "preemption",
                                       "sharing",   "detect",    "move_below", "backfill_depth",
                                       "half_life", "options",   NULL};
    out->backfill_depth = DEFAULT_BACKFILL_DEPTH;
    out->half_life_s = default_half_life_s;
    struct field half_life = field_key(&object, "half_life");
    return field_object(object, keys) && read_algorithms(&object, out) &&
           field_bool(field_key(&object, "preemption"), &out->preemption) &&
           field_bool(field_key(&object, "sharing"), &out->sharing) &&
           read_time(field_key(&object, "detect"), &out->detect_s) &&
           field_quantity(field_key(&object, "move_below"), QUANTITY_FRACTION, &out->move_below) &&
           field_int(field_key(&object, "backfill_depth"), 0, INT32_MAX, &out->backfill_depth) &&
           read_time(half_life, &out->half_life_s) &&
           (out->half_life_s > 0 || field_fail(half_life, "must be above zero"));
}

static bool read_header(const struct field *root, const struct settings *settings,
                        struct scenario *scenario)
{
    static const char *const keys[] = {"$schema",   "format",   "name", "seed",   "until",  "pod",
                                       "scheduler", "defaults", "jobs", "events", "expect", NULL};
    const char *name = NULL;
    long long seed = 1;
    scenario->until_s = INFINITY;
    if (!field_format(root, SCENARIO_FORMAT) || !field_object(*root, keys) ||
        !read_name(field_key(root, "name"), &name) ||
        !field_integer(field_key(root, "seed"), 0, INT64_MAX, &seed) ||
        !read_time(field_key(root, "until"), &scenario->until_s))
        return false;
    scenario->name = duplicate_text(name ? name : path_stem(scenario->file).text);
    scenario->seed = settings && settings->seed ? *settings->seed : (uint64_t)seed;
    return true;
}

static bool read_pods(struct field field, struct scenario *scenario)
{
    char *path = duplicate_text(scenario->file);
    bool read = pods_read(field, dirname(path), &scenario->pods);
    free(path);
    for (int i = 0; read && i < scenario->pods.kind_count; i++) {
        const struct device_model *model = scenario->pods.kinds[i].model;
        if (model->path)
            APPEND(scenario->named_files, duplicate_text(model->path));
    }
    return read;
}

static bool read_all(struct scenario *scenario, const struct settings *settings,
                     struct podsim_error *err)
{
    struct field root = field_root(scenario->document, scenario->file, err);
    if (!json_is_object(scenario->document))
        return field_mistyped(root, "an object such as {\"pod\": {\"device\": \"v5p\"}}");
    for (size_t i = 0; settings && i < settings->count; i++)
        if (!apply_setting(scenario->document, settings->assignments[i], err))
            return false;

    bool read = read_header(&root, settings, scenario) &&
                read_pods(field_key(&root, "pod"), scenario) &&
                read_scheduling(field_key(&root, "scheduler"), &scenario->scheduling) &&
                read_jobs(&root, scenario) && read_events(&root, scenario);
    if (read)
        find_idle_settings(&root, scenario);
    return read;
}

struct scenario *scenario_read(json_t *document, const char *path, const struct settings *settings,
                               struct podsim_error *err)
{
    struct scenario *scenario = allocate(1, sizeof *scenario);
    scenario->document = document;
    scenario->file = duplicate_text(path);
    scenario->configs = checked(json_object());
    scenario->checkpoints = checked(json_array());
    scenario->merged = checked(json_array());
    if (read_all(scenario, settings, err))
        return scenario;
    scenario_destroy(scenario);
    return NULL;
}

struct scenario *scenario_load(const char *path, const struct settings *settings,
                               struct podsim_error *err)
{
    json_t *document = document_load(path, err);
    return document ? scenario_read(document, path, settings, err) : NULL;
}

static void release_jobs(struct scenario *scenario)
{
    for (size_t i = 0; i < scenario->sources.count; i++) {
        struct job_source *source = &scenario->sources.items[i];
        for (int j = 0; j < source->template_count; j++)
            free(source->job_templates[j].rejection);
        free(source->job_templates);
        free(source->name);
    }
    for (size_t i = 0; i < scenario->workloads.count; i++) {
        struct workload *workload = scenario->workloads.items[i];
        workload->type->destroy(workload->spec);
        free(workload->traits.warning);
        free(workload);
    }
    for (size_t i = 0; i < scenario->job_replays.count; i++)
        trace_destroy(scenario->job_replays.items[i].trace);
    free(scenario->sources.items);
    free(scenario->workloads.items);
    free(scenario->job_replays.items);
}

static void release_events(struct scenario *scenario)
{
    for (size_t i = 0; i < scenario->events.count; i++) {
        struct outage_log *log = scenario->events.items[i].log;
        if (log)
            free(log->outages.items);
        free(log);
    }
    for (size_t i = 0; i < scenario->fault_replays.count; i++)
        trace_destroy(scenario->fault_replays.items[i].trace);
    free(scenario->events.items);
    free(scenario->fault_replays.items);
}

void scenario_destroy(struct scenario *scenario)
{
    if (!scenario)
        return;
    release_jobs(scenario);
    release_events(scenario);
    for (size_t i = 0; i < scenario->users.count; i++)
        free(scenario->users.items[i]);
    for (size_t i = 0; i < scenario->warnings.count; i++)
        free(scenario->warnings.items[i]);
    free(scenario->users.items);
    free(scenario->warnings.items);

    table_release(&scenario->requests, free);
    pods_release(&scenario->pods);
    for (size_t i = 0; i < scenario->named_files.count; i++)
        free(scenario->named_files.items[i]);
    free(scenario->named_files.items);
    json_decref(scenario->configs);
    json_decref(scenario->checkpoints);
    json_decref(scenario->merged);
    json_decref(scenario->document);
    free(scenario->name);
    free(scenario->file);
    free(scenario);
}

struct cluster_config scenario_cluster(const struct scenario *scenario)
{
    struct cluster_config config = {
        .file = scenario->file,
        .pods = &scenario->pods,
        .scheduling = &scenario->scheduling,
        .sources = scenario->sources.items,
        .source_count = scenario->sources.count,
        .faults = {scenario->events.items, scenario->events.count, scenario->seed},
        .users = scenario->users.items,
        .user_count = scenario->users.count,
        .seed = scenario->seed,
        .until_s = scenario->until_s,
    };
    for (size_t i = 0; i < scenario->workloads.count; i++)
        config.communicates |= scenario->workloads.items[i]->traits.uses & USES_LINKS;
    return config;
}

/* Reads a scenario's top level. */
#include "sim/scenario/scenario.h"

#include "sim/scenario/cluster_queues.h"
#include "sim/scenario/events.h"
#include "sim/scenario/job_keys.h"
#include "sim/scenario/jobs.h"
#include "sim/scenario/language_model.h"
#include "sim/scenario/pods.h"
#include "sim/scenario/programs.h"
#include "sim/scenario/scheduler.h"
#include "sim/scenario/teams.h"
#include "sim/scenario/warnings.h"
#include "support/document.h"
#include "support/limits.h"
#include "support/path.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>

// clang-format off
#define AT(member) KEY_AT(struct scenario, member)
static const struct key_table storage_keys = {"storage", KEY_ROWS(
    {"bandwidth", "The rate that all saves and restores share. Required.",
     KEY_QUANTITY, QUANTITY_RATE,
     .size = sizeof(double), .min = 1, .max = 1e18, .is_required = true})};

static const struct key_table repair_keys = {"repairs", KEY_ROWS(
    {"crews", "How many failures can be repaired at once. Required.", KEY_INT, .size = sizeof(int),
     .min = 1, .max = MAX_EVENT_UNITS, .is_required = true})};


const struct key_table scenario_keys = {KEY_ROWS(
    {"$schema", "Where an editor finds this schema. podsim ignores it.", .type = KEY_OWN},
    {"format", "The version of this format.", KEY_INT, .min = 1, .max = SCENARIO_FORMAT},
    {"name", "What the results call this scenario. Default: the file's name.", .type = KEY_NAME},
    {"seed", "The seed of all random draws. Default: 1.",
     KEY_LONG, AT(seed), .initial = 1, .max = 0x1p63},
    {"until", "When the run ends. Default: when no job can progress.", KEY_TIME, AT(until_s),
     .initial = INFINITY},
    {"pod", "The hardware: a pool of like pods, or a list of pools for a mixed fleet.", KEY_LIST,
     .table = &pod_keys, .min = 1, .max = MAX_POD_KINDS, .is_required = true,
     .schema = SCHEMA({"type": ["object", "array"], "if": {"type": "object"}, "then": "@pod"})},
    {"scheduler", "How jobs are queued and given chips.", KEY_OBJECT, .table = &scheduler_keys,
     AT(scheduling)},
    {"teams", "Teams and their quotas; or the path of a file of Kueue's ClusterQueues.", KEY_LIST,
     .table = &cluster_queue_keys, .min = 1, .max = MAX_TEAMS,
     .schema = SCHEMA({"type": ["array", "string", "object", "null"], "if": {"type": "object"},
                       "then": "@cluster_queues"}),
     .like = &(const struct key_spec){.type = KEY_OBJECT, .table = &team_keys}},
    {"storage", "Storage that is shared by all checkpoints that have bytes and survive anything. "
     "Default: each job has its own.", KEY_OBJECT, .table = &storage_keys, AT(storage_bytes_per_s)},
    {"repairs", "Limits the repair crews, so that failures wait for one. Default: every repair "
     "begins at once.", KEY_OBJECT, .table = &repair_keys, AT(crews)},
    {"period", "Adds by_period to the results, for periods of this length.", KEY_TIME, AT(period_s),
     .initial = INFINITY, .is_positive = true},
    {"defaults", "Job keys that every job inherits. Objects merge key by key, and null removes a "
     "key.", KEY_OBJECT, .table = &job_keys,
     .schema = SCHEMA({"allOf": ["@job_keys", "@defaults"], "properties": {"name": "@absent"}})},
    {"jobs", "The work. A job has one need (memory, chips, slice or on) and one kind of work "
     "(such as duration, steps with step, or train); or else a trace.", KEY_LIST, .max = MAX_JOBS,
     .schema = SCHEMA({"items": {"type": "object", "allOf": ["@job_keys"],
                                 "if": "?trace", "then": "@traced_job", "else": "@plain_job"}})},
    {"events", "Faults, load and maintenance. An event has target or each, at or every, and do; or "
     "else a trace.", KEY_LIST, .table = &event_keys, .max = MAX_EVENTS},
    {"expect", "Limits on the results, by a metric's dotted path in summary.json, such as "
     "jobs.wait_s.p95 or by_job.NAME.completed. A miss exits 1.", .schema = SCHEMA("@expect")}),
    .schema = SCHEMA({"type": "object", "if": {"properties": {"defaults": "@absent"}},
                      "then": {"properties": {"jobs": {"items": "@whole_job"}}}})};
// clang-format on

static bool read_header(const struct field *root, const struct settings *settings,
                        struct scenario *scenario)
{
    const char *name = NULL;
    scenario->storage_bytes_per_s = INFINITY;
    if (!field_format(root, SCENARIO_FORMAT) ||
        !keys_read(*root, &scenario_keys, ANY_PLACE, scenario) ||
        !keys_read_one(field_key(root, "name"), &scenario_keys, &name))
        return false;
    scenario->name = duplicate_text(name ? name : path_stem(scenario->file).text);
    if (settings && settings->seed)
        scenario->seed = *settings->seed;
    return isinf(scenario->until_s) || scenario->until_s / scenario->period_s <= MAX_PERIODS ||
           field_fail(field_key(root, "period"), "makes more periods than the limit of %s",
                      show_count(MAX_PERIODS).text);
}

static bool read_pods(struct field field, const char *folder, struct scenario *scenario)
{
    bool read = pods_read(field, folder, &scenario->pods);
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
    g_autofree char *folder = g_path_get_dirname(scenario->file);
    bool has_cluster_queues = false;
    for (size_t i = 0; settings && i < settings->count; i++)
        if ((sets_one_team(settings->assignments[i]) &&
             !write_in_cluster_queues(&root, folder, scenario, &has_cluster_queues)) ||
            !apply_setting(scenario->document, folder, settings->assignments[i], err))
            return false;
    if (!write_in_cluster_queues(&root, folder, scenario, &has_cluster_queues))
        return false;
    if (has_cluster_queues)
        let_scheduler_overrule_teams(&root);

    bool read = read_header(&root, settings, scenario) &&
                read_pods(field_key(&root, "pod"), folder, scenario) &&
                read_teams(&root, scenario) && read_jobs(&root, scenario) &&
                read_events(&root, scenario);
    if (read) {
        warn_of_unused_algorithms(scenario);
        warn_of_unused_settings(&root, scenario);
    }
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
    scenario->inherited = checked(json_object());
    if (read_all(scenario, settings, err))
        return scenario;
    scenario_destroy(scenario);
    return NULL;
}

struct scenario *scenario_load(const char *path, const struct settings *settings,
                               struct podsim_error *err)
{
    /* Named jobs that were generated from a log each spell out their steps, and most are alike. */
    json_t *document = document_load_sharing(path, "step", err);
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
        if (source->profile)
            rate_profile_release(source->profile);
        free(source->profile);
    }
    for (size_t i = 0; i < scenario->workloads.count; i++) {
        struct workload *workload = scenario->workloads.items[i];
        workload->type->destroy(workload->spec);
        free(workload->traits.warning);
        free(workload);
    }
    for (size_t i = 0; i < scenario->job_replays.count; i++)
        trace_destroy(scenario->job_replays.items[i].trace);
    for (size_t i = 0; i < scenario->request_replays.count; i++)
        trace_destroy(scenario->request_replays.items[i].trace);
    free(scenario->sources.items);
    free(scenario->workloads.items);
    free(scenario->job_replays.items);
    free(scenario->request_replays.items);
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
        free(scenario->warnings.items[i].text);
    free(scenario->users.items);
    free(scenario->warnings.items);

    table_release(&scenario->requests, free);
    table_release(&scenario->tiers, free);
    release_teams(scenario);
    release_language_models(scenario);
    release_programs(scenario);
    pods_release(&scenario->pods);
    for (size_t i = 0; i < scenario->named_files.count; i++)
        free(scenario->named_files.items[i]);
    free(scenario->named_files.items);
    json_decref(scenario->configs);
    json_decref(scenario->checkpoints);
    json_decref(scenario->inherited);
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
        .faults = {scenario->events.items, scenario->events.count, scenario->seed, scenario->crews},
        .users = scenario->users.items,
        .user_count = scenario->users.count,
        .teams = &scenario->teams,
        .storage_bytes_per_s = scenario->storage_bytes_per_s,
        .period_s = scenario->period_s,
        .seed = scenario->seed,
        .until_s = scenario->until_s,
    };
    for (size_t i = 0; i < scenario->workloads.count; i++)
        config.communicates |= scenario->workloads.items[i]->traits.uses & USES_LINKS;
    return config;
}

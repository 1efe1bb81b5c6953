/* The scenario as results store it, with nothing left that depends on its folder. */
#include "sim/scenario/scenario.h"

#include "sim/scenario/entries.h"
#include "sim/scenario/programs.h"
#include "sim/scenario/request_trace.h"
#include "sim/workload/workload_types.h"
#include "support/names.h"
#include "support/path.h"

#include <libgen.h>
#include <stdlib.h>

/* Replaces the path of each config.json by its contents. */
static void write_in_model_file(const json_t *configs, struct field work)
{
    struct field model = field_key(&work, "model");
    const char *name =
        json_string_value(json_is_object(model.json) ? field_key(&model, "base").json : model.json);
    json_t *config = name ? json_object_get(configs, name) : NULL;
    if (config && json_is_object(model.json))
        json_object_set(model.json, field_spelling(model.json, "base"), config);
    else if (config)
        json_object_set_new(work.json, field_spelling(work.json, "model"),
                            json_pack("{s:O}", "base", config));
}

static void write_in_config(const json_t *configs, json_t *job)
{
    struct field root = field_root(job, NULL, NULL);
    for (const struct workload_type *const *type = workload_types; *type; type++)
        write_in_model_file(configs, field_key(&root, (*type)->key));
    json_t *mix = field_key(&root, "mix").json;
    for (size_t i = 0; i < json_array_size(mix); i++)
        write_in_config(configs, json_array_get(mix, i));
}

static void write_in_configs(const struct scenario *scenario, json_t *document)
{
    struct field root = field_root(document, NULL, NULL);
    write_in_config(scenario->configs, field_key(&root, "defaults").json);
    json_t *jobs = field_key(&root, "jobs").json;
    for (size_t i = 0; i < json_array_size(jobs); i++)
        write_in_config(scenario->configs, json_array_get(jobs, i));
}

static void write_in_model(json_t *pod, const struct device_model *model)
{
    const char *key = field_spelling(pod, "device");
    const char *device = json_string_value(json_object_get(pod, key));
    if (device && !device_model_is_built_in(device))
        json_object_set(pod, key, model->document);
}

/* Only the folder is resolved: the file keeps its name in the results even if it is a link. */
static void write_path(json_t *entry, const char *key, const char *path)
{
    g_autofree char *copy = duplicate_text(path);
    g_autofree char *folder = realpath(dirname(copy), NULL);
    if (folder)
        json_object_set_new(entry, field_spelling(entry, key),
                            json_sprintf("%s/%s", folder, path_file_name(path)));
}

static void write_full_path(json_t *document, const char *list, size_t index,
                            const struct trace *trace)
{
    write_path(json_array_get(json_object_get(document, field_spelling(document, list)), index),
               "trace", trace->path);
}

static void write_request_paths(const struct scenario *scenario, json_t *document)
{
    struct field root = field_root(document, scenario->file, NULL);
    json_auto_t *logged = logged_requests_in(document);
    for (size_t i = 0; i < json_array_size(logged); i++) {
        json_t *requests = json_array_get(logged, i);
        json_t *name = json_object_get(requests, field_spelling(requests, "trace"));
        g_autofree char *path = path_beside(root, json_string_value(name));
        write_path(requests, "trace", path);
    }
}

static void write_program_path(const void *scenario, json_t *object, const char *key)
{
    g_autofree char *path =
        path_beside(field_root(object, ((const struct scenario *)scenario)->file, NULL),
                    json_string_value(json_object_get(object, key)));
    write_path(object, key, path);
}

/* A copy to write in. There may be millions of jobs, so those that will not change are shared. */
static json_t *copy_jobs(const struct scenario *scenario, json_t *jobs)
{
    json_t *copy = checked(json_copy(jobs));
    for (size_t i = 0; i < json_array_size(jobs); i++) {
        json_t *job = json_array_get(jobs, i);
        if (field_spelling(job, "trace") || json_object_size(scenario->configs) > 0 ||
            field_spelling(job, "serve") || field_spelling(job, "program") ||
            field_spelling(job, "mix"))
            json_array_set_new(copy, i, checked(json_deep_copy(job)));
    }
    return copy;
}

json_t *scenario_resolved(const struct scenario *scenario)
{
    json_t *resolved = checked(json_pack("{s:i, s:s, s:I}", "format", SCENARIO_FORMAT, "name",
                                         scenario->name, "seed", (json_int_t)scenario->seed));
    const char *key;
    json_t *value;
    json_object_foreach(scenario->document, key, value)
    {
        if (!field_spelling(resolved, key) && !same_name(key, "$schema"))
            json_object_set_new(resolved, key,
                                same_name(key, "jobs") ? copy_jobs(scenario, value)
                                                       : checked(json_deep_copy(value)));
    }
    json_t *pods = json_object_get(resolved, field_spelling(resolved, "pod"));
    for (int i = 0; i < scenario->pods.kind_count; i++)
        write_in_model(json_is_array(pods) ? json_array_get(pods, i) : pods,
                       scenario->pods.kinds[i].model);
    for (size_t i = 0; i < scenario->job_replays.count; i++)
        write_full_path(resolved, "jobs", scenario->job_replays.items[i].source,
                        scenario->job_replays.items[i].trace);
    for (size_t i = 0; i < scenario->fault_replays.count; i++)
        write_full_path(resolved, "events", scenario->fault_replays.items[i].event,
                        scenario->fault_replays.items[i].trace);
    write_request_paths(scenario, resolved);
    visit_program_paths(resolved, write_program_path, scenario);
    write_in_configs(scenario, resolved);
    return resolved;
}

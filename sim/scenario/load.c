/* Reads a scenario's top level and its scheduler. */
#include "sim/scenario/readers.h"

#include "sim/plugin/catalog.h"
#include "support/document.h"

#include <libgen.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { DEFAULT_BACKFILL_DEPTH = 5000 };

static const double default_half_life_s = 7 * 86400;

bool read_name(struct field field, const char **out)
{
    return field_text(field, out) && (!field.json || strlen(*out) <= MAX_NAME_BYTES ||
                                      field_fail(field, "is longer than %d bytes", MAX_NAME_BYTES));
}

char *path_beside(struct field place, const char *name)
{
    const char *scenario = field_file(&place);
    const char *slash = *name == '/' ? NULL : strrchr(scenario, '/');
    return format_text("%.*s%s", slash ? (int)(slash + 1 - scenario) : 0, scenario, name);
}

struct trace *load_trace(struct field path, const struct trace_options *options)
{
    const char *name = NULL;
    if (!field_text(path, &name))
        return NULL;
    char *joined = path_beside(path, name);
    struct trace *trace = trace_load(joined, options, path.err);
    free(joined);
    if (!trace)
        field_blame(path);
    return trace;
}

uint64_t distinct_key(struct table *taken, uint64_t key)
{
    void **place = table_place(taken, &key, sizeof key);
    if (!*place)
        *place = allocate(1, sizeof(uint64_t));
    uint64_t *twins = *place;
    return key + (*twins)++;
}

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

/* Comes first, since a later format may have keys that this release does not know. */
static bool read_format(const struct field *root)
{
    struct field field = field_key(root, "format");
    int format = SCENARIO_FORMAT;
    return field_int(field, 1, INT32_MAX, &format) &&
           (format <= SCENARIO_FORMAT ||
            field_fail(field, "%d needs a newer podsim; this one reads format %d", format,
                       SCENARIO_FORMAT));
}

/* The file's name, without its folder or ending. */
static char *name_after(const char *path)
{
    const char *slash = strrchr(path, '/');
    char *name = duplicate_text(echo(slash ? slash + 1 : path).text);
    char *dot = strrchr(name, '.');
    if (dot && dot > name)
        *dot = '\0';
    return name;
}

static bool read_header(const struct field *root, const struct settings *settings,
                        struct scenario *scenario)
{
    static const char *const keys[] = {"$schema",   "format",   "name", "seed",   "until",  "pod",
                                       "scheduler", "defaults", "jobs", "events", "expect", NULL};
    const char *name = NULL;
    long long seed = 1;
    scenario->until_s = INFINITY;
    if (!read_format(root) || !field_object(*root, keys) ||
        !read_name(field_key(root, "name"), &name) ||
        !field_integer(field_key(root, "seed"), 0, INT64_MAX, &seed) ||
        !read_time(field_key(root, "until"), &scenario->until_s))
        return false;
    scenario->name = name ? duplicate_text(name) : name_after(scenario->file);
    scenario->seed = settings && settings->seed ? *settings->seed : (uint64_t)seed;
    return true;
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

    char *path = duplicate_text(scenario->file);
    bool read = read_header(&root, settings, scenario) &&
                pods_read(field_key(&root, "pod"), dirname(path), &scenario->pods) &&
                read_scheduling(field_key(&root, "scheduler"), &scenario->scheduling) &&
                read_jobs(&root, scenario) && read_events(&root, scenario);
    free(path);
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

static void release_source(struct source *source)
{
    for (int i = 0; i < source->variant_count; i++) {
        step_release(&source->variants[i].step);
        train_job_destroy(source->variants[i].train);
        free(source->variants[i].objection);
    }
    free(source->variants);
    trace_destroy(source->trace);
    free(source->name);
}

static void destroy_replay(struct fault_replay *replay)
{
    if (!replay)
        return;
    trace_destroy(replay->trace);
    free(replay->outages.items);
    free(replay);
}

void scenario_destroy(struct scenario *scenario)
{
    if (!scenario)
        return;
    for (size_t i = 0; i < scenario->sources.count; i++)
        release_source(&scenario->sources.items[i]);
    for (size_t i = 0; i < scenario->events.count; i++)
        destroy_replay(scenario->events.items[i].replay);
    for (size_t i = 0; i < scenario->users.count; i++)
        free(scenario->users.items[i]);
    for (size_t i = 0; i < scenario->warnings.count; i++)
        free(scenario->warnings.items[i]);
    free(scenario->sources.items);
    free(scenario->events.items);
    free(scenario->users.items);
    free(scenario->warnings.items);
    known_collectives_release(&scenario->collectives);
    table_release(&scenario->requests, free);
    pods_release(&scenario->pods);
    json_decref(scenario->configs);
    json_decref(scenario->merged);
    json_decref(scenario->document);
    free(scenario->name);
    free(scenario->file);
    free(scenario);
}

static void write_in_model(json_t *pod, const struct model *model)
{
    const char *key = field_spelling(pod, "device");
    const char *device = json_string_value(json_object_get(pod, key));
    if (device && !model_is_built_in(device))
        json_object_set(pod, key, model->document);
}

/* Only the folder is resolved: the file keeps its name in the results even if it is a link. */
static void write_full_path(json_t *document, const char *list, size_t index,
                            const struct trace *trace)
{
    json_t *entry =
        json_array_get(json_object_get(document, field_spelling(document, list)), index);
    const char *slash = strrchr(trace->path, '/');
    char *path = duplicate_text(trace->path);
    char *folder = realpath(dirname(path), NULL);
    if (folder)
        json_object_set_new(entry, field_spelling(entry, "trace"),
                            json_sprintf("%s/%s", folder, slash ? slash + 1 : trace->path));
    free(folder);
    free(path);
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
            json_object_set_new(resolved, key, checked(json_deep_copy(value)));
    }
    json_t *pods = json_object_get(resolved, field_spelling(resolved, "pod"));
    for (int i = 0; i < scenario->pods.kind_count; i++)
        write_in_model(json_is_array(pods) ? json_array_get(pods, i) : pods,
                       scenario->pods.kinds[i].model);
    for (size_t i = 0; i < scenario->sources.count; i++)
        if (scenario->sources.items[i].trace)
            write_full_path(resolved, "jobs", i, scenario->sources.items[i].trace);
    for (size_t i = 0; i < scenario->events.count; i++)
        if (scenario->events.items[i].replay)
            write_full_path(resolved, "events", i, scenario->events.items[i].replay->trace);
    write_in_train_models(scenario, resolved);
    return resolved;
}

static bool variant_communicates(const struct variant *variant)
{
    return variant->train ? allotted_chips(&variant->train->allotment) > 1
                          : step_communicates(&variant->step);
}

bool scenario_communicates(const struct scenario *scenario)
{
    for (size_t i = 0; i < scenario->sources.count; i++)
        for (int j = 0; j < scenario->sources.items[i].variant_count; j++)
            if (variant_communicates(&scenario->sources.items[i].variants[j]))
                return true;
    return false;
}

/* A train job's `model`, which may name a file. */
#include "sim/scenario/readers.h"

#include "support/document.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* A folder stands for its config.json, as in a download of a model. */
static char *path_of_config(struct field model)
{
    char *path = path_beside(model, json_string_value(model.json));
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISDIR(status.st_mode))
        return path;
    char *inside = format_text("%s/config.json", path);
    free(path);
    return inside;
}

static bool read_file(struct field model, struct scenario *scenario, struct transformer *out)
{
    const char *name = json_string_value(model.json);
    char *path = path_of_config(model);
    json_t *config = json_object_get(scenario->configs, name);
    if (!config && (config = document_load(path, model.err)))
        json_object_set_new(scenario->configs, name, config);
    struct field root = field_root(config, path, model.err);
    bool read = config && (json_is_object(config) || field_mistyped(root, "an object")) &&
                transformer_read(root, out);
    free(path);
    return read || field_blame(model);
}

bool read_train_model(struct field model, struct scenario *scenario, struct transformer *out)
{
    const char *text = json_string_value(model.json);
    if (text && transformer_is_file(text))
        return read_file(model, scenario, out);
    if (!transformer_read(model, out))
        return false;
    /* A pasted config.json has many keys that we do not read, so only near misses are told. */
    const char *key;
    json_t *value;
    json_object_foreach(model.json, key, value)
    {
        const char *meant = transformer_key_meant(model.json, key);
        if (meant)
            scenario_warn(scenario, field_key(&model, key), "is not read; did you mean \"%s\"?",
                          meant);
    }
    return true;
}

static void write_in(const json_t *configs, json_t *job)
{
    struct field root = field_root(job, NULL, NULL);
    struct field train = field_key(&root, "train");
    const char *name = json_string_value(field_key(&train, "model").json);
    json_t *config = name ? json_object_get(configs, name) : NULL;
    if (config)
        json_object_set(train.json, field_spelling(train.json, "model"), config);
    json_t *mix = field_key(&root, "mix").json;
    for (size_t i = 0; i < json_array_size(mix); i++)
        write_in(configs, json_array_get(mix, i));
}

void write_in_train_models(const struct scenario *scenario, json_t *document)
{
    struct field root = field_root(document, NULL, NULL);
    write_in(scenario->configs, field_key(&root, "defaults").json);
    json_t *jobs = field_key(&root, "jobs").json;
    for (size_t i = 0; i < json_array_size(jobs); i++)
        write_in(scenario->configs, json_array_get(jobs, i));
}

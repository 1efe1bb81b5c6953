#include "sim/scenario/language_model.h"

#include "sim/scenario/entries.h"
#include "sim/scenario/warnings.h"
#include "support/document.h"
#include "support/names.h"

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

static void warn_of_key(void *scenario, struct field key, const char *warning)
{
    scenario_warn(scenario, key, "%s", warning);
}

/* NULL on failure. Each file is loaded once. */
static json_t *load_config(struct scenario *scenario, struct field name, const char *path)
{
    json_t *config = json_object_get(scenario->configs, json_string_value(name.json));
    if (!config && (config = document_load_from_python(path, name.err))) {
        json_object_set_new(scenario->configs, json_string_value(name.json), config);
        APPEND(scenario->named_files, duplicate_text(path));
    }
    if (config &&
        (json_is_object(config) || field_mistyped(field_root(config, path, name.err), "an object")))
        return config;
    field_blame(name);
    return NULL;
}

static bool read_anew(struct scenario *scenario, struct field model, struct transformer *out)
{
    bool is_name = json_is_string(model.json);
    if (!is_name && !json_is_object(model.json))
        return field_mistyped(model, "a preset's name, the path of a config.json, or its keys");
    struct field own = model;
    struct field base = is_name ? model : field_key(&model, "base");
    own.json = is_name ? NULL : model.json;
    const struct warning_sink warnings = {warn_of_key, scenario};
    if (!json_is_string(base.json) || !transformer_is_file(json_string_value(base.json)))
        return transformer_read(own, base, warnings, out);

    char *path = path_of_config(base);
    json_t *config = load_config(scenario, base, path);
    bool read = config && transformer_read(own, field_root(config, path, model.err), warnings, out);
    free(path);
    return read;
}

bool read_language_model(void *context, struct field model, struct transformer *out)
{
    struct scenario *scenario = context;
    if (!field_require(model))
        return false;
    char *text = checked(json_dumps(model.json, JSON_ENCODE_ANY | JSON_COMPACT));
    void **place = table_place(&scenario->language_models, text, strlen(text));
    free(text);
    if (!*place) {
        struct transformer read = {0};
        if (!read_anew(scenario, model, &read)) {
            transformer_release(&read);
            return false;
        }
        *place = duplicate(&read, 1, sizeof read);
    }
    *out = transformer_clone(*place);
    return true;
}

static void release_model(void *model)
{
    if (model)
        transformer_release(model);
    free(model);
}

void release_language_models(struct scenario *scenario)
{
    table_release(&scenario->language_models, release_model);
}

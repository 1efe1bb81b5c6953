/* A model is read in layers, each replacing parameters of the one before: its base, its own file,
 * defaults for what is still missing, and the override. */
#include "models/device_model.h"

#include "models/built_in.h"
#include "models/parameters.h"
#include "models/slice_rules.h"
#include "support/document.h"
#include "support/memory.h"
#include "support/names.h"
#include "support/path.h"
#include "support/sanitize.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MODEL_FORMAT = 1 };
enum { IN_OVERRIDE = 1, IN_MODEL = 2 };

// clang-format off
static const struct key_spec built_in_key = {"device_name", .type = KEY_CHOICE,
    .what = "built-in device", .names = built_in_names};

static const struct key_table model_keys = {"model", .places = NAMES("override"), KEY_ROWS(
    {.type = KEY_GROUP, .key_at = parameter_key_at},
    {"dcn_jitter", "Has no effect; older models have it. See host_reduce_bandwidth.", .type = KEY_OWN},
    {"format", "The version of this format.", KEY_INT, .min = 1, .max = MODEL_FORMAT,
     .places = IN_MODEL},
    {"name", "What jobs and results call the model.", KEY_TEXT, .places = IN_MODEL},
    {"description", "Free text.", KEY_TEXT, .places = IN_MODEL},
    {"base", "A built-in model that supplies every parameter left out. Without one, hbm, flops "
     "and link_bandwidth are required.", KEY_LIKE, .like = &built_in_key, .places = IN_MODEL},
    {"$schema", "For editors; ignored.", .places = IN_MODEL})};

const struct key_spec device_key = {.table = &model_keys, .like = &built_in_key,
    .names = built_in_names, .schema = SCHEMA({"if": {"type": "object"},
        "then": {"allOf": ["@model",
                           {"anyOf": ["?base", {"allOf": ["?hbm", "?flops", "?link_bandwidth"]}]}]},
        "else": {"anyOf": ["@device_name", {"type": "string", "pattern": "[/.]"}]}})};
const struct key_spec override_key = {.table = &model_keys,
    .schema = SCHEMA({"allOf": ["@model", "@override"]})};
// clang-format on

const char *const *device_model_names(void)
{
    return built_in_names;
}

bool device_model_is_built_in(const char *name)
{
    return find_name(built_in_names, name) >= 0;
}

bool device_model_is_called(const struct device_model *model, const char *name)
{
    json_t *names = json_object_get(json_object_get(model->document, "slice_names"), "value");
    json_t *prefixes = json_object_get(names, "prefixes");
    for (size_t i = 0; i < json_array_size(prefixes); i++)
        if (same_name(json_string_value(json_array_get(prefixes, i)), name))
            return true;
    return same_name(model->name, name);
}

/* `text` must be valid UTF-8. */
static const char *set_text(struct device_model *model, const char *key, const char *text)
{
    json_t *string = checked(json_string(text));
    json_object_set_new(model->document, key, string);
    return json_string_value(string);
}

static struct device_model *device_model_create(void)
{
    struct device_model *model = allocate(1, sizeof *model);
    model->slices = allocate(1, sizeof *model->slices);
    model->document = checked(json_pack("{s:i}", "format", MODEL_FORMAT));
    return model;
}

void device_model_destroy(struct device_model *model)
{
    if (!model)
        return;
    json_decref(model->document);
    free(model->path);
    free(model->slices);
    free(model);
}

static bool check_keys(struct field object)
{
    return field_format(&object, MODEL_FORMAT) && keys_check(object, &model_keys, IN_MODEL);
}

/* `source` is for the parameters that name none. */
static bool read_layer(struct device_model *model, struct field object, const char *name,
                       const char *source)
{
    const char *description = "A user's own model";
    if (!field_text(field_key(&object, "name"), &name) ||
        !field_text(field_key(&object, "description"), &description))
        return false;
    model->name = set_text(model, "name", sanitize(name).text);
    model->description = set_text(model, "description", description);
    struct field jitter = field_key(&object, "dcn_jitter");
    double jitter_s = 0;
    if (!field_quantity(json_is_object(jitter.json) ? field_key(&jitter, "value") : jitter,
                        QUANTITY_TIME, &jitter_s))
        return false;
    model->had_jitter = jitter_s > 0;
    return parameters_read(model, object, source);
}

static bool read_built_in(struct device_model *model, int index, struct podsim_error *err)
{
    const char *name = built_in_names[index];
    json_auto_t *json =
        document_parse(built_in_texts[index], strlen(built_in_texts[index]), name, err);
    struct field object = field_root(json, name, err);
    return json && check_keys(object) && read_layer(model, object, name, "no source");
}

static bool read_own(struct device_model *model, struct field object, const char *name,
                     const char *source)
{
    int base = -1;
    if (!check_keys(object) || !keys_read_one(field_key(&object, "base"), &model_keys, &base))
        return false;
    if (base >= 0 && !read_built_in(model, base, object.err))
        return false;
    return read_layer(model, object, name, source) && parameters_complete(model, object);
}

/* A file's model is named after it, unless it says otherwise. */
static bool read_file(struct device_model *model, const char *path, struct podsim_error *err)
{
    model->path = duplicate_text(path);
    json_auto_t *json = document_load(path, err);
    return json && read_own(model, field_root(json, path, err), path_stem(path).text,
                            sanitize(path_file_name(path)).text);
}

static bool read_named(struct device_model *model, const char *name, const char *folder,
                       struct podsim_error *err)
{
    g_autofree char *path = path_within(folder, name);
    bool is_path =
        !device_model_is_built_in(name) && (strpbrk(name, "/.") || access(path, F_OK) == 0);
    if (is_path)
        return read_file(model, path, err);
    int index;
    return choose_name(built_in_names, name, "device", &index, err) &&
           read_built_in(model, index, err);
}

static bool read_device(struct device_model *model, struct field device, const char *folder)
{
    if (json_is_object(device.json))
        return read_own(model, device, "custom", "given in place");
    const char *name = "";
    if (!field_require(device) || !field_text(device, &name))
        return false;
    return read_named(model, name, folder, device.err) || field_blame(device);
}

static bool read_override(struct device_model *model, struct field override)
{
    return keys_check(override, &model_keys, IN_OVERRIDE) &&
           parameters_read(model, override, "override");
}

/* Takes `model`, and returns it or NULL. */
static struct device_model *finish(struct device_model *model, bool read)
{
    if (!read) {
        device_model_destroy(model);
        return NULL;
    }
    copy_printable(model->device.name, sizeof model->device.name, model->name);
    model->device.memory_bytes = model->hbm;
    return model;
}

struct device_model *device_model_load(struct field device, struct field override,
                                       const char *folder)
{
    struct device_model *model = device_model_create();
    override.err = device.err;
    return finish(model, read_device(model, device, folder) && read_override(model, override));
}

struct device_model *device_model_open(const char *name, struct podsim_error *err)
{
    struct device_model *model = device_model_create();
    return finish(model, read_named(model, name, NULL, err));
}

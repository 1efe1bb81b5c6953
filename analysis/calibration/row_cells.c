#include "analysis/calibration/row_cells.h"

#include "models/slice_names.h"
#include "models/slices.h"
#include "podsim/group.h"
#include "support/document.h"
#include "support/limits.h"
#include "support/path.h"

#include <glib.h>

const char *row_text(const struct row_reader *reader, const char *column)
{
    const char *text = json_string_value(row_field(reader, column).json);
    return text ? text : "";
}

bool row_gives(const struct row_reader *reader, const char *column)
{
    return row_field(reader, column).json ||
           podsim_fail(reader->cells.err, PODSIM_INVALID,
                       "gives no %s; add that column, or --set %s=VALUE", column, column);
}

bool row_read_use(const struct row_reader *reader, bool *is_in_fit)
{
    const struct device_model *device = reader->device;
    struct podsim_error *err = reader->cells.err;
    if (reader->row->has_extra_cells)
        return podsim_fail(err, PODSIM_INVALID, "has more cells than the header");
    if (row_field(reader, "device").json &&
        !device_model_is_called(device, row_text(reader, "device")))
        return podsim_fail(err, PODSIM_INVALID, "is about a device other than %s", device->name);
    int fit = 0;
    bool read = field_choice(row_field(reader, "fit"),
                             NAMES("yes", "no", "true", "false", "1", "0"), "answer", &fit);
    *is_in_fit = fit % 2 == 0;
    return read;
}

bool row_read_shape(const struct row_reader *reader, struct podsim_shape *shape)
{
    const struct device_model *device = reader->device;
    struct field slice = row_field(reader, "slice");
    int chips = 0;
    if (slice.json)
        return (slice_parse(device, row_text(reader, "slice"), shape, slice.err) &&
                slice_check(device, shape, false, slice.err)) ||
               field_blame(slice);
    if (!field_int(row_field(reader, "chips"), 1, MAX_FLEET_CHIPS, &chips) ||
        (chips == 0 && !row_gives(reader, "slice")))
        return false;
    *shape = slice_at_least(device, chips);
    if (podsim_shape_volume(shape) != chips || device->fabric == FABRIC_SWITCH)
        *shape = podsim_group_flat(chips).shape;
    return true;
}

bool row_read_degrees(const struct row_reader *reader, json_t *degrees)
{
    g_auto(GStrv) pairs = g_strsplit_set(row_text(reader, "parallel"), " ,;", 0);
    for (char **pair = pairs; *pair; pair++) {
        g_auto(GStrv) sides = g_strsplit(*pair, "=", 2);
        if (g_strv_length(sides) == 1)
            return field_fail(row_field(reader, "parallel"), "must be as in \"tensor=8 expert=2\"");
        if (sides[0] && json_object_get(degrees, sides[0]))
            return field_fail(row_field(reader, "parallel"), "gives a degree twice; keep one");
        if (sides[0])
            json_object_set_new_nocheck(degrees, sides[0], json_string_nocheck(sides[1]));
    }
    return true;
}

static void ignore_warning(void *context, struct field key, const char *warning)
{
    (void)context, (void)key, (void)warning;
}

/* A file is relative to the benchmark's, and a folder stands for its config.json. */
bool row_read_model(void *context, struct field model, struct transformer *out)
{
    const struct row_reader *reader = context;
    const struct warning_sink warnings = {.warn = ignore_warning};
    const struct field none = field_root(NULL, NULL, model.err);
    const char *name = json_string_value(model.json);
    struct field models = reader->models;
    models.err = model.err;
    if (field_key(&models, name).json)
        return transformer_read(none, field_key(&models, name), warnings, out);
    if (!transformer_is_file(name))
        return transformer_read(none, row_field(reader, "model"), warnings, out);
    g_autofree char *folder = g_path_get_dirname(reader->row->path);
    g_autofree char *named = path_within(folder, name);
    g_autofree char *path = g_file_test(named, G_FILE_TEST_IS_DIR)
                                ? path_within(named, "config.json")
                                : duplicate_text(named);
    json_auto_t *config = document_load_from_python(path, model.err);
    return config && transformer_read(none, field_root(config, path, model.err), warnings, out);
}

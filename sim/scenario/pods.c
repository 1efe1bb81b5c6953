#include "sim/scenario/pods.h"

#include "models/slice_names.h"
#include "support/limits.h"

#include <stdlib.h>

// clang-format off
const struct key_table pod_keys = {"pod", KEY_ROWS(
    {"device", "A built-in model, the path of a model file, or the model itself. Default: the one "
     "that a name in shape implies.", KEY_LIKE, .like = &device_key},
    {"shape", "The pod's shape, or Google's name for one. Default: the device's full pod.",
     .schema = SCHEMA("@slice")},
    {"chips", "Keeps only the first so many chips of a mesh, or sizes a switch pod.", KEY_INT,
     .min = 1, .max = MAX_FLEET_CHIPS},
    {"cubes", "Sizes an ocs pod in 4x4x4 cubes, in place of shape.", KEY_INT, .min = 1,
     .max = (double)MAX_FLEET_CHIPS / CUBE_CHIPS},
    {"count", "So many such pods, joined by the data-centre network. Default: 1.", KEY_INT,
     KEY_AT(struct pod_kind, count), .initial = 1, .min = 1, .max = MAX_PODS},
    {"fabric", "How the chips are joined. Default: what the real device has at that shape.",
     KEY_LIKE, .like = &fabric_key},
    {"override", "Parameters that replace the model's. Each is a plain value, or a value with "
     "its source.", KEY_LIKE, .like = &override_key}),
    KEY_RULES({RULE_EXCLUDES, NAMES("cubes", "shape"),
               .message = "and shape both size the pod; keep one"}),
    .schema = SCHEMA({"type": "object", "anyOf": ["?device", {"required": ["shape"],
        "properties": {"shape": {"type": "string", "pattern": "^[A-Za-z]"}}}]})};
// clang-format on

static bool read_model(const struct field *object, const char *folder, struct pod_kind *kind)
{
    struct field device = field_key(object, "device");
    const char *shape = json_string_value(field_key(object, "shape").json);
    json_t *implied = NULL;
    if (!device.json && shape && slice_device(shape))
        device.json = implied = checked(json_string(slice_device(shape)));
    if (field_require(device))
        kind->model = device_model_load(device, field_key(object, "override"), folder);
    json_decref(implied);
    return kind->model;
}

/* The most compact block of so many cubes. */
static struct podsim_shape block_of_cubes(int cubes)
{
    struct podsim_shape best = {PODSIM_AXES, {1, 1, cubes}};
    for (int x = 1; x * x * x <= cubes; x++)
        for (int y = x; x * y * y <= cubes; y++)
            if (cubes % (x * y) == 0 &&
                x + y + cubes / (x * y) < best.size[0] + best.size[1] + best.size[2])
                best = (struct podsim_shape){PODSIM_AXES, {x, y, cubes / (x * y)}};
    for (int axis = 0; axis < PODSIM_AXES; axis++)
        best.size[axis] *= CUBE_EDGE;
    return best;
}

static bool read_shape(const struct field *object, struct pod_kind *kind)
{
    struct field shape = field_key(object, "shape");
    kind->shape = kind->model->pod;
    int count = 0;
    if (!keys_read_one(field_key(object, "cubes"), &pod_keys, &count))
        return false;
    if (count > 0)
        kind->shape = block_of_cubes(count);
    if (!json_is_string(shape.json))
        return field_shape(shape, &kind->shape);
    return slice_parse(kind->model, json_string_value(shape.json), &kind->shape, object->err) ||
           field_blame(shape);
}

/* Stores in `chips` how many to keep, or 0 for all. */
static bool read_fabric(const struct field *object, struct pod_kind *kind, int *chips, bool *named)
{
    struct field fabric = field_key(object, "fabric");
    struct field cut = field_key(object, "chips");
    struct field cubes = field_key(object, "cubes");
    int choice = cubes.json ? FABRIC_OCS : (int)slice_fabric(kind->model, &kind->shape);
    if (!key_read(fabric, &fabric_key, &choice))
        return false;
    kind->fabric = (enum fabric)choice;
    bool sizes_a_switch = kind->fabric == FABRIC_SWITCH && !field_key(object, "shape").json;
    int volume = podsim_shape_volume(&kind->shape);
    if (!field_int(cut, 1, sizes_a_switch ? MAX_FLEET_CHIPS : volume, chips))
        return false;
    if (sizes_a_switch && *chips > 0)
        kind->shape = (struct podsim_shape){1, {*chips, 1, 1}};
    if (*chips == podsim_shape_volume(&kind->shape))
        *chips = 0;

    *named = fabric.json || cubes.json;
    if (*chips > 0 && kind->fabric != FABRIC_SWITCH) {
        if (*named && kind->fabric != FABRIC_MESH)
            return field_fail(cut, "only a mesh or a switch can be cut short");
        kind->fabric = FABRIC_MESH;
        *named = true;
    }
    if (cubes.json && kind->fabric != FABRIC_OCS)
        return field_fail(cubes, "sizes only an ocs pod; use shape");
    if (kind->fabric == FABRIC_OCS && !is_whole_cubes(&kind->shape))
        return field_fail(fabric, "ocs joins whole 4x4x4 cubes, and %s is not made of them",
                          show_shape(&kind->shape).text);
    return true;
}

static void count_units(struct pod_kind *kind)
{
    const struct podsim_topology_spec *spec = podsim_topology_spec(kind->wiring);
    kind->host = spec->switched ? spec->shape : slice_host_block(kind->model, &kind->shape);
    bool has_cubes = !spec->switched && is_whole_cubes(&kind->shape) &&
                     spec->chips == podsim_shape_volume(&kind->shape);
    kind->each[UNIT_CHIP] = spec->chips;
    kind->each[UNIT_CUBE] = has_cubes ? spec->chips / CUBE_CHIPS : 0;
    kind->each[UNIT_POD] = 1;
    kind->each[UNIT_OCS] = kind->fabric == FABRIC_OCS ? PODSIM_AXES * CUBE_EDGE * CUBE_EDGE : 0;
    kind->each[UNIT_LINK] = spec->chips * PODSIM_PORTS;
    const struct pods alone = {.kinds = kind, .kind_count = 1};
    for (int chip = 0; chip < spec->chips; chip++) {
        int host = pods_host_of(&alone, chip);
        if (host >= kind->each[UNIT_HOST])
            kind->each[UNIT_HOST] = host + 1;
    }
}

static bool read_kind(const struct field *object, const char *folder, struct pod_kind *kind)
{
    int chips = 0;
    bool named = false;
    if (!field_require(*object) || !keys_read(*object, &pod_keys, ANY_PLACE, kind) ||
        !read_model(object, folder, kind) || !read_shape(object, kind) ||
        !read_fabric(object, kind, &chips, &named))
        return false;
    if (podsim_shape_volume(&kind->shape) > MAX_FLEET_CHIPS)
        return field_fail(field_key(object, "shape"), "%s is past the limit of %s chips",
                          show_shape(&kind->shape).text, show_count(MAX_FLEET_CHIPS).text);

    struct podsim_topology_spec spec =
        slice_wiring(kind->model, &kind->shape, named ? &kind->fabric : NULL);
    if (chips > 0)
        spec.chips = chips;
    kind->wiring = podsim_topology_create(&spec, object->err);
    if (!kind->wiring)
        return field_blame(*object);
    count_units(kind);
    return true;
}

static bool add_kind(const struct field *object, const char *folder, struct pods *pods)
{
    struct pod_kind *kind = &pods->kinds[pods->kind_count++];
    if (!read_kind(object, folder, kind))
        return false;
    double chips = pods->total[UNIT_CHIP] + (double)kind->count * kind->each[UNIT_CHIP];
    if (chips > MAX_FLEET_CHIPS || pods->total[UNIT_POD] + kind->count > MAX_PODS)
        return field_fail(field_key(object, "count"),
                          "makes a fleet of %s chips; the limits are %s chips and %s pods",
                          show_count(chips).text, show_count(MAX_FLEET_CHIPS).text,
                          show_count(MAX_PODS).text);
    for (int unit = 0; unit < UNITS; unit++) {
        kind->first[unit] = pods->total[unit];
        pods->total[unit] += kind->count * kind->each[unit];
    }
    pods->total[UNIT_DCN] = 1;
    return true;
}

bool pods_read(struct field field, const char *folder, struct pods *out)
{
    *out = (struct pods){.kinds = allocate(MAX_POD_KINDS, sizeof *out->kinds)};
    if (!json_is_array(field.json))
        return add_kind(&field, folder, out);
    if (!field_array(field, MAX_POD_KINDS))
        return false;
    for (size_t i = 0; i < json_array_size(field.json); i++) {
        struct field item = field_item(&field, i);
        if (!add_kind(&item, folder, out))
            return false;
    }
    return out->kind_count > 0 || field_fail(field, "needs at least one pod");
}

void pods_release(struct pods *pods)
{
    for (int i = 0; i < pods->kind_count; i++) {
        device_model_destroy(pods->kinds[i].model);
        podsim_topology_destroy(pods->kinds[i].wiring);
    }
    free(pods->kinds);
    *pods = (struct pods){0};
}

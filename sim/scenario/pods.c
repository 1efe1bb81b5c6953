#include "sim/scenario/pods.h"

#include "models/slice_names.h"
#include "models/slice_rules.h"
#include "support/limits.h"
#include "support/names.h"
#include "support/sanitize.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// clang-format off
const struct key_table pod_keys = {"pod", KEY_ROWS(
    {"name", "The pool's name in the results and in --set. Default: its device, numbered if "
     "repeated.", .type = KEY_NAME},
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
    {"billing", "Which of its hours are paid for. Default: reserved.", KEY_CHOICE,
     KEY_AT(struct pod_kind, billing), .what = "billing", .names = NAMES("reserved", "on_demand"),
     .meanings = NAMES("Every hour in service.", "Only the hours that jobs hold.")},
    {"from", "When it comes into service. Default: 0s.", KEY_TIME, KEY_AT(struct pod_kind, from_s)},
    {"to", "When it is retired, which evicts its jobs. Default: never.", KEY_TIME,
     KEY_AT(struct pod_kind, to_s), .initial = INFINITY},
    {"power_cap", "No job starts that would take a pod's chips past this power. Default: none.",
     KEY_QUANTITY, .unit = QUANTITY_POWER},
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

/* A host of these Cloud TPUs has eight chips, but schedulers see it as two machines. */
static struct podsim_shape machine_block(const struct pod_kind *kind)
{
    enum { MACHINE_CHIPS = 4 };
    const struct slice_names *names = &kind->model->slices->names;
    bool is_split = names->count > 0 &&
                    find_name(NAMES("v3", "v5litepod", "v5e", "v6e"), names->prefixes[0]) >= 0;
    struct podsim_shape block = kind->host;
    while (is_split && podsim_shape_volume(&block) > MACHINE_CHIPS) {
        int longest = 0;
        for (int axis = 1; axis < PODSIM_AXES; axis++)
            longest = block.size[axis] > block.size[longest] ? axis : longest;
        block.size[longest] = (block.size[longest] + 1) / 2;
    }
    return block;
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
    kind->machine = machine_block(kind);
    bool is_split = podsim_shape_volume(&kind->machine) < podsim_shape_volume(&kind->host);
    kind->each[UNIT_MACHINE] =
        is_split ? pod_count_blocks(kind, &kind->machine) : kind->each[UNIT_HOST];
}

static bool read_power_cap(struct field field, struct pod_kind *kind)
{
    double cap_w = INFINITY;
    if (!keys_read_one(field, &pod_keys, &cap_w))
        return false;
    const struct device_model *device = kind->model;
    int chips = kind->each[UNIT_CHIP];
    /* A chip on demand draws nothing until it is held. */
    double unheld_w = kind->billing == BILLING_ON_DEMAND ? 0 : device->idle_power_w;
    double least_w = (chips - 1) * unheld_w + device->busy_power_w;
    kind->power_cap_w = isfinite(cap_w) ? cap_w : 0;
    cap_w *= 1 + 1e-12;
    if (cap_w < least_w)
        return field_fail(field, "lets no job start: the pod draws %s with one chip busy",
                          show_quantity(least_w, QUANTITY_POWER).text);
    if (cap_w < chips * device->busy_power_w)
        kind->power_limit = (int)((cap_w - chips * unheld_w) / (device->busy_power_w - unheld_w));
    return true;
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
    return (kind->from_s < kind->to_s ||
            field_fail(field_key(object, "to"),
                       "must be later than from, or the pool is never in service")) &&
           read_power_cap(field_key(object, "power_cap"), kind);
}

static bool has_pool(const struct pods *pods, const char *name)
{
    for (int i = 0; i < pods->kind_count; i++)
        if (pods->kinds[i].name && strcmp(pods->kinds[i].name, name) == 0)
            return true;
    return false;
}

static bool read_name(const struct field *object, struct pods *pods, struct pod_kind *kind)
{
    struct field field = field_key(object, "name");
    const char *name = NULL;
    if (!keys_read_one(field, &pod_keys, &name))
        return false;
    if (!name)
        return true;
    if (has_pool(pods, name))
        return field_fail(field, "another pool is named \"%s\" too", sanitize(name).text);
    kind->name = duplicate_text(name);
    return true;
}

static bool awaits_name(const struct pod_kind *kind, const char *device)
{
    return !kind->name && kind->model && strcmp(kind->model->name, device) == 0;
}

static void name_after_device(struct pods *pods, const char *device)
{
    int count = 0;
    for (int i = 0; i < pods->kind_count; i++)
        count += awaits_name(&pods->kinds[i], device);
    for (int i = 0, number = 0; i < pods->kind_count; i++) {
        if (!awaits_name(&pods->kinds[i], device))
            continue;
        char *name = count == 1 ? duplicate_text(device) : NULL;
        while (!name || has_pool(pods, name)) {
            free(name);
            name = format_text("%s_%d", device, ++number);
        }
        pods->kinds[i].name = name;
    }
}

/* After all are read, so that no name that a user chose is taken. */
static void name_the_unnamed(struct pods *pods)
{
    for (int i = 0; i < pods->kind_count; i++)
        if (pods->kinds[i].model)
            name_after_device(pods, pods->kinds[i].model->name);
}

static bool add_kind(const struct field *object, const char *folder, struct pods *pods)
{
    struct pod_kind *kind = &pods->kinds[pods->kind_count++];
    if (!read_kind(object, folder, kind) || !read_name(object, pods, kind))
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

static bool add_kinds(struct field field, const char *folder, struct pods *out)
{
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

bool pods_read(struct field field, const char *folder, struct pods *out)
{
    *out = (struct pods){.kinds = allocate(MAX_POD_KINDS, sizeof *out->kinds)};
    if (!add_kinds(field, folder, out))
        return false;
    name_the_unnamed(out);
    return true;
}

void pods_read_names(json_t *pod, const char *folder, struct pods *out)
{
    size_t count = json_is_array(pod) ? json_array_size(pod) : 1;
    *out = (struct pods){.kinds = allocate(count + 1, sizeof *out->kinds)};
    for (size_t i = 0; i < count && i < MAX_POD_KINDS; i++) {
        struct podsim_error ignored;
        struct field entry =
            field_root(json_is_array(pod) ? json_array_get(pod, i) : pod, NULL, &ignored);
        struct pod_kind *kind = &out->kinds[out->kind_count++];
        if (read_name(&entry, out, kind) && !kind->name)
            read_model(&entry, folder, kind);
    }
    name_the_unnamed(out);
}

void pods_release(struct pods *pods)
{
    for (int i = 0; i < pods->kind_count; i++) {
        free(pods->kinds[i].name);
        device_model_destroy(pods->kinds[i].model);
        podsim_topology_destroy(pods->kinds[i].wiring);
    }
    free(pods->kinds);
    *pods = (struct pods){0};
}

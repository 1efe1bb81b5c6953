/* Writes a row as a job's `train`, and has that read as a scenario's would be. */
#include "analysis/calibration/step_run.h"

#include "analysis/calibration/row_cells.h"
#include "sim/workload/training/train_read.h"
#include "support/document.h"
#include "support/limits.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>

/* Those from FIRST_NUMBER on hold numbers. */
// clang-format off
static const char *const columns[] = {
    "device", "model", "slice", "parallel", "dtype", "remat", "offload", "optimizer",
    "expert_layout", "stack", "fit",
    "chips", "slices", "sequence", "batch", "microbatches", "interleave", "capacity_factor",
    "imbalance", "tensor", "expert", "fsdp", "pipeline", "data", "context",
    "step_s", "step_ms", "tokens_per_s", NULL};
enum { FIRST_NUMBER = 11 };

static const char *const synonyms[][2] = {
    {"topology", "slice"}, {"gpus", "chips"}, {"seq_len", "sequence"},
    {"sequence_length", "sequence"}, {"global_batch", "batch"}, {"global_batch_size", "batch"},
    {"step_time_s", "step_s"}, {"measured_s", "step_s"}, {"step_time_ms", "step_ms"},
    {"tokens_s", "tokens_per_s"}, {"tokens_sec", "tokens_per_s"},
    {"tokens_per_second", "tokens_per_s"},
    {"tp", "tensor"}, {"ep", "expert"}, {"pp", "pipeline"}, {"cp", "context"},
    {"vp", "interleave"}, {"vpp", "interleave"}, {NULL, NULL}};
// clang-format on

const struct table_format step_table = {columns, FIRST_NUMBER, synonyms};

bool is_step_table(const struct text_file *file)
{
    g_autofree char *start = g_strndup(text_ahead(file), 4096);
    /* A line with a heading for the time, or for the batch and the sequence, and none of others'.
     */
    static const char pattern[] =
        "^(?!.*([{}]|bytes|(input|kv)[ _-]?tokens)).*("
        "(step|measured)[ _(-]*(time[ _(-]*)?s\\b|tokens[ _-]?per[ _-]?s\\b|"
        "batch.*\\bseq|\\bseq.*batch)";
    return g_regex_match_simple(pattern, start, G_REGEX_RAW | G_REGEX_CASELESS | G_REGEX_MULTILINE,
                                0);
}

static json_t *words_of(const char *text)
{
    json_t *list = checked(json_array());
    g_auto(GStrv) words = g_strsplit_set(text, " ,;", 0);
    for (char **word = words; *word; word++)
        if (**word)
            json_array_append_new(list, json_string_nocheck(*word));
    return list;
}

/* `remat` names a policy or the tensors that are kept, and `offload` those on the host. */
static json_t *remat_of(const struct row_reader *reader)
{
    const char *remat = row_text(reader, "remat");
    const char *offload = row_text(reader, "offload");
    bool is_named = !*remat;
    for (int i = 0; i < NAMED_REMATS; i++)
        is_named |= field_is(row_field(reader, "remat"), remat_name(&named_remats[i]));
    if (is_named && !*offload)
        return json_incref(row_field(reader, "remat").json);
    if (field_is(row_field(reader, "remat"), "full"))
        remat = "";
    return json_pack("{s:o, s:o}", "keep", words_of(remat), "offload", words_of(offload));
}

/* Each is in `parallel`, or has a column of its own. */
static bool write_degrees(const struct row_reader *reader, json_t *degrees)
{
    if (!row_read_degrees(reader, degrees))
        return false;
    for (const struct key_spec *key = parallelism_keys; key->name; key++) {
        struct field own = row_field(reader, key->name);
        json_t *listed = json_object_get(degrees, key->name);
        if (own.json && listed && !json_equal(own.json, listed))
            return field_fail(own, "differs from that in parallel; keep one");
        if (own.json)
            json_object_set(degrees, key->name, own.json);
    }
    return true;
}

static bool write_train(const struct row_reader *reader, json_t *train)
{
    for (const struct key_spec *key = train_keys.keys; key->name; key++) {
        if (key->is_required && !row_gives(reader, key->name))
            return false;
        json_object_set(train, key->name, row_field(reader, key->name).json);
    }
    json_object_set_new(train, "remat", remat_of(reader));
    json_t *degrees = checked(json_object());
    put(train, "parallel", degrees);
    return write_degrees(reader, degrees);
}

static bool read_mesh(const struct row_reader *reader, struct device_mesh *mesh)
{
    *mesh = (struct device_mesh){.slices = 1, .is_slice = true};
    if (!row_read_shape(reader, &mesh->shape))
        return false;
    if (reader->device->fabric != FABRIC_SWITCH)
        return field_int(row_field(reader, "slices"), 1,
                         MAX_FLEET_CHIPS / podsim_shape_volume(&mesh->shape), &mesh->slices);
    mesh->shape = podsim_group_flat(podsim_shape_volume(&mesh->shape)).shape;
    return field_int(row_field(reader, "slices"), 1, 1, &mesh->slices);
}

/* Beside `slices`, they could be those of one slice or of all. */
static bool check_chips(const struct row_reader *reader, const struct device_mesh *mesh)
{
    struct field field = row_field(reader, "chips");
    int chips = device_mesh_chips(mesh);
    if (!row_field(reader, "slice").json)
        return mesh->slices == 1 ||
               field_fail(field, "may count one slice or all; give the shape of one as slice");
    return field_int(field, 1, MAX_FLEET_CHIPS, &chips) &&
           (chips == device_mesh_chips(mesh) || chips == podsim_shape_volume(&mesh->shape) ||
            field_fail(field, "is not the %d chips that slice gives", device_mesh_chips(mesh)));
}

static bool read_measured(const struct row_reader *reader, struct step_run *out)
{
    double tokens_per_s = NAN;
    if (!field_number(row_field(reader, "tokens_per_s"), 1e-6, 1e15, &tokens_per_s))
        return false;
    out->measured_s = (double)out->training.batch * out->training.sequence / tokens_per_s;
    double step_ms = NAN;
    if (!field_number(row_field(reader, "step_ms"), 1e-3, 1e12, &step_ms))
        return false;
    if (!isnan(step_ms))
        out->measured_s = step_ms / 1000;
    if (isnan(out->measured_s) && !row_gives(reader, "step_s"))
        return false;
    struct field step = row_field(reader, "step_s");
    bool has_unit = g_str_has_suffix(row_text(reader, "step_s"), "s");
    if (has_unit ? !field_quantity(step, QUANTITY_TIME, &out->measured_s)
                 : !field_number(step, 1e-6, 1e9, &out->measured_s))
        return false;
    return out->measured_s > 0 || field_fail(step, "must be above zero");
}

bool step_run_read(const struct benchmark_row *row, const struct benchmark_setup *setup,
                   struct step_run *out, struct podsim_error *err)
{
    struct row_reader reader = {row, setup->device, setup->models,
                                field_root(row->cells, NULL, err)};
    json_auto_t *json = checked(json_pack("{s:i, s:{}}", "steps", 1, "train"));
    out->model = row_text(&reader, "model");
    if (!row_read_use(&reader, &out->is_in_fit) || !read_mesh(&reader, &out->mesh) ||
        !check_chips(&reader, &out->mesh) || !write_train(&reader, json_object_get(json, "train")))
        return false;
    const struct field job = field_root(json, NULL, err);
    const struct workload_input input = {
        &job,
        &(struct podsim_request){PODSIM_NEED_SLICE, .shape = out->mesh.shape,
                                 .slices = out->mesh.slices},
        .until_s = INFINITY,
        .pods = &(struct pods){&(struct pod_kind){.model = setup->device}, .kind_count = 1},
        .context = &reader,
        .read_model = row_read_model};
    struct workload_traits traits = {0};
    bool read = training_read(&input, &out->training, &(double){1}, &traits);
    free(traits.warning);
    return read && read_measured(&reader, out) &&
           sharding_find(&out->training, &out->mesh, &out->sharding, err);
}

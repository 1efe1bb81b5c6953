#include "cli/slice.h"

#include "cli/command.h"
#include "cli/flag_fields.h"
#include "cli/publish.h"
#include "cli/spare.h"
#include "models/slices.h"
#include "sim/scenario/target.h"
#include "support/columns.h"
#include "support/document.h"
#include "support/echo.h"
#include "support/names.h"
#include "topology/route.h"

#include <stdlib.h>
#include <string.h>

static const struct flag_field pod_fields[] = {
    {"shape", "slice"},  {"device", "device"}, {"fabric", "fabric"},
    {"count", "slices"}, {"override", "set"},  {0},
};

static bool add_setting(json_t *override, const char *setting, struct podsim_error *err)
{
    const char *equals = strchr(setting, '=');
    if (!equals)
        return podsim_fail(err, PODSIM_INVALID,
                           "--set: \"%s\" is not FIGURE=VALUE, such as link_bandwidth=90GB/s",
                           echo(setting).text);
    char *figure = checked(strndup(setting, equals - setting));
    bool is_new = !field_spelling(override, figure);
    json_t *value = json_loads(equals + 1, JSON_DECODE_ANY, NULL);
    if (value && !json_is_null(value)) {
        json_object_set_new_nocheck(override, figure, value);
    } else {
        flag_field_set(override, figure, equals + 1, strlen(equals + 1));
    }
    if (!is_new)
        podsim_fail(err, PODSIM_INVALID, "--set %s is given twice; keep one", echo(figure).text);
    free(figure);
    return is_new;
}

/* Returns NULL on failure. */
static json_t *pod_from_flags(const struct arguments *arguments, struct podsim_error *err)
{
    const char *shape = option_value(arguments, "slice");
    if (!shape) {
        podsim_fail(err, PODSIM_INVALID, "--slice is required, as in --slice 4x4x4 or v5p-128");
        return NULL;
    }
    json_t *pod = flag_fields(arguments, pod_fields);
    if (!option_given(arguments, "device") && !slice_device(shape))
        put(pod, "device", json_string("ideal"));
    put(pod, "override", json_object());
    struct words settings = option_values(arguments, "set");
    for (size_t i = 0; i < settings.count; i++) {
        if (!add_setting(json_object_get(pod, "override"), settings.items[i], err)) {
            json_decref(pod);
            return NULL;
        }
    }
    return pod;
}

static bool check_offered(const struct arguments *arguments, const struct pod_kind *kind,
                          struct podsim_error *err)
{
    if (option_given(arguments, "fabric"))
        return true;
    if (!slice_check(kind->model, &kind->shape, false, err)) {
        const struct podsim_error cause = *err;
        return podsim_fail(err, cause.status, "--slice: %s; --fabric allows any shape",
                           cause.message);
    }
    return slice_check(kind->model, &kind->shape, option_given(arguments, "twisted"), err) ||
           fail_at(err, "--twisted");
}

/* Gives the pod the slice's own wiring, so that targets can name twisted and network links. */
static bool rewire(const struct arguments *arguments, struct pod_kind *kind,
                   struct podsim_error *err)
{
    struct podsim_topology_spec spec = *podsim_topology_spec(kind->wiring);
    spec.twisted = option_given(arguments, "twisted");
    if (spec.switched && kind->count > 1)
        return podsim_fail(err, PODSIM_INVALID,
                           "--slices: the hosts of a switch fabric are joined by the data-centre "
                           "network already; ask for more chips with --slice");
    spec.islands *= kind->count;
    spec.chips *= kind->count;
    struct podsim_topology *wiring = podsim_topology_create(&spec, err);
    if (!wiring)
        return fail_at(err, spec.twisted ? "--twisted" : "--slices");
    podsim_topology_destroy(kind->wiring);
    kind->wiring = wiring;
    return true;
}

/* Each slice lies in a pod of its own size. */
static struct site site_of(const struct pod_kind *kind)
{
    const struct model *model = kind->model;
    struct site site = {
        .spec = *podsim_topology_spec(kind->wiring),
        .memory_bytes_per_s = model->hbm_bandwidth,
        .launch_overhead_s = model->launch_overhead_s,
    };
    /* Only a list of chips can show that the last host is short. */
    bool is_uneven = site.spec.chips % podsim_shape_volume(&site.spec.shape) != 0;
    for (int chip = 0; is_uneven && chip < site.spec.chips; chip++)
        APPEND(site.chips, chip);
    if (kind->count > 1 && model->dcn_oversubscription > 1) {
        for (int pod = 0; pod < kind->count; pod++)
            APPEND(site.island_pods, pod);
        site.uplink_bytes_per_s =
            kind->each[UNIT_CHIP] * model->dcn.bytes_per_s / model->dcn_oversubscription;
    }
    return site;
}

static bool figure_matters(const struct slice *slice, const char *figure,
                           const char *const *other_figures)
{
    static const char *const of_links[] = {"link_bandwidth", "link_latency", "pod",
                                           "fabric",         "wrap",         "twistable",
                                           "slices",         "slice_names",  NULL};
    static const char *const of_network[] = {"dcn_bandwidth", "dcn_latency", NULL};
    if (find_name(of_network, figure) >= 0)
        return slice->site.spec.islands > 1;
    if (same_name(figure, "dcn_oversubscription") && slice->kind->count == 1)
        return false;
    return find_name(of_links, figure) >= 0 || find_name(other_figures, figure) >= 0 ||
           (same_name(figure, "host") && slice->site.spec.switched);
}

static void warn_of_idle_figures(const struct slice *slice, json_t *override,
                                 const char *const *other_figures)
{
    for (void *at = json_object_iter(override); at; at = json_object_iter_next(override, at))
        if (!figure_matters(slice, json_object_iter_key(at), other_figures))
            warn("--set %s cannot affect this result", echo(json_object_iter_key(at)).text);
}

static bool build(const struct arguments *arguments, json_t *pod, struct slice *slice,
                  struct podsim_error *err)
{
    if (!pods_read(field_root(pod, NULL, err), NULL, &slice->pods))
        return blame_flag(pod_fields, err);
    slice->kind = slice->pods.kinds;
    if (!check_offered(arguments, slice->kind, err) || !rewire(arguments, slice->pods.kinds, err))
        return false;
    slice->site = site_of(slice->kind);
    if (!slice_read_faults(arguments, slice, err))
        return false;
    slice->topology = site_topology(&slice->site, err);
    slice->parts = allocate(slice->site.spec.chips, sizeof *slice->parts);
    slice->part_count = 1;
    return slice->topology &&
           (slice->failed_links == 0 ||
            podsim_topology_partition(slice->topology, slice->parts, &slice->part_count, err));
}

bool slice_read(const struct arguments *arguments, const char *const *other_figures,
                struct slice *out, struct podsim_error *err)
{
    *out = (struct slice){0};
    const char *device = option_value(arguments, "device");
    if (device && !spare_input(arguments, device, err))
        return false;
    json_t *pod = pod_from_flags(arguments, err);
    bool read = pod && build(arguments, pod, out, err);
    if (read)
        warn_of_idle_figures(out, json_object_get(pod, "override"), other_figures);
    json_decref(pod);
    return read;
}

void slice_release(struct slice *slice)
{
    free(slice->parts);
    podsim_topology_destroy(slice->topology);
    site_release(&slice->site);
    pods_release(&slice->pods);
}

static const char *wiring_name(const struct podsim_topology_spec *spec)
{
    if (spec->switched)
        return "switch";
    if (spec->twisted)
        return "twisted torus";
    int wrapped = 0;
    int open = 0;
    for (int axis = 0; axis < PODSIM_AXES; axis++) {
        wrapped += spec->wrap[axis];
        open += !spec->wrap[axis] && spec->shape.size[axis] > 2;
    }
    if (wrapped == 0)
        return "mesh";
    return open == 0 ? "torus" : "partly wrapped mesh";
}

static void print_count(FILE *stream, int count, const char *noun, const char *state)
{
    if (count > 0)
        fprintf(stream, ", %s %s%s%s", show_count(count).text, noun, count == 1 ? "" : "s", state);
}

void slice_print_title(const struct slice *slice, FILE *stream)
{
    const struct pod_kind *kind = slice->kind;
    struct shown name = slice_name(kind->model, &kind->shape);
    if (kind->count > 1)
        fprintf(stream, "%d slices of ", kind->count);
    print_styled(stream, STYLE_BOLD, "%s %s", kind->model->name, show_shape(&kind->shape).text);
    if (*name.text)
        fprintf(stream, " (%s)", name.text);
    fprintf(stream, ": %s", wiring_name(&slice->site.spec));
    print_count(stream, slice->site.spec.chips, "chip", "");
    print_count(stream, slice->failed_links, "link", " failed");
    print_count(stream, slice->degraded_links, "link", " degraded");
}

json_t *slice_json(const struct slice *slice)
{
    const struct pod_kind *kind = slice->kind;
    json_t *shape = checked(json_array());
    json_t *wrap = checked(json_array());
    for (int axis = 0; axis < kind->shape.axes; axis++) {
        json_array_append_new(shape, json_integer(kind->shape.size[axis]));
        json_array_append_new(wrap, json_boolean(slice->site.spec.wrap[axis]));
    }
    return checked(json_pack("{s:s, s:s, s:i, s:i, s:i, s:o, s:o, s:b, s:i, s:i}", "device",
                             kind->model->name, "fabric", fabric_names[kind->fabric], "slices",
                             kind->count, "chips", slice->site.spec.chips, "hosts",
                             slice->pods.total[UNIT_HOST], "shape", shape, "wrap", wrap, "twisted",
                             slice->site.spec.twisted, "failed_links", slice->failed_links,
                             "degraded_links", slice->degraded_links));
}

struct shown show_link(int link)
{
    return show_target(&(struct target){UNIT_LINK, link, 1, 1});
}

static struct shown show_end(const struct podsim_topology *topology, int channel)
{
    int chip = podsim_channel_end(topology, channel);
    if (chip >= 0)
        return show_format("chip %d", chip);
    bool is_switch = podsim_link_port(podsim_channel_link(channel)) == PODSIM_PORT_SWITCH;
    return show_format("%s", is_switch ? "switch" : "dcn");
}

struct shown show_channel(const struct podsim_topology *topology, int channel)
{
    int opposite = podsim_channel(podsim_channel_link(channel), !podsim_channel_inward(channel));
    return show_format("%s → %s", show_end(topology, opposite).text,
                       show_end(topology, channel).text);
}

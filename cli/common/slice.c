#include "cli/common/slice.h"

#include "cli/common/command.h"
#include "cli/common/flag_fields.h"
#include "cli/common/overwrite_guard.h"
#include "models/slice_names.h"
#include "sim/scenario/pods.h"
#include "sim/scenario/scenario.h"
#include "support/document.h"
#include "support/names.h"
#include "support/sanitize.h"

#include <glib.h>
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
                           "--set: \"%s\" is not KEY=VALUE, such as link_bandwidth=90GB/s",
                           sanitize(setting).text);
    g_autofree char *parameter = g_strndup(setting, equals - setting);
    if (field_spelling(override, parameter))
        return podsim_fail(err, PODSIM_INVALID, "--set %s is given twice; keep one",
                           sanitize(parameter).text);
    json_t *value = setting_value(equals + 1, NULL);
    if (value && !json_is_null(value))
        put(override, parameter, value);
    else /* as text, for the parameter's reader to refuse */
        put(override, parameter, json_string_nocheck(equals + 1));
    return true;
}

static bool complete_pod(const struct arguments *arguments, json_t *pod, struct podsim_error *err)
{
    const char *shape = option_value(arguments, "slice");
    if (!shape)
        return podsim_fail(err, PODSIM_INVALID,
                           "--slice is required, as in --slice 4x4x4 or v5p-128");
    if (!option_given(arguments, "device") && !slice_device(shape))
        put(pod, "device", json_string("ideal"));
    put(pod, "override", json_object());
    struct words settings = option_values(arguments, "set");
    for (size_t i = 0; i < settings.count; i++)
        if (!add_setting(json_object_get(pod, "override"), settings.items[i], err))
            return false;
    return true;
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
static struct network_view view_of_slice(const struct pod_kind *kind)
{
    const struct device_model *model = kind->model;
    struct network_view view =
        network_view_of_all_chips(podsim_topology_spec(kind->wiring),
                                  collective_memory_bandwidth(model), model->launch_overhead_s);
    if (kind->count > 1 && model->dcn_oversubscription > 1) {
        for (int pod = 0; pod < kind->count; pod++)
            APPEND(view.island_pods, pod);
        view.uplink_bytes_per_s =
            kind->each[UNIT_CHIP] * model->dcn.bytes_per_s / model->dcn_oversubscription;
    }
    return view;
}

static bool parameter_matters(const struct slice *slice, const char *parameter,
                              const char *const *other_parameters)
{
    static const char *const of_links[] = {"link_bandwidth", "link_latency", "pod",
                                           "fabric",         "wrap",         "twistable",
                                           "slices",         "slice_names",  NULL};
    static const char *const of_network[] = {"dcn_bandwidth", "dcn_latency", NULL};
    if (find_name(of_network, parameter) >= 0)
        return slice->view.spec.islands > 1;
    if (same_name(parameter, "reroutes"))
        return slice->failed_links > 0;
    if (same_name(parameter, "dcn_oversubscription") && slice->kind->count == 1)
        return false;
    return find_name(of_links, parameter) >= 0 || find_name(other_parameters, parameter) >= 0 ||
           (same_name(parameter, "host") && slice->view.spec.switched);
}

static void warn_of_unused_parameters(const struct arguments *arguments, const struct slice *slice,
                                      json_t *override, const char *const *other_parameters)
{
    for (void *at = json_object_iter(override); at; at = json_object_iter_next(override, at)) {
        const char *parameter = json_object_iter_key(at);
        bool is_overruled = same_name(parameter, "fabric") && option_given(arguments, "fabric");
        if (is_overruled || !parameter_matters(slice, parameter, other_parameters))
            warn("--set %s cannot affect this result", sanitize(parameter).text);
    }
}

static bool build(const struct arguments *arguments, json_t *pod, struct slice *slice,
                  struct podsim_error *err)
{
    if (!pods_read(field_root(pod, NULL, err), NULL, &slice->pods))
        return name_flag_in_error(pod_fields, err);
    slice->kind = slice->pods.kinds;
    if (!check_offered(arguments, slice->kind, err) || !rewire(arguments, slice->pods.kinds, err))
        return false;
    slice->view = view_of_slice(slice->kind);
    if (!slice_read_faults(arguments, slice, err))
        return false;
    slice->topology = network_view_topology(&slice->view, err);
    slice->parts = allocate(slice->view.spec.chips, sizeof *slice->parts);
    slice->part_count = 1;
    return slice->topology &&
           (slice->failed_links == 0 ||
            podsim_topology_partition(slice->topology, slice->parts, &slice->part_count, err));
}

bool slice_read(const struct arguments *arguments, const char *const *other_parameters,
                struct slice *out, struct podsim_error *err)
{
    *out = (struct slice){0};
    json_auto_t *pod = flag_fields(arguments, pod_fields);
    if (!complete_pod(arguments, pod, err) || !build(arguments, pod, out, err) ||
        !guard_model(arguments, out->kind->model, err))
        return false;
    warn_of_unused_parameters(arguments, out, json_object_get(pod, "override"), other_parameters);
    return true;
}

void slice_release(struct slice *slice)
{
    free(slice->parts);
    podsim_topology_destroy(slice->topology);
    network_view_release(&slice->view);
    pods_release(&slice->pods);
}

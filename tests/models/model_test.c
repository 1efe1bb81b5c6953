#include "suite.h"

#include "fixtures.h"

#include <math.h>

static struct device_parameter parameter_of(const struct device_model *model, const char *key)
{
    struct device_parameter parameter;
    for (size_t i = 0; device_parameter_at(model, i, &parameter); i++)
        if (strcmp(parameter.key, key) == 0)
            return parameter;
    ck_abort_msg("no parameter %s", key);
    return parameter;
}

static void has_parameter(const struct device_model *model, const char *key, const char *shown,
                          const char *source)
{
    struct device_parameter parameter = parameter_of(model, key);
    ck_assert_str_eq(parameter.shown.text, shown);
    assert_contains(parameter.source, source);
}

static void refuses(const char *pod, const char *saying)
{
    struct podsim_error err;
    ck_assert_msg(!try_pod(pod, &err), "%s loaded", pod);
    ck_assert_int_eq(err.status, PODSIM_INVALID);
    assert_contains(err.message, saying);
}

START_TEST(every_built_in_parameter_has_a_source)
{
    for (const char *const *name = device_model_names(); *name; name++) {
        const struct device_model *model = built_in(*name);
        ck_assert_str_eq(model->name, *name);
        struct device_parameter parameter;
        for (size_t i = 0; device_parameter_at(model, i, &parameter); i++)
            ck_assert_msg(parameter.source && strcmp(parameter.source, "no source") != 0,
                          "%s of %s", parameter.key, *name);
    }
}
END_TEST

START_TEST(built_in_parameters_agree_with_each_other)
{
    bool seen[PODSIM_DEVICE_KINDS] = {false};
    for (const char *const *name = device_model_names(); *name; name++) {
        const struct device_model *model = built_in(*name);
        ck_assert_double_le(model->flops, model->peak_flops);
        ck_assert_double_le(model->dcn.bytes_per_s, model->link.bytes_per_s);
        ck_assert_double_lt(model->idle_power_w, model->busy_power_w);
        ck_assert_int_eq(podsim_shape_volume(&model->pod) % podsim_shape_volume(&model->host), 0);
        seen[model->device.kind] = true;
    }
    for (int kind = 0; kind < PODSIM_DEVICE_KINDS; kind++)
        ck_assert(seen[kind]);
}
END_TEST

START_TEST(ideal_has_round_parameters_and_no_overheads)
{
    const struct device_model *ideal = built_in("Ideal");
    ck_assert_uint_eq(ideal->hbm, UINT64_C(16) << 30);
    ck_assert_double_eq(ideal->flops, 100e12);
    ck_assert(ideal->link.bytes_per_s == 45e9 && ideal->link.latency_s == 1e-6);
    ck_assert(ideal->dcn.bytes_per_s == 45e9 && ideal->dcn.latency_s == 1e-6);
    ck_assert(ideal->launch_overhead_s == 0 && ideal->hbm_bandwidth == 0);
    ck_assert_int_eq(podsim_shape_volume(&ideal->host), 1);
    has_parameter(ideal, "hbm_bandwidth", "free", "definition");
    ck_assert(isnan(parameter_of(ideal, "hbm_bandwidth").value));
}
END_TEST

START_TEST(a_model_describes_its_device)
{
    char text[PODSIM_DEVICE_TEXT_SIZE];
    ck_assert_str_eq(podsim_device_describe(&built_in("v4")->device, text),
                     "TPU: v4 (2 cores, 32.0 GB HBM)");
    ck_assert_str_eq(podsim_device_describe(&built_in("epyc-9654")->device, text),
                     "CPU: epyc_9654 (96 cores, 192 threads, AVX-512)");
    has_parameter(pod_model("{'device': 'h100', 'override': {'chip': {'kind': 'gpu',"
                            "'capability_major': 8, 'capability_minor': 6}}}"),
                  "chip", "GPU, capability 8.6", "override");
}
END_TEST

START_TEST(an_override_replaces_only_its_parameters)
{
    const struct device_model *model =
        pod_model("{'device': 'v4', 'override': {'hbm': '1B', 'price': '2'}}");
    has_parameter(model, "hbm", "1 B", "override");
    has_parameter(model, "peak_flops", "275 TFLOP/s", "docs.cloud.google.com");
    ck_assert_uint_eq(model->device.memory_bytes, 1);
    ck_assert_double_eq(parameter_of(model, "price").value, 2);
}
END_TEST

START_TEST(a_file_may_start_from_a_built_in)
{
    const struct device_model *model = pod_model("{'device': 'small.json'}");
    ck_assert_str_eq(model->name, "small");
    has_parameter(model, "hbm", "48 GiB", "small.json");
    has_parameter(model, "link_bandwidth", "70 GB/s", "our own benchmark");
    has_parameter(model, "pod", "16x20x28", "scaling-book");
}
END_TEST

START_TEST(three_parameters_make_a_model)
{
    const struct device_model *model =
        pod_model("{'device': {'hbm': '1GB', 'flops': '1TFLOPS', 'link_bandwidth': '8Gbps'}}");
    has_parameter(model, "peak_flops", "1 TFLOP/s", "default");
    has_parameter(model, "dcn_bandwidth", "1 GB/s", "default");
    has_parameter(model, "dcn_oversubscription", "1", "default");
    struct device_parameter parameter;
    for (size_t i = 0; device_parameter_at(model, i, &parameter); i++)
        ck_assert_msg(parameter.source, "%s has no default", parameter.key);
    refuses("{'device': {'hbm': '1GB', 'flops': '1TFLOPS'}}", "needs \"link_bandwidth\"");
}
END_TEST

START_TEST(the_document_alone_gives_the_same_model)
{
    const struct device_model *model =
        pod_model("{'device': 'small.json', 'override': {'price': 9}}");
    struct podsim_error err;
    struct device_model *again =
        device_model_load(field_root(model->document, "again", &err), (struct field){0}, NULL);
    ck_assert_msg(again, "%s", err.message);
    ck_assert(json_equal(again->document, model->document));
    ck_assert_double_eq(again->price, 9);
    device_model_destroy(again);
}
END_TEST

START_TEST(no_parameter_can_make_a_time_infinite)
{
    refuses("{'device': 'v4', 'override': {'link_bandwidth': 0}}",
            "pod.json: override.link_bandwidth: is out of range");
    refuses("{'device': 'v4', 'override': {'hbm_bandwidth': 0}}", "out of range");
    refuses("{'device': 'v4', 'override': {'dcn_bandwidth': '1e-300B/s'}}", "out of range");
    refuses("{'device': 'v4', 'override': {'flops': 0}}", "out of range");
    refuses("{'device': 'v4', 'override': {'hbm': 0}}", "out of range");
    refuses("{'device': 'v4', 'override': {'link_latency': '1e300s'}}", "out of range");
    refuses("{'device': 'v4', 'override': {'dcn_oversubscription': 0.5}}", "at least 1");
}
END_TEST

START_TEST(mistakes_are_named)
{
    refuses("{}", "device: is required");
    refuses("{'device': 'v5pp'}", "did you mean \"v5p\"");
    refuses("{'device': 'gone.json'}", "gone.json: No such file");
    refuses("{'device': {'base': 'h10'}}", "device.base: unknown built-in device");
    refuses("{'device': {'format': 2, 'new_key': 1}}", "needs a newer podsim");
    refuses("{'device': 'v4', 'override': {'hmb': '1GB'}}", "did you mean \"hbm\"");
    refuses("{'device': 'v4', 'override': {'hbm': {'source': 'me'}}}", "hbm.value: is required");
    refuses("{'device': 'v4', 'override': {'slices': ['2x0']}}", "override.slices[0]");
    refuses("{'device': 'v4', 'override': {'slice_names': {'prefixes': ['4']}}}", "a letter");
    refuses("{'device': 'v4', 'override': {'chip': {'kind': 'gpu', 'cores': 2}}}", "\"cores\"");
}
END_TEST

SUITE(every_built_in_parameter_has_a_source, built_in_parameters_agree_with_each_other,
      ideal_has_round_parameters_and_no_overheads, a_model_describes_its_device,
      an_override_replaces_only_its_parameters, a_file_may_start_from_a_built_in,
      three_parameters_make_a_model, the_document_alone_gives_the_same_model,
      no_parameter_can_make_a_time_infinite, mistakes_are_named)

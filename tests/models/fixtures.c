#include "fixtures.h"

#include "suite.h"
#include "support/memory.h"

#include <stdlib.h>

static const struct device_model *keep(struct device_model *model)
{
    static struct device_model *kept;
    device_model_destroy(kept);
    kept = model;
    return model;
}

const struct device_model *built_in(const char *name)
{
    struct podsim_error err;
    const struct device_model *model = keep(device_model_open(name, &err));
    ck_assert_msg(model, "%s", err.message);
    return model;
}

const struct device_model *try_pod(const char *pod, struct podsim_error *err)
{
    char *text = duplicate_text(pod);
    for (char *quote = strchr(text, '\''); quote; quote = strchr(quote, '\''))
        *quote = '"';
    struct field root = field_root(json_loads(text, 0, NULL), "pod.json", err);
    free(text);
    ck_assert_msg(root.json, "not JSON: %s", pod);

    struct device_model *model = device_model_load(
        field_key(&root, "device"), field_key(&root, "override"), TESTS_DIR "/models");
    json_decref(root.json);
    return keep(model);
}

const struct device_model *pod_model(const char *pod)
{
    struct podsim_error err;
    const struct device_model *model = try_pod(pod, &err);
    ck_assert_msg(model, "%s", err.message);
    return model;
}

struct podsim_shape shape_of(const char *text)
{
    struct podsim_shape shape = {0};
    ck_assert(parse_shape(text, &shape, NULL));
    return shape;
}

void is_shape(struct podsim_shape shape, const char *expected)
{
    struct short_text shown = show_shape(&shape);
    ck_assert_str_eq(shown.text, expected);
}

#include "suite.h"

#include "fixtures.h"
#include "models/slices.h"

/* `axes` names those that wrap, as in "xz". */
static void wraps(const char *device, const char *text, const enum fabric *fabric, const char *axes)
{
    struct podsim_shape shape = shape_of(text);
    struct podsim_topology_spec spec = slice_wiring(built_in(device), &shape, fabric);
    for (int axis = 0; axis < PODSIM_AXES; axis++)
        ck_assert_msg(spec.wrap[axis] == (strchr(axes, 'x' + axis) != NULL), "axis %d of %s %s",
                      axis, device, text);
}

static enum fabric fabric_of(const char *device, const char *text)
{
    struct podsim_shape shape = shape_of(text);
    return slice_fabric(built_in(device), &shape);
}

static void has_hosts(const char *device, const char *text, const char *block)
{
    const struct device_model *model = built_in(device);
    struct podsim_shape shape = shape_of(text);
    is_shape(slice_host_block(model, &shape), block);
}

START_TEST(slices_wrap_as_on_the_real_machine)
{
    wraps("v4", "4x4x4", NULL, "xyz");
    wraps("v5p", "2x4x4", NULL, "");
    wraps("v5e", "8x8", NULL, "");
    wraps("v5e", "8x16", NULL, "y");
    wraps("v6e", "16x16", NULL, "xy");
    wraps("v3", "32x16", NULL, "x");
    wraps("ideal", "3x2x5", NULL, "xz");
}
END_TEST

START_TEST(a_named_fabric_replaces_the_rule)
{
    wraps("v5e", "4x4", &(enum fabric){FABRIC_TORUS}, "xy");
    wraps("v4", "4x4x4", &(enum fabric){FABRIC_MESH}, "");
    wraps("ideal", "4x4x8", &(enum fabric){FABRIC_OCS}, "xyz");
    wraps("ideal", "4x4x6", &(enum fabric){FABRIC_OCS}, "");
}
END_TEST

START_TEST(the_fabric_depends_on_the_shape)
{
    ck_assert_int_eq(fabric_of("tpu7x", "4x4x8"), FABRIC_OCS);
    ck_assert_int_eq(fabric_of("v5p", "2x4x4"), FABRIC_MESH);
    ck_assert_int_eq(fabric_of("v5e", "8x16"), FABRIC_TORUS);
    ck_assert_int_eq(fabric_of("v5e", "8x8"), FABRIC_MESH);
    ck_assert_int_eq(fabric_of("ideal", "2"), FABRIC_TORUS);
    ck_assert_int_eq(fabric_of("m2_ultra", "4"), FABRIC_SWITCH);
}
END_TEST

START_TEST(on_a_switch_each_host_is_an_island)
{
    const struct device_model *h100 = built_in("h100");
    struct podsim_shape shape = shape_of("4x5");
    struct podsim_topology_spec spec = slice_wiring(h100, &shape, NULL);
    ck_assert(spec.switched && spec.islands == 3 && spec.chips == 20);
    ck_assert_double_eq(spec.network.bytes_per_s, h100->dcn.bytes_per_s);
    is_shape(spec.shape, "8");

    shape = shape_of("3");
    is_shape(slice_wiring(h100, &shape, NULL).shape, "3");
}
END_TEST

START_TEST(a_host_is_turned_to_tile_the_grid)
{
    has_hosts("v4", "4x4x4", "2x2x1");
    has_hosts("v4", "1x2x2", "1x2x2");
    has_hosts("v5e", "2x4", "2x4");
    has_hosts("v5e", "6x4", "2x4");
    has_hosts("v5e", "2x2", "2x2");
    has_hosts("v5e", "5x5", "4x2");
    has_hosts("h100", "20", "8");
}
END_TEST

SUITE(slices_wrap_as_on_the_real_machine, a_named_fabric_replaces_the_rule,
      the_fabric_depends_on_the_shape, on_a_switch_each_host_is_an_island,
      a_host_is_turned_to_tile_the_grid)

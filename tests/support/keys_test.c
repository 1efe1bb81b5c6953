#include "suite.h"
#include "support/keys.h"
#include "support/memory.h"

#include <stdlib.h>

struct oven {
    const char *name;
    int mode;
    int trays;
    bool has_lamp;
    bool is_hot;
    long long serial;
    double preheat_s;
    double rest_s;
    struct fan {
        bool is_on;
        double power_w;
    } fan;
};

enum { AT_HOME = 1, IN_BAKERY = 2 };

static bool grills(int mode)
{
    return mode == 1;
}

// clang-format off
#define AT(member) KEY_AT(struct oven, member)

static const struct key_table fan_keys = {KEY_ROWS(
    {"on", "", KEY_FLAG, KEY_AT(struct fan, is_on), .is_required = true},
    {"power", "", KEY_QUANTITY, QUANTITY_POWER, KEY_AT(struct fan, power_w), .initial = 40,
     .min = 1, .max = 100})};

static const struct key_table fuel_keys = {KEY_ROWS(
    {"gas", "", .type = KEY_FLAG}, {"wood", "", .type = KEY_FLAG})};

static const struct key_table keys = {KEY_ROWS(
    {"name", "", KEY_NAME, AT(name)},
    {"mode", "", KEY_CHOICE, AT(mode), .what = "mode", .names = NAMES("bake", "grill")},
    {"trays", "", KEY_INT, AT(trays), .initial = 2, .min = 1, .max = 9, .places = IN_BAKERY},
    {"lamp", "", KEY_FLAG, AT(has_lamp), .initial = true},
    {"serial", "", KEY_LONG, AT(serial), .initial = 1, .max = 0x1p63},
    {"preheat", "", KEY_TIME, AT(preheat_s), .initial = 600, .is_positive = true,
     .or_word = "auto"},
    {"rest", "", KEY_TIME, AT(rest_s)},
    {"fan", "", KEY_OBJECT, .table = &fan_keys, AT(fan)},
    {"spit", "", .type = KEY_FLAG},
    {.type = KEY_GROUP, .table = &fuel_keys}),
    KEY_RULES({RULE_AT_MOST_ONE, NAMES("gas", "wood"), .message = "burns one fuel"},
              {RULE_AT_LEAST_ONE, NAMES("gas", "wood"), "needs a fuel", .places = AT_HOME},
              {RULE_EXCLUDES, NAMES("wood", "fan"), .message = "would smoke"},
              {RULE_NEEDS, NAMES("rest", "preheat"), .message = "needs preheat"},
              {RULE_ONLY_IF, NAMES("spit", "mode"), "does not turn in %s", .holds = grills},
              {RULE_REQUIRED, NAMES("spit", "mode"), .holds = grills})};
// clang-format on

static struct podsim_error err;
static json_t *latest;

/* Single quotes stand for double ones. */
static struct field given(const char *text)
{
    char *copy = duplicate_text(text);
    for (char *quote = strchr(copy, '\''); quote; quote = strchr(quote, '\''))
        *quote = '"';
    json_decref(latest);
    latest = json_loads(copy, 0, NULL);
    free(copy);
    ck_assert_ptr_nonnull(latest);
    return field_root(latest, NULL, &err);
}

START_TEST(absent_keys_take_their_initial_values_or_leave_the_member_alone)
{
    struct oven oven = {.rest_s = 5, .is_hot = true};
    ck_assert(keys_read(given("{'preheat': 'Auto', 'trays': null}"), &keys, IN_BAKERY, &oven));
    ck_assert(oven.trays == 2 && oven.serial == 1 && oven.preheat_s == 600);
    ck_assert(oven.rest_s == 5 && oven.fan.power_w == 40 && !oven.name);
    ck_assert(oven.has_lamp && oven.is_hot);
}
END_TEST

START_TEST(values_are_stored_in_base_units)
{
    struct oven oven = {0};
    ck_assert(keys_read(given("{'Name': 'a', 'mode': 'Grill', 'spit': true, 'trays': 9, "
                              "'serial': 9223372036854775807, 'preheat': '2min', "
                              "'fan': {'on': true, 'power': '0.1kW'}}"),
                        &keys, IN_BAKERY, &oven));
    ck_assert_str_eq(oven.name, "a");
    ck_assert(oven.mode == 1 && oven.trays == 9 && oven.serial == INT64_MAX);
    ck_assert(oven.preheat_s == 120 && oven.fan.is_on && oven.fan.power_w == 100);
}
END_TEST

START_TEST(each_limit_and_rule_has_its_refusal)
{
    static const struct {
        unsigned place;
        const char *text;
        const char *saying;
    } cases[] = {
        {IN_BAKERY, "{'wod': true}", "did you mean \"wood\"?"},
        {AT_HOME, "{'trays': 1}", "unknown key \"trays\""},
        {IN_BAKERY, "{'trays': 10}", "1 to 9"},
        {IN_BAKERY, "{'preheat': 0}", "preheat: must be above zero"},
        {IN_BAKERY, "{'mode': 'gril'}", "mode: unknown mode"},
        {IN_BAKERY, "{'fan': {}}", "fan.on: is required"},
        {IN_BAKERY, "{'fan': {'on': true, 'power': '1kW'}}", "from 1 W to 100 W"},
        {IN_BAKERY, "{'gas': true, 'wood': true}", "burns one fuel"},
        {AT_HOME, "{}", "needs a fuel"},
        {IN_BAKERY, "{'wood': true, 'fan': {'on': true}}", "wood: would smoke"},
        {IN_BAKERY, "{'rest': '1s'}", "rest: needs preheat"},
        {IN_BAKERY, "{'spit': true}", "spit: does not turn in bake"},
        {IN_BAKERY, "{'mode': 'grill'}", "spit: is required"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        ck_assert(!keys_read(given(cases[i].text), &keys, cases[i].place, &(struct oven){0}));
        assert_contains(err.message, cases[i].saying);
    }
}
END_TEST

START_TEST(what_is_only_checked_may_be_incomplete_but_not_wrong)
{
    struct field object = given("{'fan': {'power': '5W'}}");
    ck_assert(keys_store(&object, &keys, ANY_PLACE, NULL));
    object = given("{'fan': {'power': '5s'}}");
    ck_assert(!keys_store(&object, &keys, ANY_PLACE, NULL));
    assert_contains(err.message, "fan.power:");
}
END_TEST

SUITE(absent_keys_take_their_initial_values_or_leave_the_member_alone,
      values_are_stored_in_base_units, each_limit_and_rule_has_its_refusal,
      what_is_only_checked_may_be_incomplete_but_not_wrong)

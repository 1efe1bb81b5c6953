#include "sim/scenario/checkpoint.h"

#include "support/limits.h"

#include <math.h>
#include <string.h>

// clang-format off
#define AT(member) KEY_AT(struct checkpoint_spec, member)

const struct key_table checkpoint_keys = {"checkpoint", .is_merged = true, KEY_ROWS(
    {"every", "The running time between saves, or auto for Daly's interval, which needs save or bytes.",
     KEY_TIME, AT(every_s), .initial = INFINITY, .is_positive = true, .or_word = "auto"},
    {"save", "How long a save takes, or the rate at which its bytes move. Default: the "
     "device's storage_bandwidth, or 0s without bytes.",
     KEY_TIME, .also = SCHEMA(["@rate"])},
    {"restore", "What a restart pays once a save has completed: a time or a rate. Default: as "
     "for save.",
     KEY_TIME, .also = SCHEMA(["@rate"])},
    {"bytes", "The checkpoint's size. A train job knows its own.", KEY_QUANTITY, QUANTITY_SIZE,
     AT(bytes)},
    {"survives", "The largest failure that its copy outlives. Default: anything, which alone "
     "outlives an eviction.", KEY_CHOICE, .what = "kind of failure",
     .names = NAMES("chip", "host", "cube", "pod", "anything")},
    {"blocking", "The part of a save for which work stops. Default: all.", KEY_TIME, AT(blocking_s),
     .initial = INFINITY},
    {"on_notice", "Whether it saves as late as it can before an eviction that it has notice of. "
     "Default: false.", KEY_FLAG, AT(on_notice)})};
// clang-format on

static bool is_rate(struct field field)
{
    const char *text = json_string_value(field.json);
    return text ? strchr(text, '/') || strcasestr(text, "bps")
                : json_number_value(field.json) >= BASE_UNITS_FROM; /* to suggest the right unit */
}

static bool is_time(struct field field)
{
    return field.json && !is_rate(field);
}

bool checkpoint_needs_bytes(const struct field *object)
{
    return !is_time(field_key(object, "save")) || !is_time(field_key(object, "restore"));
}

/* A time, or the rate at which storage moves the checkpoint. */
static bool read_transfer(struct field field, double bytes, struct storage_transfer *out)
{
    *out = (struct storage_transfer){NAN, NAN};
    if (!is_rate(field))
        return read_time(field, &out->time_s);
    if (!field_quantity(field, QUANTITY_RATE, &out->bytes_per_s))
        return false;
    if (isnan(bytes))
        return field_fail(field, "is a rate, so the job needs train or checkpoint.bytes");
    return bytes / out->bytes_per_s <= HORIZON_S ||
           field_fail(field, "is too slow ever to move the checkpoint");
}

static bool check_tier(const struct field *object, const struct checkpoint_spec *spec)
{
    double save_s =
        isnan(spec->bytes) || !isnan(spec->save.time_s) || !isnan(spec->save.bytes_per_s)
            ? storage_time_s(spec->save, spec->bytes, NAN)
            : INFINITY;
    if (isfinite(spec->blocking_s) && spec->blocking_s > save_s && spec->bytes != 0)
        return field_fail(field_key(object, "blocking"),
                          "is longer than the whole save, which takes %s", show_time(save_s).text);
    return !spec->on_notice || spec->survives == DOMAIN_ANYTHING ||
           field_fail(field_key(object, "on_notice"),
                      "needs a copy that survives anything, since an eviction leaves no other");
}

static bool read_tier(struct field object, double bytes, struct checkpoint_spec *out)
{
    /* Like tiers are found by their bytes, padding included. */
    memset(out, 0, sizeof *out);
    out->automatic = field_is(field_key(&object, "every"), "auto");
    out->bytes = bytes;
    int survives = DOMAIN_ANYTHING - DOMAIN_CHIP;
    if (!keys_read(object, &checkpoint_keys, ANY_PLACE, out) ||
        !keys_read_one(field_key(&object, "survives"), &checkpoint_keys, &survives))
        return false;
    out->survives = DOMAIN_CHIP + survives;
    return read_transfer(field_key(&object, "save"), out->bytes, &out->save) &&
           read_transfer(field_key(&object, "restore"), out->bytes, &out->restore) &&
           check_tier(&object, out);
}

bool read_checkpoint(struct field field, double bytes, struct tier_list *out)
{
    if (json_is_array(field.json) && !field_array(field, MAX_TIERS))
        return false;
    out->count = (int)checkpoint_tier_count(&field);
    for (int i = 0; i < out->count; i++) {
        struct field tier = checkpoint_tier(&field, i);
        if ((field.json && !field_require(tier)) || !read_tier(tier, bytes, &out->items[i]))
            return false;
    }
    return out->count > 0 || field_fail(field, "needs at least one tier; write null for none");
}

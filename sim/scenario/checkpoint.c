/* Reads a job's `checkpoint`. */
#include "sim/scenario/readers.h"

#include <math.h>
#include <string.h>

static bool is_rate(struct field field)
{
    const char *text = json_string_value(field.json);
    return text && (strchr(text, '/') || strcasestr(text, "bps"));
}

bool checkpoint_has_rate(const struct field *object)
{
    return is_rate(field_key(object, "save")) || is_rate(field_key(object, "restore"));
}

/* A time, or the rate at which storage moves the checkpoint. */
static bool read_transfer(struct field field, double bytes, struct storage_transfer *out)
{
    *out = (struct storage_transfer){.bytes_per_s = NAN};
    if (!is_rate(field))
        return read_time(field, &out->time_s);
    if (!field_quantity(field, QUANTITY_RATE, &out->bytes_per_s))
        return false;
    if (isnan(bytes))
        return field_fail(field, "is a rate, so the job needs train or checkpoint.bytes");
    return storage_time_s(*out, bytes) <= HORIZON_S ||
           field_fail(field, "is too slow ever to move the checkpoint");
}

bool read_checkpoint(struct field object, double bytes, struct checkpoint_spec *out)
{
    static const char *const keys[] = {"every", "save", "restore", "bytes", NULL};
    *out = (struct checkpoint_spec){.every_s = INFINITY, .bytes = bytes};
    struct field every = field_key(&object, "every");
    out->automatic = field_is(every, "auto");
    return field_object(object, keys) && (out->automatic || read_time(every, &out->every_s)) &&
           (out->every_s > 0 || field_fail(every, "must be above zero")) &&
           field_quantity(field_key(&object, "bytes"), QUANTITY_SIZE, &out->bytes) &&
           read_transfer(field_key(&object, "save"), out->bytes, &out->save) &&
           read_transfer(field_key(&object, "restore"), out->bytes, &out->restore);
}

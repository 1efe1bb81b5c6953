#include "sim/trace/options.h"

#include "support/sanitize.h"

enum { MAX_COLUMNS = 10000 };

static const double least_scale = 1e-9;
static const double most_scale = 1e6;

const char *const role_names[] = {"user",     "slice",  "memory",   "device",   "startup", "name",
                                  "priority", "slices", "chips",    "nodes",    "node",    "submit",
                                  "start",    "end",    "duration", "estimate", "wait",    NULL};

static bool read_choice(struct field field, struct column_choice *out)
{
    out->is_ignored = json_is_false(field.json);
    if (json_is_number(field.json))
        return field_int(field, 1, MAX_COLUMNS, &out->number);
    if (!field.json || json_is_string(field.json))
        return field_text(field, &out->heading);
    return out->is_ignored || field_mistyped(field, "a column's heading, its number, or false");
}

static bool read_columns(struct field object, struct column_choice *choices)
{
    if (!field_object(object, role_names))
        return false;
    for (int role = 0; role < ROLES; role++)
        if (!read_choice(field_key(&object, role_names[role]), &choices[role]))
            return false;
    int sizes = is_chosen(&choices[ROLE_CHIPS]) + is_chosen(&choices[ROLE_NODES]) +
                is_chosen(&choices[ROLE_MEMORY]);
    return sizes < 2 || field_fail(object, "give only one of chips, nodes and memory");
}

static bool read_header(struct field field, json_t **out)
{
    const char *text;
    *out = field.json;
    if (!field.json || json_is_string(field.json))
        return field_text(field, &text);
    if (json_array_size(field.json) == 0)
        return field_mistyped(field, "the columns' names, as in \"submit,duration,chips\"");
    bool read = field_array(field, MAX_COLUMNS);
    for (size_t i = 0; read && i < json_array_size(field.json); i++)
        read = field_require(field_item(&field, i)) && field_text(field_item(&field, i), &text);
    return read;
}

static bool read_unit(struct field field, double *unit_s)
{
    const char *text = NULL;
    if (!field_text(field, &text))
        return false;
    if (!text)
        return true;
    *unit_s = time_unit_named(text);
    return *unit_s > 0 || (parse_quantity(text, QUANTITY_TIME, unit_s, NULL) && *unit_s > 0) ||
           field_fail(field, "\"%s\" is no unit of time; write ns, us, ms, s, min, h or d",
                      sanitize(text).text);
}

/* One unit for all, or an object with one for each column that needs it. */
static bool read_units(struct field field, struct trace_options *out)
{
    double *units_s = out->unit_s;
    bool for_each = json_is_object(field.json);
    out->has_one_unit = field.json && !for_each;
    bool read = !for_each || field_object(field, role_names + FIRST_TIME_ROLE);
    for (int role = FIRST_TIME_ROLE; read && role < ROLES; role++)
        read = read_unit(for_each ? field_key(&field, role_names[role]) : field, &units_s[role]);
    units_s[ROLE_STARTUP] = units_s[ROLE_DURATION];
    return read;
}

static bool read_date_order(struct field field, enum date_order *out)
{
    static const char *const names[] = {"month_first", "day_first", NULL};
    int index = ORDER_UNKNOWN;
    bool read = field_choice(field, names, "date order", &index);
    *out = (enum date_order)index;
    return read;
}

bool trace_options_read(const struct field *object, enum trace_subject subject,
                        struct trace_options *out)
{
    *out = (struct trace_options){.subject = subject, .scale_size = 1, .scale_load = 1};
    return read_columns(field_key(object, "columns"), out->columns) &&
           read_header(field_key(object, "header"), &out->header) &&
           read_units(field_key(object, "time_unit"), out) &&
           read_date_order(field_key(object, "date_order"), &out->date_order) &&
           field_number(field_key(object, "scale_size"), least_scale, most_scale,
                        &out->scale_size) &&
           field_number(field_key(object, "scale_load"), least_scale, most_scale, &out->scale_load);
}

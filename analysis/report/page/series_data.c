#include "analysis/report/page/series_data.h"

#include "analysis/report/page/stored.h"
#include "analysis/results/series_file.h"
#include "support/document.h"
#include "support/field.h"

#include <errno.h>
#include <glib.h>
#include <math.h>
#include <unistd.h>

enum { GROUPS = 5, MAX_OWNERS = 12, MAX_GROUP_STEPS = 30000, MAX_PAGE_STEPS = 70000, DIGITS = 6 };

static const char *const group_names[GROUPS] = {"fleet", "period", "service", "pool", "team"};

static const char *text_at(const json_t *series, const char *key)
{
    return json_string_value(json_object_get(series, key));
}

static size_t steps_in(const json_t *series)
{
    return json_array_size(json_object_get(series, "values"));
}

static bool have_one_owner(const json_t *a, const json_t *b)
{
    return b && g_strcmp0(text_at(a, "group"), text_at(b, "group")) == 0 &&
           g_strcmp0(text_at(a, "name"), text_at(b, "name")) == 0 &&
           g_strcmp0(text_at(a, "flavor"), text_at(b, "flavor")) == 0;
}

/* Its digits, from 1 so that 0 is none, and then their power of ten. */
static void pack_value(struct packed *packed, const json_t *number)
{
    double value = json_number_value(number);
    int power = value > 1e-30 ? (int)floor(log10(value)) + 1 - DIGITS : 0;
    int64_t digits = llround(value / pow(10, power));
    for (; digits > 0 && digits % 10 == 0; digits /= 10)
        power++;
    pack_whole(packed, json_is_number(number) ? digits + 1 : 0);
    pack_signed(packed, power);
}

static json_t *packed_series(const json_t *series, const struct clock *clock)
{
    const json_t *times = json_object_get(series, "from_s");
    struct packed packed = {0};
    int64_t since = 0;
    for (size_t i = 0; i < steps_in(series); i++) {
        int64_t at = clock_ticks(clock, json_number_value(json_array_get(times, i)));
        pack_whole(&packed, at - since);
        pack_value(&packed, json_array_get(json_object_get(series, "values"), i));
        since = at;
    }
    return checked(json_pack("[s, s?, o]", text_at(series, "metric"), text_at(series, "merged"),
                             packed_json(&packed)));
}

/* The series of one owner are neighbours in the list. `room` is in steps. */
static json_t *group_data(const json_t *list, const char *group, const struct clock *clock,
                          size_t *room)
{
    json_t *owners = checked(json_array());
    size_t count = 0;
    size_t used = 0;
    for (size_t first = 0, end = 0; first < json_array_size(list); first = end) {
        const json_t *owner = json_array_get(list, first);
        size_t steps = 0;
        for (; have_one_owner(owner, json_array_get(list, end)); end++)
            steps += steps_in(json_array_get(list, end));
        if (!g_str_equal(text_at(owner, "group"), group) || count++ > json_array_size(owners) ||
            count > MAX_OWNERS || used + steps > MIN(*room, MAX_GROUP_STEPS))
            continue;
        used += steps;
        json_t *own = checked(json_array());
        for (size_t i = first; i < end; i++)
            json_array_append_new(own, packed_series(json_array_get(list, i), clock));
        json_array_append_new(owners, json_pack("[s?, s?, o]", text_at(owner, "name"),
                                                text_at(owner, "flavor"), own));
    }
    *room -= used;
    return checked(json_pack("{s:I, s:o}", "count", (json_int_t)count, "entries", owners));
}

json_t *series_data(const json_t *list, const struct clock *clock)
{
    json_t *data = checked(json_object());
    size_t room = MAX_PAGE_STEPS;
    for (int i = 0; i < GROUPS; i++)
        put(data, group_names[i], group_data(list, group_names[i], clock, &room));
    return data;
}

static bool is_series(const json_t *series)
{
    const json_t *times = json_object_get(series, "from_s");
    bool is_so = text_at(series, "group") && text_at(series, "metric") &&
                 json_array_size(times) == steps_in(series);
    for (size_t i = 0; is_so && i < steps_in(series); i++) {
        const json_t *value = json_array_get(json_object_get(series, "values"), i);
        double earlier_s = i > 0 ? json_number_value(json_array_get(times, i - 1)) : 0;
        is_so = json_is_number(json_array_get(times, i)) &&
                json_number_value(json_array_get(times, i)) >= earlier_s &&
                (json_is_null(value) || (json_is_number(value) && json_number_value(value) >= 0));
    }
    return is_so;
}

static void read_member(void *document, struct text_file *file, const char *key)
{
    json_object_set_new(document, key, stored_value(file));
}

bool stored_series_read(const char *path, double end_s, json_t *document, struct podsim_error *err)
{
    if (access(path, F_OK) != 0 && errno == ENOENT)
        return true;
    if (!stored_read(path, read_member, document, document, SERIES_FORMAT, err))
        return false;
    struct field root = field_root(document, path, err);
    struct field list = field_key(&root, "series");
    if (json_number_value(json_object_get(document, "end_s")) != end_s)
        return field_fail(field_key(&root, "end_s"),
                          "is not that of summary.json; it is damaged, or from another run");
    if (!json_is_array(list.json))
        return field_fail(list, "must be a list");
    for (size_t i = 0; i < json_array_size(list.json); i++)
        if (!is_series(json_array_get(list.json, i)))
            return field_fail(field_item(&list, i),
                              "needs a group, a metric, and a value of 0 or more for each of its "
                              "ascending times");
    return true;
}

#include "analysis/results/series_file.h"

#include "support/document.h"

static json_t *series_json(const struct series *series)
{
    static const char *const merges[] = {
        [MERGE_MEAN] = "mean", [MERGE_MAX] = "max", [MERGE_MIN] = "min"};
    json_t *times = checked(json_array());
    json_t *values = checked(json_array());
    for (size_t i = 0; i < series->steps.count; i++) {
        json_array_append_new(times, json_real(series->steps.items[i].from_s));
        json_array_append_new(values, json_finite(series->steps.items[i].value));
    }
    const struct series_owner *owner = &series->owner;
    return checked(json_pack("{s:s, s:s*, s:s*, s:s, s:s?, s:o, s:o}", "group", owner->group,
                             "name", owner->name, "flavor", owner->flavor, "metric", series->metric,
                             "merged", series->span_s > 0 ? merges[series->merge] : NULL, "from_s",
                             times, "values", values));
}

json_t *series_document(const struct outcome *outcome)
{
    json_t *list = checked(json_array());
    for (size_t i = 0; i < outcome->series.count; i++)
        json_array_append_new(list, series_json(outcome->series.items[i]));
    return checked(json_pack("{s:i, s:f, s:o}", "format", SERIES_FORMAT, "end_s", outcome->end_s,
                             "series", list));
}

/* Adds to the tables of keys what follows from those of workloads, faults and metrics. */
#include "cli/schema/scenario_schema.h"

#include "analysis/results/metric_table.h"
#include "cli/schema/conditions.h"
#include "cli/schema/table_schema.h"
#include "cli/schema/values.h"
#include "sim/scenario/events.h"
#include "sim/scenario/expect_keys.h"
#include "sim/scenario/job_keys.h"
#include "sim/workload/workload_types.h"
#include "support/document.h"

#include <glib.h>

static void allow_one_kind_of_work(json_t *job)
{
    for (size_t i = 0; workload_key_at(i); i++)
        for (size_t j = i + 1; workload_key_at(j); j++)
            if (!workload_keys_agree(workload_key_at(i)->name, workload_key_at(j)->name))
                schema_add(job,
                           schema_excludes(workload_key_at(i)->name, workload_key_at(j)->name));
}

/* A job that inherits nothing, and leaves nothing to a trace or a mix, has a need and work. */
static json_t *whole_job(void)
{
    json_t *kinds = json_array();
    for (const struct workload_type *const *type = workload_types; *type; type++) {
        json_t *kind = schema_given((*type)->key);
        schema_add_required(kind, (*type)->keys);
        schema_add_rules(kind, (*type)->keys, 0);
        json_array_append_new(kinds, kind);
    }
    json_t *whole =
        json_pack("{s:[o, {s:o}]}", "allOf", schema_given_any(need_names), "anyOf", kinds);
    const struct key_spec *key;
    for (size_t i = 0; (key = workload_key_at(i)); i++) {
        if (key->type != KEY_OBJECT)
            continue;
        json_t *object = json_object();
        schema_add_required(object, key->table);
        schema_add(whole, schema_property(key->name, object));
    }
    return schema_if(schema_parse(SCHEMA({"properties": {"trace": "@absent", "mix": "@absent"}})),
                                  whole);
}

static void give_values_their_units(json_t *event)
{
    for (const struct fault_type *type = fault_types; type < fault_types + FAULT_KINDS; type++) {
        if (type->value == VALUE_NONE)
            continue;
        json_t *value =
            type->value == VALUE_STATUS ? schema_ref("status") : quantity_schema(type->unit);
        schema_add(event,
                   schema_if(schema_chosen("do", type->name), schema_property("value", value)));
    }
}

static json_t *limits_on(const struct metric *metric, json_t *definitions)
{
    bool is_time = metric->unit == METRIC_SECONDS || metric->unit == METRIC_CHIP_SECONDS;
    const char *name = "on_number";
    const char *value = SCHEMA("@amount");
    if (is_time) {
        name = "on_time";
        value = SCHEMA({"anyOf": ["@amount", "@time"]});
    } else if (metric->unit == METRIC_FRACTION) {
        name = "on_fraction";
        value = SCHEMA("@fraction");
    }
    put(definitions, name,
        json_pack("{s:[o], s:{s:o, s:o, s:o}}", "allOf", table_schema(&limit_keys, definitions),
                  "properties", "min", schema_parse(value), "max", schema_parse(value),
                  "worse_by_abs", schema_parse(value)));

    const char *unit = metric->unit == METRIC_JOULES ? "joules: " : "";
    char *help = g_strconcat(metric->unit == METRIC_CHIP_SECONDS ? "chip-seconds: " : unit,
                             metric->help, NULL);
    json_t *schema = schema_described(help, schema_ref(name));
    g_free(help);
    return schema;
}

/* Of the metric's paths in groups. Free it with g_free. */
static char *group_pattern(const struct metric_row *row)
{
    GString *pattern = g_string_new("^");
    for (enum grouping grouping = 0; grouping < GROUPINGS; grouping++) {
        const char *number = grouping == BY_SIZE ? "[0-9]+" : "-?[0-9]+";
        if (row->scopes & IN(grouping))
            g_string_append_printf(pattern, "%c%s\\.%s", pattern->len > 1 ? '|' : '(',
                                   grouping_names[grouping],
                                   grouping == BY_SIZE || grouping == BY_PRIORITY ? number : ".+");
    }
    char *key = g_regex_escape_string(metric_key(&row->metric, BY_JOB), -1);
    g_string_append_printf(pattern, ")\\.%s$", key);
    g_free(key);
    return g_string_free(pattern, false);
}

static json_t *expect_schema(json_t *definitions)
{
    json_t *of_run = json_object();
    json_t *of_groups = json_object();
    FOR_EACH_METRIC (row, IN_RUN)
        put(of_run, row->metric.path, limits_on(&row->metric, definitions));
    FOR_EACH_METRIC (row, IN_GROUPS) {
        char *pattern = group_pattern(row);
        put(of_groups, pattern, limits_on(&row->metric, definitions));
        g_free(pattern);
    }
    json_t *schema = schema_object(of_run);
    put(schema, "patternProperties", of_groups);
    return schema;
}

char *scenario_schema_text(size_t *length)
{
    json_t *schema = json_pack(
        "{s:s, s:s, s:s, s:s}", "$schema", "http://json-schema.org/draft-07/schema#", "$comment",
        "Generated from podsim's tables of keys.", "title", "podsim scenario", "description",
        "Pods, the jobs that run on them, and what goes wrong. `podsim validate` checks what a "
        "schema cannot.");
    json_t *definitions = value_definitions();
    json_object_update_new(schema, table_schema(&scenario_keys, definitions));
    allow_one_kind_of_work(json_object_get(definitions, job_keys.name));
    give_values_their_units(json_object_get(definitions, event_keys.name));
    put(definitions, "whole_job", whole_job());
    put(definitions, "expect", expect_schema(definitions));
    put(schema, "definitions", definitions);
    char *text = document_text(schema, length);
    json_decref(schema);
    return text;
}

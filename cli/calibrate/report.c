#include "cli/calibrate/report.h"

#include "models/parameters.h"
#include "support/columns.h"
#include "support/document.h"
#include "support/sanitize.h"

#include <glib.h>
#include <math.h>
#include <string.h>

/* A miss that deserves a second look at its row. */
static const double outlier_error = 0.25;

struct row_use {
    long line;
    const char *skipped; /* why, or NULL */
    const char *path;    /* NULL if there is only one file */
};

json_t *before_and_after(double before, double after)
{
    return checked(
        json_pack("{s:o, s:o}", "before", json_finite(before), "after", json_finite(after)));
}

static json_t *parameters_json(const struct calibration *calibration)
{
    json_t *parameters = checked(json_object());
    for (int cost = 0; cost < COSTS; cost++) {
        const struct fitted_parameter *parameter = &calibration->parameters[cost];
        json_t *json = before_and_after(parameter->value[BEFORE_FIT], parameter->value[AFTER_FIT]);
        put(json, "held", parameter->held ? json_string(parameter->held) : json_null());
        put(parameters, parameter_json_key(parameter->key), json);
    }
    return parameters;
}

static json_t *prediction_json(const struct prediction *prediction)
{
    const struct measurement *row = prediction->row;
    json_t *json = checked(json_object());
    put(json, "line", json_integer(row->line));
    put(json, "op", json_string(podsim_operation_name(row->collective.operation)));
    put(json, "slice", json_string(show_shape(&row->shape).text));
    put(json, "axes", json_string(show_axes(row->collective.axes).text));
    put(json, "algorithm", json_string(prediction->algorithm->name));
    put(json, "bytes", json_integer((json_int_t)row->collective.bytes));
    put(json, "fit", json_boolean(row->is_in_fit));
    put(json, "measured_s", json_finite(row->time_s));
    put(json, "predicted_s",
        before_and_after(prediction->time_s[BEFORE_FIT], prediction->time_s[AFTER_FIT]));
    put(json, "error",
        before_and_after(prediction_error(prediction, BEFORE_FIT),
                         prediction_error(prediction, AFTER_FIT)));
    return json;
}

static json_t *medians_json(const struct calibration *calibration)
{
    json_t *json = checked(json_object());
    for (int large = 0; large <= 1; large++)
        put(json, large ? "large" : "small",
            before_and_after(calibration_median_error(calibration, BEFORE_FIT, large),
                             calibration_median_error(calibration, AFTER_FIT, large)));
    return json;
}

static void put_unused(json_t *json, const struct measurements *measurements)
{
    json_t *skipped = checked(json_array());
    for (size_t i = 0; i < measurements->rows.count; i++) {
        const struct measurement *row = &measurements->rows.items[i];
        if (row->skipped)
            json_array_append_new(skipped,
                                  checked(json_pack("{s:I, s:o}", "line", (json_int_t)row->line,
                                                    "reason", json_string_nocheck(row->skipped))));
    }
    json_t *ignored = checked(json_array());
    for (size_t i = 0; i < measurements->ignored_columns.count; i++)
        json_array_append_new(ignored, json_string(measurements->ignored_columns.items[i]));
    put(json, "skipped", skipped);
    put(json, "ignored_columns", ignored);
}

json_t *calibration_report_json(const struct calibration_report *report)
{
    const struct calibration *calibration = &report->calibration;
    json_t *rows = checked(json_array());
    for (size_t i = 0; i < calibration->predictions.count; i++)
        json_array_append_new(rows, prediction_json(&calibration->predictions.items[i]));
    json_t *json = checked(json_object());
    put(json, "device", json_string(report->model->name));
    put(json, "figures", parameters_json(calibration));
    put(json, "median_error", medians_json(calibration));
    put(json, "rows", rows);
    put_unused(json, &report->measurements);
    return json;
}

static void print_parameters(const struct calibration *calibration, FILE *stream)
{
    struct columns table = {.alignment = "lrr", .indent = 2};
    ROW(&table, STYLE_DIM, "parameter", "before", "after");
    for (int cost = 0; cost < COSTS; cost++) {
        const struct fitted_parameter *parameter = &calibration->parameters[cost];
        ROW(&table, STYLE_PLAIN, parameter->key);
        for (int phase = 0; phase < FIT_PHASES; phase++)
            columns_append(&table, "%s",
                           parameter_show(parameter->key, parameter->value[phase]).text);
        if (parameter->held)
            columns_append(&table, "held: %s", parameter->held);
    }
    columns_print(&table, stream);
}

static void add_prediction(const struct prediction *prediction, struct columns *table)
{
    const struct measurement *row = prediction->row;
    ROW(table, STYLE_PLAIN, show_format("%ld", row->line).text,
        podsim_operation_name(row->collective.operation), show_shape(&row->shape).text,
        show_axes(row->collective.axes).text,
        show_quantity((double)row->collective.bytes, QUANTITY_SIZE).text,
        show_time(row->time_s).text);
    for (enum fit_phase phase = 0; phase < FIT_PHASES; phase++) {
        columns_append(table, "%s", show_time(prediction->time_s[phase]).text);
        columns_append(table, "%+.1f%%", 100 * prediction_error(prediction, phase));
    }
    if (!row->is_in_fit)
        columns_append(table, "not fitted");
    else if (fabs(prediction_error(prediction, AFTER_FIT)) > outlier_error)
        columns_append(table, "outlier");
}

static void print_predictions(const struct calibration *calibration, FILE *stream)
{
    struct columns table = {.alignment = "rlllrrrrrr", .indent = 2};
    ROW(&table, STYLE_DIM, "line", "op", "slice", "axes", "size", "measured", "before", "error",
        "after", "error");
    for (size_t i = 0; i < calibration->predictions.count; i++)
        add_prediction(&calibration->predictions.items[i], &table);
    columns_print(&table, stream);
}

static void print_medians(const struct calibration *calibration, FILE *stream)
{
    struct columns table = {.alignment = "lrr", .indent = 2};
    ROW(&table, STYLE_DIM, "median error", "before", "after");
    for (int large = 0; large <= 1; large++) {
        ROW(&table, STYLE_PLAIN, large ? "from 16 MiB" : "below 16 MiB");
        for (enum fit_phase phase = 0; phase < FIT_PHASES; phase++) {
            double error = calibration_median_error(calibration, phase, large);
            columns_append(&table, "%s",
                           isnan(error) ? "-" : show_format("%.1f%%", 100 * error).text);
        }
    }
    columns_print(&table, stream);
}

static bool is_skipped_alike(const struct row_use *row, const struct row_use *like)
{
    return row->skipped && row->path == like->path && strcmp(row->skipped, like->skipped) == 0;
}

/* Prints the reason of the first row with all the lines that share it, as in "2-7, 9". */
static void print_reason(const struct row_use *rows, size_t count, bool *listed, FILE *stream)
{
    fprintf(stream, "  %s%sline ", rows->path ? sanitize_path(rows->path).text : "",
            rows->path ? ", " : "");
    for (size_t i = 0; i < count; i++) {
        if (!is_skipped_alike(&rows[i], rows))
            continue;
        fprintf(stream, "%s%ld", i == 0 ? "" : ", ", rows[i].line);
        size_t start = i;
        listed[i] = true;
        while (i + 1 < count && is_skipped_alike(&rows[i + 1], rows))
            listed[++i] = true;
        if (i > start)
            fprintf(stream, "-%ld", rows[i].line);
    }
    fprintf(stream, ": %s\n", rows->skipped);
}

static void print_skipped_rows(const struct row_use *rows, size_t count, FILE *stream)
{
    g_autofree bool *listed = allocate(count, sizeof *listed);
    bool is_first = true;
    for (size_t i = 0; i < count; i++) {
        if (!rows[i].skipped || listed[i])
            continue;
        if (is_first)
            print_styled(stream, STYLE_BOLD, "Skipped\n");
        is_first = false;
        print_reason(rows + i, count - i, listed + i, stream);
    }
}

static void print_ignored_columns(char *const *columns, size_t count, FILE *stream)
{
    for (size_t i = 0; i < count; i++)
        fprintf(stream, "%s%s%s", i == 0 ? "Ignored columns: " : ", ", columns[i],
                i + 1 == count ? "\n" : "");
}

void calibration_report_print_unused(const struct calibration_report *report, FILE *stream)
{
    const struct measurements *measurements = &report->measurements;
    const struct measurement *rows = measurements->rows.items;
    g_autofree struct row_use *uses = allocate(measurements->rows.count, sizeof *uses);
    for (size_t i = 0; i < measurements->rows.count; i++)
        uses[i] = (struct row_use){rows[i].line, .skipped = rows[i].skipped};
    print_skipped_rows(uses, measurements->rows.count, stream);
    print_ignored_columns(measurements->ignored_columns.items, measurements->ignored_columns.count,
                          stream);
}

void calibration_report_print(const struct calibration_report *report, FILE *stream)
{
    const struct calibration *calibration = &report->calibration;
    print_styled(stream, STYLE_BOLD, "%s", report->model->name);
    fprintf(stream, " against %s: %zu of %zu rows used\n\n", sanitize_path(report->path).text,
            calibration->predictions.count, report->measurements.rows.count);
    print_predictions(calibration, stream);
    fputc('\n', stream);
    print_medians(calibration, stream);
    fputc('\n', stream);
    print_parameters(calibration, stream);
    fputc('\n', stream);
    calibration_report_print_unused(report, stream);
}

json_t *ignored_columns_json(const struct benchmark *table)
{
    json_t *ignored = checked(json_array());
    for (size_t i = 0; i < table->ignored_columns.count; i++)
        json_array_append_new(ignored, json_string(table->ignored_columns.items[i]));
    return ignored;
}

char *row_place(const struct benchmark_row *row, bool has_several_files)
{
    return has_several_files ? format_text("%s:%ld", row->path, row->line)
                             : format_text("%ld", row->line);
}

void print_unused_of_table(const struct benchmark *table, const char *const *reasons,
                           bool has_several_files, FILE *stream)
{
    struct row_use *uses = allocate(table->rows.count, sizeof *uses);
    for (size_t i = 0; i < table->rows.count; i++) {
        const struct benchmark_row *row = &table->rows.items[i];
        uses[i] = (struct row_use){row->line, reasons[i], has_several_files ? row->path : NULL};
    }
    print_skipped_rows(uses, table->rows.count, stream);
    print_ignored_columns(table->ignored_columns.items, table->ignored_columns.count, stream);
    free(uses);
}

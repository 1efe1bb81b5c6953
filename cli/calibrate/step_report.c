#include "cli/calibrate/step_report.h"

#include "cli/calibrate/report.h"
#include "models/parameters.h"
#include "support/columns.h"
#include "support/document.h"
#include "support/sanitize.h"

#include <glib.h>

static double figure_of(const struct step_calibration *calibration, enum fit_phase phase, int index)
{
    struct training_parameters parameters = calibration->parameters[phase];
    return *step_figure_at(&parameters, index);
}

static json_t *by_prediction(const double values[STEP_PREDICTIONS])
{
    json_t *json = before_and_after(values[BEFORE_FIT], values[AFTER_FIT]);
    put(json, "left_out", json_finite(values[LEFT_OUT]));
    return json;
}

static struct short_text show_mesh(const struct device_mesh *mesh)
{
    return mesh->slices > 1 ? show_format("%d x %s", mesh->slices, show_shape(&mesh->shape).text)
                            : show_shape(&mesh->shape);
}

static json_t *row_json(const struct compared_step *row)
{
    json_t *json = checked(json_pack("{s:s, s:I}", "file", sanitize_path(row->row->path).text,
                                     "line", (json_int_t)row->row->line));
    const struct step_run *run = row->run;
    if (!run) {
        put(json, "reason", json_string_nocheck(row->skipped));
        return json;
    }
    double errors[STEP_PREDICTIONS];
    for (int i = 0; i < STEP_PREDICTIONS; i++)
        errors[i] = compared_step_error(row, i);
    put(json, "model", json_string(sanitize(run->model).text));
    put(json, "kind",
        json_string(training_error_keys.keys[run_kind_of(&run->training, &run->sharding)].name));
    put(json, "fit", json_boolean(run->is_in_fit));
    put(json, "measured_s", json_real(run->measured_s));
    put(json, "predicted_s", by_prediction(row->predicted_s));
    put(json, "error", by_prediction(errors));
    return json;
}

json_t *step_report_json(const struct step_report *report)
{
    const struct step_calibration *calibration = &report->calibration;
    json_t *figures = checked(json_object());
    for (int i = 0; i < STEP_FIGURES; i++)
        if (calibration->is_fitted[i])
            put(figures, parameter_json_key(step_figure_key(i)),
                before_and_after(figure_of(calibration, BEFORE_FIT, i),
                                 figure_of(calibration, AFTER_FIT, i)));
    double medians[STEP_PREDICTIONS];
    for (int i = 0; i < STEP_PREDICTIONS; i++)
        medians[i] = step_calibration_errors(calibration, i, RUN_KINDS).median;
    json_t *rows = checked(json_array());
    json_t *skipped = checked(json_array());
    for (size_t i = 0; i < calibration->rows.count; i++) {
        const struct compared_step *row = &calibration->rows.items[i];
        json_array_append_new(row->run ? rows : skipped, row_json(row));
    }
    return checked(json_pack("{s:s, s:o, s:o, s:o, s:o, s:o}", "device", report->model->name,
                             "figures", figures, "median_error", by_prediction(medians), "rows",
                             rows, "skipped", skipped, "ignored_columns",
                             ignored_columns_json(&report->table)));
}

static void print_rows(const struct step_report *report, FILE *stream)
{
    const struct step_calibration *calibration = &report->calibration;
    struct columns table = {.alignment = "rllrrrrl", .indent = 2};
    ROW(&table, STYLE_DIM, "line", "model", "slice", "measured", "before", "after", "left out");
    for (size_t i = 0; i < calibration->rows.count; i++) {
        const struct compared_step *it = &calibration->rows.items[i];
        if (!it->run)
            continue;
        g_autofree char *place = row_place(it->row, report->has_several_files);
        ROW(&table, STYLE_PLAIN, place, sanitize(it->run->model).text,
            show_mesh(&it->run->mesh).text, show_time(it->run->measured_s).text);
        for (int prediction = 0; prediction < STEP_PREDICTIONS; prediction++)
            columns_append(&table, "%+.1f%%", 100 * compared_step_error(it, prediction));
        if (!it->run->is_in_fit)
            columns_append(&table, "not fitted");
    }
    ROW(&table, STYLE_BOLD, "", "median error", "", "");
    for (int prediction = 0; prediction < STEP_PREDICTIONS; prediction++)
        columns_append(&table, "%.1f%%",
                       100 * step_calibration_errors(calibration, prediction, RUN_KINDS).median);
    columns_print(&table, stream);
    fputs(
        "\n  Left out is the error of a fit without that language model's rows, which is what to\n"
        "  expect for a new model.\n\n",
        stream);
}

static void print_figures(const struct step_calibration *calibration, FILE *stream)
{
    struct columns table = {.alignment = "lrrl", .indent = 2};
    ROW(&table, STYLE_DIM, "", "before", "after");
    for (int i = 0; i < STEP_FIGURES; i++) {
        const char *key = step_figure_key(i);
        ROW(&table, STYLE_PLAIN, key,
            parameter_show(key, figure_of(calibration, BEFORE_FIT, i)).text,
            parameter_show(key, figure_of(calibration, AFTER_FIT, i)).text,
            calibration->is_fitted[i] ? "" : "held: no row depends on it");
    }
    columns_print(&table, stream);
    fputc('\n', stream);
}

void step_report_print_unused(const struct step_report *report, FILE *stream)
{
    const struct step_calibration *calibration = &report->calibration;
    g_autofree const char **reasons = allocate(calibration->rows.count, sizeof *reasons);
    for (size_t i = 0; i < calibration->rows.count; i++)
        reasons[i] = calibration->rows.items[i].skipped;
    print_unused_of_table(&report->table, reasons, report->has_several_files, stream);
}

void step_report_print(const struct step_report *report, FILE *stream)
{
    print_styled(stream, STYLE_BOLD, "%s", report->model->name);
    fprintf(stream, " against training steps: %zu of %zu rows used\n\n", report->calibration.used,
            report->calibration.rows.count);
    print_rows(report, stream);
    print_figures(&report->calibration, stream);
    step_report_print_unused(report, stream);
}

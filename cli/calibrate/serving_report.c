#include "cli/calibrate/serving_report.h"

#include "cli/calibrate/report.h"
#include "support/columns.h"
#include "support/document.h"
#include "support/sanitize.h"

#include <glib.h>
#include <math.h>

static const struct {
    const char *json_key;
    const char *label;
} measures[MEASURES] = {
    {"output_tokens_per_s", "tokens/s"}, {"ttft_s", "ttft"}, {"tpot_s", "tpot"}, {"itl_s", "itl"}};

static double figure_of(const struct stack_calibration *calibration, enum fit_phase phase,
                        enum stack stack, int index)
{
    struct stack_figures figures = calibration->figures[phase][stack];
    return *stack_figure_at(&figures, index);
}

static json_t *figures_json(const struct stack_calibration *calibration)
{
    json_t *stacks = checked(json_object());
    for (enum stack stack = 0; stack < STACKS; stack++) {
        if (!calibration->is_fitted[stack])
            continue;
        json_t *json = checked(json_object());
        for (int i = 0; i < FITTED_FIGURES; i++)
            put(json, stack_figure_json_key(i).text,
                before_and_after(figure_of(calibration, BEFORE_FIT, stack, i),
                                 figure_of(calibration, AFTER_FIT, stack, i)));
        put(stacks, stack_names[stack], json);
    }
    return stacks;
}

static json_t *row_json(const struct compared_row *row)
{
    json_t *json = checked(json_pack("{s:s, s:I}", "file", sanitize_path(row->row->path).text,
                                     "line", (json_int_t)row->row->line));
    const struct benchmark_run *run = row->run;
    if (!run) {
        put(json, "reason", json_string_nocheck(row->skipped));
        return json;
    }
    put(json, "stack", json_string(stack_names[run->serving.stack]));
    put(json, "model", json_string(sanitize(run->model).text));
    put(json, "slice", json_string(show_shape(&run->shape).text));
    put(json, "fit", json_boolean(run->is_in_fit));
    for (enum measure it = 0; it < MEASURES; it++)
        if (!isnan(run->measured[it]))
            put(json, measures[it].json_key,
                json_pack(
                    "{s:f, s:o, s:o}", "measured", run->measured[it], "predicted",
                    before_and_after(row->predicted[BEFORE_FIT][it], row->predicted[AFTER_FIT][it]),
                    "error",
                    before_and_after(compared_error(row, BEFORE_FIT, it),
                                     compared_error(row, AFTER_FIT, it))));
    return json;
}

json_t *serving_report_json(const struct serving_report *report)
{
    const struct stack_calibration *calibration = &report->calibration;
    json_t *medians = checked(json_object());
    for (enum measure it = 0; it < MEASURES; it++)
        put(medians, measures[it].json_key,
            before_and_after(stack_calibration_median_error(calibration, BEFORE_FIT, it),
                             stack_calibration_median_error(calibration, AFTER_FIT, it)));
    json_t *rows = checked(json_array());
    json_t *skipped = checked(json_array());
    for (size_t i = 0; i < calibration->rows.count; i++) {
        const struct compared_row *row = &calibration->rows.items[i];
        json_array_append_new(row->run ? rows : skipped, row_json(row));
    }
    return checked(json_pack("{s:s, s:o, s:o, s:o, s:o, s:o}", "device", report->model->name,
                             "figures", figures_json(calibration), "median_error", medians, "rows",
                             rows, "skipped", skipped, "ignored_columns",
                             ignored_columns_json(&report->benchmark)));
}

static struct short_text show_measure(enum measure measure, double value)
{
    return measure != MEASURE_THROUGHPUT ? show_time(value)
           : value < 100                 ? show_format("%.3g", value)
                                         : show_count(value);
}

static void add_row(const struct serving_report *report, const struct compared_row *row,
                    struct columns *table)
{
    const struct benchmark_run *run = row->run;
    g_autofree char *place = row_place(row->row, report->has_several_files);
    for (enum measure it = 0; it < MEASURES; it++) {
        if (isnan(run->measured[it]))
            continue;
        ROW(table, STYLE_PLAIN, place, stack_names[run->serving.stack], sanitize(run->model).text,
            show_shape(&run->shape).text, measures[it].label,
            show_measure(it, run->measured[it]).text);
        for (enum fit_phase phase = 0; phase < FIT_PHASES; phase++) {
            columns_append(table, "%s", show_measure(it, row->predicted[phase][it]).text);
            columns_append(table, "%+.1f%%", 100 * compared_error(row, phase, it));
        }
        if (!run->is_in_fit)
            columns_append(table, "not fitted");
    }
}

static void print_rows(const struct serving_report *report, FILE *stream)
{
    struct columns table = {.alignment = "rllllrrrrr", .indent = 2};
    ROW(&table, STYLE_DIM, "line", "stack", "model", "slice", "measure", "measured", "before",
        "error", "after", "error");
    for (size_t i = 0; i < report->calibration.rows.count; i++)
        if (report->calibration.rows.items[i].run)
            add_row(report, &report->calibration.rows.items[i], &table);
    columns_print(&table, stream);
    fputc('\n', stream);
}

static void print_medians(const struct stack_calibration *calibration, FILE *stream)
{
    struct columns table = {.alignment = "lrr", .indent = 2};
    ROW(&table, STYLE_DIM, "median error", "before", "after");
    for (enum measure it = 0; it < MEASURES; it++) {
        if (isnan(stack_calibration_median_error(calibration, BEFORE_FIT, it)))
            continue;
        ROW(&table, STYLE_PLAIN, measures[it].label);
        for (enum fit_phase phase = 0; phase < FIT_PHASES; phase++)
            columns_append(&table, "%.1f%%",
                           100 * stack_calibration_median_error(calibration, phase, it));
    }
    columns_print(&table, stream);
    fputc('\n', stream);
}

static void print_figures(const struct stack_calibration *calibration, enum stack stack,
                          FILE *stream)
{
    struct columns table = {.alignment = "lrr", .indent = 2};
    ROW(&table, STYLE_DIM, stack_names[stack], "before", "after");
    for (int i = 0; i < FITTED_FIGURES; i++)
        ROW(&table, STYLE_PLAIN, stack_figure_keys.keys[i].name,
            stack_figure_show(i, figure_of(calibration, BEFORE_FIT, stack, i)).text,
            stack_figure_show(i, figure_of(calibration, AFTER_FIT, stack, i)).text);
    columns_print(&table, stream);
    fputc('\n', stream);
}

void serving_report_print_unused(const struct serving_report *report, FILE *stream)
{
    const struct stack_calibration *calibration = &report->calibration;
    g_autofree const char **reasons = allocate(calibration->rows.count, sizeof *reasons);
    for (size_t i = 0; i < calibration->rows.count; i++)
        reasons[i] = calibration->rows.items[i].skipped;
    print_unused_of_table(&report->benchmark, reasons, report->has_several_files, stream);
}

void serving_report_print(const struct serving_report *report, FILE *stream)
{
    const struct stack_calibration *calibration = &report->calibration;
    print_styled(stream, STYLE_BOLD, "%s", report->model->name);
    fprintf(stream, " against benchmarks of a server: %zu of %zu rows used\n\n", calibration->used,
            calibration->rows.count);
    print_rows(report, stream);
    print_medians(calibration, stream);
    for (enum stack stack = 0; stack < STACKS; stack++)
        if (calibration->is_fitted[stack])
            print_figures(calibration, stack, stream);
    serving_report_print_unused(report, stream);
}

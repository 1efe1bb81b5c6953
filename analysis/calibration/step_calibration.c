#include "analysis/calibration/step_calibration.h"

#include "models/parameters.h"
#include "support/document.h"
#include "support/names.h"
#include "support/sanitize.h"

#include <glib.h>
#include <gsl/gsl_sort.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <stdlib.h>

/* With fewer runs of a kind, the model keeps the errors that it had. */
enum { LEAST_RUNS_FOR_ERRORS = 3 };

static bool add_rows(const struct benchmark *table, const struct benchmark_setup *setup,
                     struct step_calibration *out, struct podsim_error *err)
{
    for (size_t i = 0; i < table->rows.count; i++) {
        const struct benchmark_row *row = &table->rows.items[i];
        struct podsim_error why = {0};
        struct step_run *run = step_run_create(row, setup, &why);
        if (!run && why.status != PODSIM_INVALID)
            return podsim_fail(err, why.status, "%s:%ld: %s", sanitize_path(row->path).text,
                               row->line, why.message);
        APPEND(out->rows, (struct compared_step){row, run, run ? NULL : duplicate_text(why.message),
                                                 .predicted_s = {NAN, NAN, NAN}});
        out->used += run != NULL;
    }
    return true;
}

/* The rows of one language model, or all for NULL. */
static void predict(struct step_calibration *calibration, const char *model, int prediction)
{
    for (size_t i = 0; i < calibration->rows.count; i++) {
        struct compared_step *row = &calibration->rows.items[i];
        if (row->run && (!model || same_name(row->run->model, model)))
            row->predicted_s[prediction] = step_run_predict_s(row->run, SIMULATED);
    }
}

static void fit_and_predict(struct step_calibration *calibration, struct device_model *device)
{
    LIST(struct step_run *) runs = {0};
    for (size_t i = 0; i < calibration->rows.count; i++)
        if (calibration->rows.items[i].run)
            APPEND(runs, calibration->rows.items[i].run);
    calibration->parameters[BEFORE_FIT] = device->training;
    predict(calibration, NULL, BEFORE_FIT);
    struct step_fit *fit = step_fit_create(&device->training, runs.items, runs.count);
    for (size_t i = 0; i < calibration->rows.count; i++) {
        const struct compared_step *row = &calibration->rows.items[i];
        if (!row->run || !isnan(row->predicted_s[LEFT_OUT]))
            continue;
        step_fit_apply(fit, row->run->model);
        predict(calibration, row->run->model, LEFT_OUT);
    }
    step_fit_apply(fit, NULL);
    calibration->parameters[AFTER_FIT] = device->training;
    predict(calibration, NULL, AFTER_FIT);
    for (int i = 0; i < STEP_FIGURES; i++)
        calibration->is_fitted[i] = step_fit_sets(fit, i);
    step_fit_destroy(fit);
    free((void *)runs.items);
}

bool calibrate_steps(struct device_model *device, const struct benchmark *table,
                     struct field models, struct step_calibration *out, struct podsim_error *err)
{
    *out = (struct step_calibration){0};
    const struct benchmark_setup setup = {device, models, comm_timer_create(false, err)};
    bool is_ready = setup.timer && add_rows(table, &setup, out, err);
    if (is_ready)
        fit_and_predict(out, device);
    comm_timer_destroy(setup.timer);
    return is_ready;
}

void step_calibration_release(struct step_calibration *calibration)
{
    for (size_t i = 0; i < calibration->rows.count; i++) {
        if (calibration->rows.items[i].run)
            step_run_destroy(calibration->rows.items[i].run);
        free(calibration->rows.items[i].skipped);
    }
    free(calibration->rows.items);
}

double compared_step_error(const struct compared_step *row, int prediction)
{
    return row->predicted_s[prediction] / row->run->measured_s - 1;
}

struct run_errors step_calibration_errors(const struct step_calibration *calibration,
                                          int prediction, enum run_kind kind)
{
    g_autofree double *errors = allocate(calibration->rows.count, sizeof *errors);
    size_t count = 0;
    for (size_t i = 0; i < calibration->rows.count; i++) {
        const struct compared_step *row = &calibration->rows.items[i];
        if (!isnan(row->predicted_s[prediction]) &&
            (kind == RUN_KINDS || run_kind_of(&row->run->training, &row->run->sharding) == kind))
            errors[count++] = fabs(compared_step_error(row, prediction));
    }
    if (count == 0)
        return (struct run_errors){0, NAN, NAN};
    gsl_sort(errors, 1, count);
    return (struct run_errors){(int)count, gsl_stats_median_from_sorted_data(errors, 1, count),
                               gsl_stats_quantile_from_sorted_data(errors, 1, count, 0.9)};
}

static void put_errors(json_t *document, const struct step_calibration *calibration,
                       const char *path)
{
    json_t *kinds = json_object_get(json_object_get(document, "training_errors"), "value");
    bool has_new = false;
    for (enum run_kind kind = 0; kind < RUN_KINDS; kind++) {
        const struct run_errors it = step_calibration_errors(calibration, LEFT_OUT, kind);
        if (it.runs < LEAST_RUNS_FOR_ERRORS)
            continue;
        put(kinds, training_error_keys.keys[kind].name,
            json_pack("{s:i, s:f, s:f}", "runs", it.runs, "median", round(1000 * it.median) / 1000,
                      "p90", round(1000 * it.p90) / 1000));
        has_new = true;
    }
    if (has_new)
        put(document, "training_errors", fitted_record(json_incref(kinds), path));
}

json_t *step_calibration_model(const struct step_calibration *calibration,
                               const struct device_model *device, const char *path)
{
    json_t *document = checked(json_deep_copy(device->document));
    struct training_parameters after = calibration->parameters[AFTER_FIT];
    for (int i = 0; i < STEP_FIGURES; i++)
        if (calibration->is_fitted[i])
            put(document, step_figure_key(i),
                fitted_record(parameter_as_written(step_figure_key(i), *step_figure_at(&after, i)),
                              path));
    put_errors(document, calibration, path);
    return document;
}

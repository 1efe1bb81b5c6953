/* Levenberg-Marquardt on the logarithms of the figures. A prior holds each near its start, which
 * settles those that the rows leave open. */
#include "analysis/calibration/stack_fit.h"

#include "support/document.h"
#include "support/names.h"
#include "support/sanitize.h"

#include <glib.h>
#include <gsl/gsl_errno.h>
#include <gsl/gsl_multifit_nlinear.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_STEPS_OF_FIT = 40 };

/* Logarithms of errors count as their squares up to about this, and beyond it as their sizes, so
 * that one odd row cannot drag the rest. A first token's time depends on how clients arrive. */
static const double usual_error[MEASURES] = {0.05, 0.1, 0.05, 0.05};

/* By figure. `usual` stands in for a start without overheads, and `spread` is of the logarithm. */
static const struct {
    double usual;
    double spread;
    double most;
} priors[FITTED_FIGURES] = {
    {5e-3, 0.7, 3600},   /* host_time */
    {0.7e-3, 0.7, 3600}, /* iteration_overhead */
    {20e-6, 0.7, 3600},  /* layer_overhead */
    {80e-6, 0.7, 3600},  /* expert_overhead */
    {0.5e-6, 0.7, 3600}, /* request_overhead */
    {0.75, 0.15, 1},     /* matmul_efficiency */
    {0.25, 0.5, 1},      /* attention_efficiency */
    {1, 0.1, 1.18},      /* weight_efficiency: a copy gets about 85% of the peak */
    {0.6, 0.5, 1},       /* cache_efficiency */
    {0.1, 0.7, 1},       /* routing_efficiency */
    {1, 0.25, 100},      /* collective_factor */
};

/* The usual one, without a scheduler to run. */
static const double bare_loop_host_time_s = 0.5e-3;

struct weighted_run {
    const struct benchmark_run *run;
    double weight;
};

struct problem {
    struct stack_figures *figures; /* the device's, with which runs are played */
    double start[FITTED_FIGURES];
    LIST(struct weighted_run) runs;
};

static void set_figures(const struct problem *problem, const gsl_vector *logs)
{
    for (int i = 0; i < FITTED_FIGURES; i++) {
        double value = problem->start[i] * exp(gsl_vector_get(logs, i) - 1);
        *stack_figure_at(problem->figures, i) = fmax(
            fmin(value, fmax(priors[i].most, problem->start[i])), stack_figure_keys.keys[i].min);
    }
}

/* Its square is the pseudo-Huber loss. */
static double softened(double distance)
{
    return isfinite(distance) ? distance * sqrt(2 / (1 + hypot(1, distance))) : 0;
}

/* `logs` are 1 at the start, since GSL's finite differences are relative. */
static int residuals_at(const gsl_vector *logs, void *context, gsl_vector *residuals)
{
    const struct problem *problem = context;
    set_figures(problem, logs);
    size_t count = 0;
    for (int i = 0; i < FITTED_FIGURES; i++)
        gsl_vector_set(residuals, count++, (gsl_vector_get(logs, i) - 1) / priors[i].spread);
    for (size_t i = 0; i < problem->runs.count; i++) {
        const struct weighted_run *it = &problem->runs.items[i];
        double predicted[MEASURES];
        benchmark_run_play(it->run, predicted);
        for (enum measure measure = 0; measure < MEASURES; measure++)
            gsl_vector_set(residuals, count++,
                           sqrt(it->weight) *
                               softened(log(predicted[measure] / it->run->measured[measure]) /
                                        usual_error[measure]));
    }
    return GSL_SUCCESS;
}

static void solve(struct problem *problem)
{
    gsl_multifit_nlinear_fdf function = {.f = residuals_at,
                                         .n = FITTED_FIGURES + MEASURES * problem->runs.count,
                                         .p = FITTED_FIGURES,
                                         .params = problem};
    gsl_multifit_nlinear_parameters settings = gsl_multifit_nlinear_default_parameters();
    settings.scale = gsl_multifit_nlinear_scale_levenberg;
    settings.h_df = 0.01; /* above the steps of a histogram's median */
    gsl_multifit_nlinear_workspace *solver = checked(
        gsl_multifit_nlinear_alloc(gsl_multifit_nlinear_trust, &settings, function.n, function.p));
    gsl_vector *logs = checked(gsl_vector_alloc(FITTED_FIGURES));
    gsl_vector_set_all(logs, 1);
    gsl_multifit_nlinear_init(logs, &function, solver);
    /* However it ends, it is at the best point so far. */
    gsl_multifit_nlinear_driver(MAX_STEPS_OF_FIT, 3e-3, 1e-6, 0, NULL, NULL, &(int){0}, solver);
    set_figures(problem, gsl_multifit_nlinear_position(solver));
    gsl_vector_free(logs);
    gsl_multifit_nlinear_free(solver);
}

static void weigh(struct problem *problem)
{
    struct weighted_run *runs = problem->runs.items;
    for (size_t i = 0; i < problem->runs.count; i++) {
        double alike = 0;
        for (size_t j = 0; j < problem->runs.count; j++)
            alike += same_name(runs[i].run->model, runs[j].run->model);
        runs[i].weight = weight_among(alike);
    }
}

static void choose_start(struct problem *problem, enum stack stack)
{
    bool is_unfitted =
        problem->figures->iteration_overhead_s == 0 && problem->figures->layer_overhead_s == 0;
    for (int i = 0; i < FITTED_FIGURES; i++) {
        double own = *stack_figure_at(problem->figures, i);
        double usual = i == 0 && stack == STACK_JAX ? bare_loop_host_time_s : priors[i].usual;
        problem->start[i] = is_unfitted || own == 0 ? usual : own;
    }
}

/* False if the stack has no row to fit. */
static bool fit_stack(const struct stack_calibration *calibration, enum stack stack,
                      struct stack_figures *figures)
{
    struct problem problem = {.figures = figures};
    for (size_t i = 0; i < calibration->rows.count; i++) {
        const struct benchmark_run *run = calibration->rows.items[i].run;
        if (run && run->is_in_fit && run->serving.stack == stack)
            APPEND(problem.runs, (struct weighted_run){.run = run});
    }
    if (problem.runs.count == 0)
        return false;
    weigh(&problem);
    choose_start(&problem, stack);
    solve(&problem);
    for (int i = 0; i < FITTED_FIGURES; i++) {
        double *figure = stack_figure_at(figures, i);
        *figure = round_to_digits(*figure, 3);
    }
    free(problem.runs.items);
    return true;
}

static void predict(struct stack_calibration *calibration, const struct device_model *device,
                    enum fit_phase phase)
{
    memcpy(calibration->figures[phase], device->stacks, sizeof device->stacks);
    for (size_t i = 0; i < calibration->rows.count; i++) {
        struct compared_row *row = &calibration->rows.items[i];
        if (row->run)
            benchmark_run_play(row->run, row->predicted[phase]);
    }
}

static bool add_rows(const struct benchmark *benchmark, const struct benchmark_setup *setup,
                     struct stack_calibration *out, struct podsim_error *err)
{
    for (size_t i = 0; i < benchmark->rows.count; i++) {
        const struct benchmark_row *row = &benchmark->rows.items[i];
        struct podsim_error why = {0};
        struct benchmark_run *run = benchmark_run_create(row, setup, &why);
        if (!run && why.status != PODSIM_INVALID)
            return podsim_fail(err, why.status, "%s:%ld: %s", sanitize_path(row->path).text,
                               row->line, why.message);
        APPEND(out->rows, (struct compared_row){
                              row, run, .skipped = run ? NULL : duplicate_text(why.message)});
        out->used += run != NULL;
    }
    return true;
}

bool calibrate_stacks(struct device_model *device, const struct benchmark *benchmark,
                      struct field models, struct stack_calibration *out, struct podsim_error *err)
{
    *out = (struct stack_calibration){0};
    const struct benchmark_setup setup = {device, models, comm_timer_create(false, err)};
    bool is_ready = setup.timer && add_rows(benchmark, &setup, out, err);
    comm_timer_destroy(setup.timer);
    if (!is_ready)
        return false;
    predict(out, device, BEFORE_FIT);
    for (enum stack stack = 0; stack < STACKS; stack++)
        out->is_fitted[stack] = fit_stack(out, stack, &device->stacks[stack]);
    predict(out, device, AFTER_FIT);
    return true;
}

void stack_calibration_release(struct stack_calibration *calibration)
{
    for (size_t i = 0; i < calibration->rows.count; i++) {
        if (calibration->rows.items[i].run)
            benchmark_run_destroy(calibration->rows.items[i].run);
        free(calibration->rows.items[i].skipped);
    }
    free(calibration->rows.items);
}

double compared_error(const struct compared_row *row, enum fit_phase phase, enum measure measure)
{
    return row->run ? row->predicted[phase][measure] / row->run->measured[measure] - 1 : NAN;
}

double stack_calibration_median_error(const struct stack_calibration *calibration,
                                      enum fit_phase phase, enum measure measure)
{
    g_autofree double *errors = allocate(calibration->rows.count, sizeof *errors);
    size_t count = 0;
    for (size_t i = 0; i < calibration->rows.count; i++) {
        double error = compared_error(&calibration->rows.items[i], phase, measure);
        if (!isnan(error))
            errors[count++] = fabs(error);
    }
    return count > 0 ? gsl_stats_median(errors, 1, count) : NAN;
}

json_t *stack_calibration_model(const struct stack_calibration *calibration,
                                const struct device_model *device, const char *path)
{
    json_t *document = checked(json_deep_copy(device->document));
    for (enum stack stack = 0; stack < STACKS; stack++) {
        if (!calibration->is_fitted[stack])
            continue;
        struct stack_figures figures = calibration->figures[AFTER_FIT][stack];
        json_t *record = json_object_get(document, stack_names[stack]);
        for (int i = 0; i < FITTED_FIGURES; i++)
            put(json_object_get(record, "value"), stack_figure_keys.keys[i].name,
                stack_figure_json(i, *stack_figure_at(&figures, i)));
        put(record, "source", json_pack("s+", "fitted to ", sanitize_path(path).text));
    }
    return document;
}

/* Gauss-Newton on the logarithms of the figures and of the times, reweighted so that one odd row
 * cannot drag the rest. A prior holds each figure near its start. */
#include "analysis/calibration/step_fit.h"

#include "support/names.h"

#include <glib.h>
#include <gsl/gsl_linalg.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_TURNS = 25 };

/* Logarithms of errors count as their squares up to about this, and beyond it as their sizes. */
static const double usual_error = 0.05;
static const double nudge = 0.01;
static const double longest_move = 0.4;
static const double settled_move = 0.004;

#define AT(member) #member, offsetof(struct training_parameters, member)

static const struct figure {
    const char *key;
    size_t offset;
    bool is_complement; /* 1 less it is fitted, of which the rest speak */
    double usual;       /* stands in for a start of 0 */
    double spread;      /* of the logarithm */
    double least;
    double most;
} figures[STEP_FIGURES] = {
    {AT(matmul_efficiency), false, 0.9, 0.15, 0.001, 1},
    {AT(attention_efficiency), false, 0.6, 0.3, 0.001, 1},
    {AT(expert_efficiency), false, 0.8, 0.2, 0.001, 1},
    {AT(memory_overlap), true, 0.3, 0.7, 0.001, 1},
    {"kernel_overhead", offsetof(struct training_parameters, kernel_overhead_s), false, 5e-6, 0.7,
     1e-9, 1},
    {AT(elementwise_passes), false, 2, 0.5, 0.01, 1000},
    {AT(routing_passes), false, 10, 0.7, 0.01, 1000},
    {AT(quantizing_passes), false, 2, 0.7, 0.01, 1000},
    {AT(overlap), true, 0.3, 0.4, 0.001, 1},
    {AT(tensor_overlap), false, 0.7, 0.7, 0.001, 1},
    {AT(megatron_matmuls), false, 1, 0.1, 0.01, 100},
    {AT(megatron_attention), false, 1, 0.4, 0.01, 100},
    {AT(megatron_elementwise), false, 1, 0.4, 0.01, 100},
    {AT(host_reduce_bandwidth), false, 3e9, 1, 1e6, 1e15},
};

const char *step_figure_key(int index)
{
    return figures[index].key;
}

double *step_figure_at(struct training_parameters *parameters, int index)
{
    return (double *)((char *)parameters + figures[index].offset);
}

struct fitted_run {
    struct step_run *run;
    double weight;
    double slopes[STEP_FIGURES];
};

struct step_fit {
    struct training_parameters *parameters;
    struct training_parameters given;
    LIST(struct fitted_run) runs;
    bool is_set[STEP_FIGURES];
    double start[STEP_FIGURES]; /* logarithms, as is the next */
    double best[STEP_FIGURES];
};

static void set_figures(struct step_fit *fit, const double logs[STEP_FIGURES])
{
    *fit->parameters = fit->given;
    for (int i = 0; i < STEP_FIGURES; i++)
        if (fit->is_set[i])
            *step_figure_at(fit->parameters, i) =
                figures[i].is_complement ? 1 - exp(logs[i]) : exp(logs[i]);
}

static double log_error(struct step_run *run)
{
    double error = log(step_run_predict_s(run, INTERPOLATED) / run->measured_s);
    return isfinite(error) ? error : 0;
}

/* Downward, since a share may be at its most. */
static void find_slopes(struct step_fit *fit, const double logs[STEP_FIGURES])
{
    for (struct fitted_run *it = fit->runs.items; it < fit->runs.items + fit->runs.count; it++) {
        set_figures(fit, logs);
        double error = log_error(it->run);
        for (int i = 0; i < STEP_FIGURES; i++) {
            double nudged[STEP_FIGURES];
            memcpy(nudged, logs, sizeof nudged);
            nudged[i] -= nudge;
            set_figures(fit, nudged);
            it->slopes[i] = fit->is_set[i] ? (error - log_error(it->run)) / nudge : 0;
        }
    }
}

/* The normal equations. */
struct system {
    double curvature[STEP_FIGURES][STEP_FIGURES];
    double descent[STEP_FIGURES];
};

static struct system system_at(struct step_fit *fit, const double logs[STEP_FIGURES],
                               const char *left_out)
{
    struct system system = {0};
    for (int i = 0; i < STEP_FIGURES; i++) {
        system.curvature[i][i] = pow(figures[i].spread, -2);
        system.descent[i] = system.curvature[i][i] * (fit->start[i] - logs[i]);
    }
    set_figures(fit, logs);
    for (struct fitted_run *it = fit->runs.items; it < fit->runs.items + fit->runs.count; it++) {
        if (left_out && same_name(it->run->model, left_out))
            continue;
        double error = log_error(it->run);
        double weight = it->weight / (usual_error * hypot(usual_error, error));
        for (int i = 0; i < STEP_FIGURES; i++) {
            system.descent[i] -= weight * it->slopes[i] * error;
            for (int j = 0; j < STEP_FIGURES; j++)
                system.curvature[i][j] += weight * it->slopes[i] * it->slopes[j];
        }
    }
    return system;
}

/* Returns the longest part of the move. A figure that presses against a limit is held there. */
static double improve(struct step_fit *fit, double logs[STEP_FIGURES], const char *left_out)
{
    struct system system = system_at(fit, logs, left_out);
    for (int i = 0; i < STEP_FIGURES; i++)
        if (system.descent[i] > 0 ? logs[i] >= log(figures[i].most)
                                  : logs[i] <= log(figures[i].least))
            system.curvature[i][i] *= 1e12;
    gsl_matrix_view curvature =
        gsl_matrix_view_array(system.curvature[0], STEP_FIGURES, STEP_FIGURES);
    gsl_vector_view move = gsl_vector_view_array(system.descent, STEP_FIGURES);
    gsl_linalg_cholesky_decomp1(&curvature.matrix);
    gsl_linalg_cholesky_svx(&curvature.matrix, &move.vector);
    double longest = fmax(gsl_vector_max(&move.vector), -gsl_vector_min(&move.vector));
    for (int i = 0; i < STEP_FIGURES; i++)
        logs[i] = CLAMP(logs[i] + system.descent[i] * fmin(1, longest_move / longest),
                        log(figures[i].least), log(figures[i].most));
    return longest;
}

static void weigh(struct step_fit *fit)
{
    struct fitted_run *runs = fit->runs.items;
    for (size_t i = 0; i < fit->runs.count; i++) {
        double alike = 0;
        for (size_t j = 0; j < fit->runs.count; j++)
            alike += same_name(runs[i].run->model, runs[j].run->model);
        runs[i].weight = weight_among(alike);
    }
}

static void choose_start(struct step_fit *fit)
{
    for (int i = 0; i < STEP_FIGURES; i++) {
        double own = *step_figure_at(&fit->given, i);
        own = figures[i].is_complement ? 1 - own : own;
        own = own > 0 ? own : figures[i].usual;
        fit->is_set[i] = own > 0;
        fit->best[i] = fit->start[i] = log(CLAMP(own, figures[i].least, figures[i].most));
    }
    find_slopes(fit, fit->start);
    for (int i = 0; i < STEP_FIGURES; i++) {
        fit->is_set[i] = false;
        for (size_t run = 0; run < fit->runs.count; run++)
            fit->is_set[i] |= fit->runs.items[run].slopes[i] != 0;
    }
}

struct step_fit *step_fit_create(struct training_parameters *parameters,
                                 struct step_run *const *runs, size_t count)
{
    struct step_fit *fit = allocate(1, sizeof *fit);
    *fit = (struct step_fit){parameters, .given = *parameters};
    for (size_t i = 0; i < count; i++)
        if (runs[i]->is_in_fit)
            APPEND(fit->runs, (struct fitted_run){.run = runs[i]});
    weigh(fit);
    choose_start(fit);
    for (int turn = 0; turn < MAX_TURNS && improve(fit, fit->best, NULL) > settled_move; turn++)
        find_slopes(fit, fit->best);
    step_fit_apply(fit, NULL);
    return fit;
}

void step_fit_destroy(struct step_fit *fit)
{
    free(fit->runs.items);
    free(fit);
}

bool step_fit_sets(const struct step_fit *fit, int index)
{
    return fit->is_set[index];
}

/* Without one model the slopes barely change, so they are not found again. */
void step_fit_apply(struct step_fit *fit, const char *left_out)
{
    double logs[STEP_FIGURES];
    memcpy(logs, fit->best, sizeof logs);
    for (int turn = 0; left_out && turn < MAX_TURNS; turn++)
        if (improve(fit, logs, left_out) <= settled_move)
            break;
    set_figures(fit, logs);
    for (int i = 0; i < STEP_FIGURES; i++) {
        double *figure = step_figure_at(fit->parameters, i);
        if (fit->is_set[i])
            *figure = round_to_digits(*figure, 3);
    }
}

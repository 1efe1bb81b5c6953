/* Iteratively reweighted least squares with Cauchy weights. Their width shrinks from wide to
 * narrow, so that a poor start cannot make the good equations look like the outliers. */
#include "analysis/calibration/fit.h"

#include "support/memory.h"

#include <gsl/gsl_blas.h>
#include <gsl/gsl_multifit.h>
#include <math.h>
#include <stdbool.h>

enum { ITERATIONS = 80 };

static const double widest = 4;
static const double narrowing = 0.8;
static const double narrowest = 0.05; /* an equation that is this far off has half its weight */

/* Makes every step solvable, and does not move the answer. */
static const double damping = 1e-6;

/* A cost is determined if an error of 1% in the times moves it by less than 10%. */
static const double least_leverage = 0.1;

static const double least_cost_s[COSTS] = {[COST_BYTE] = 1e-18};

struct solver {
    const struct equation *equations;
    size_t count;
    const double *start_s;
    struct fit fit;
    gsl_matrix *design; /* a row for each equation, then a row of damping for each cost */
    gsl_vector *residuals;
    gsl_vector *ones; /* without weights, GSL would scale the covariance by the misses */
    gsl_vector *step;
    gsl_matrix *covariance;
    gsl_multifit_linear_workspace *workspace;
};

/* What changes in a cost are measured against. A delay may be zero, so its own size will not do. */
static double scale_of(const double cost_s[COSTS], int cost)
{
    return cost == COST_BYTE ? cost_s[cost] : fmax(cost_s[cost], 1e-6);
}

static double predict(const struct equation *equation, const double cost_s[COSTS])
{
    double time_s = equation->fixed_s;
    for (int cost = 0; cost < COSTS; cost++)
        time_s += equation->times[cost] * cost_s[cost];
    return fmax(time_s, 1e-15);
}

/* Finds the best step, in units of each cost's scale at `scaled_at`. Only `moving` costs move. */
static void solve(struct solver *solver, const bool moving[COSTS], double width,
                  const double scaled_at[COSTS])
{
    for (size_t i = 0; i < solver->count; i++) {
        const struct equation *equation = &solver->equations[i];
        double predicted_s = predict(equation, solver->fit.cost_s);
        double distance = log(predicted_s / equation->measured_s) / width;
        /* Dividing by the larger time keeps one that is far too short from dominating. */
        double weight = 1 / (hypot(1, distance) * fmax(predicted_s, equation->measured_s));
        gsl_vector_set(solver->residuals, i, weight * (equation->measured_s - predicted_s));
        for (int cost = 0; cost < COSTS; cost++)
            gsl_matrix_set(solver->design, i, cost,
                           moving[cost] * weight * equation->times[cost] *
                               scale_of(scaled_at, cost));
    }
    double squares;
    gsl_multifit_wlinear(solver->design, solver->ones, solver->residuals, solver->step,
                         solver->covariance, &squares, solver->workspace);
}

static double after_step(const struct solver *solver, int cost)
{
    return solver->fit.cost_s[cost] +
           gsl_vector_get(solver->step, cost) * scale_of(solver->start_s, cost);
}

/* A cost that would fall too low stops at its least, and the others step again without it. */
static void take_step(struct solver *solver, double width)
{
    bool moving[COSTS];
    for (int cost = 0; cost < COSTS; cost++)
        moving[cost] = solver->fit.identifiability[cost] == IDENTIFIED;
    solve(solver, moving, width, solver->start_s);
    for (int cost = 0; cost < COSTS; cost++) {
        if (moving[cost] && after_step(solver, cost) < least_cost_s[cost]) {
            solver->fit.cost_s[cost] = least_cost_s[cost];
            moving[cost] = false;
            solve(solver, moving, width, solver->start_s);
        }
    }
    for (int cost = 0; cost < COSTS; cost++)
        if (moving[cost])
            solver->fit.cost_s[cost] = fmax(after_step(solver, cost), least_cost_s[cost]);
}

static void converge(struct solver *solver)
{
    for (int cost = 0; cost < COSTS; cost++)
        solver->fit.cost_s[cost] = solver->start_s[cost];
    for (int i = 0; i < ITERATIONS; i++)
        take_step(solver, fmax(narrowest, widest * pow(narrowing, i)));
}

/* How much the times change with a cost. */
static double influence(const struct solver *solver, int cost)
{
    gsl_vector_const_view column = gsl_matrix_const_column(solver->design, cost);
    return gsl_blas_dnrm2(&column.vector);
}

/* The part of that which no other cost can mimic. */
static double leverage(const struct solver *solver, int cost)
{
    return 1 / sqrt(gsl_matrix_get(solver->covariance, cost, cost));
}

/* The hop goes first, since devices differ least in it; then the cost with least influence. */
static bool hold_one_undetermined(struct solver *solver)
{
    bool moving[COSTS];
    for (int cost = 0; cost < COSTS; cost++)
        moving[cost] = solver->fit.identifiability[cost] == IDENTIFIED;
    solve(solver, moving, narrowest, solver->fit.cost_s);
    int weakest = -1;
    for (int cost = 0; cost < COSTS && weakest != COST_HOP; cost++) {
        if (!moving[cost] || leverage(solver, cost) >= least_leverage)
            continue;
        if (weakest < 0 || cost == COST_HOP || influence(solver, cost) < influence(solver, weakest))
            weakest = cost;
    }
    if (weakest >= 0)
        solver->fit.identifiability[weakest] =
            influence(solver, weakest) < least_leverage ? INSENSITIVE : CONFOUNDED;
    return weakest >= 0;
}

struct fit fit_costs(const struct equation *equations, size_t count, const double start_s[COSTS])
{
    struct solver solver = {
        .equations = equations,
        .count = count,
        .start_s = start_s,
        .design = checked(gsl_matrix_calloc(count + COSTS, COSTS)),
        .residuals = checked(gsl_vector_calloc(count + COSTS)),
        .ones = checked(gsl_vector_alloc(count + COSTS)),
        .step = checked(gsl_vector_alloc(COSTS)),
        .covariance = checked(gsl_matrix_alloc(COSTS, COSTS)),
        .workspace = checked(gsl_multifit_linear_alloc(count + COSTS, COSTS)),
    };
    gsl_vector_set_all(solver.ones, 1);
    for (int cost = 0; cost < COSTS; cost++)
        gsl_matrix_set(solver.design, count + cost, cost, damping);
    do
        converge(&solver);
    while (hold_one_undetermined(&solver));

    gsl_multifit_linear_free(solver.workspace);
    gsl_matrix_free(solver.covariance);
    gsl_vector_free(solver.step);
    gsl_vector_free(solver.ones);
    gsl_vector_free(solver.residuals);
    gsl_matrix_free(solver.design);
    return solver.fit;
}

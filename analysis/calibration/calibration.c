/* A simulated time is piecewise linear in the costs. So each round simulates every row around the
 * present costs, and fits the linear equations that result; few rounds are needed. */
#include "analysis/calibration/calibration.h"

#include "models/slices.h"
#include "sim/network/comm_timer.h"
#include "support/document.h"
#include "support/names.h"
#include "support/sanitize.h"

#include <glib.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_ROUNDS = 8 };

static const double tolerance = 1e-4; /* a relative change in the costs that ends the rounds */
static const double finite_difference = 0.01; /* far above the simulation's rounding */

static const struct {
    const char *key;
    const char *unit; /* in the model file */
    double unit_size;
    const char *why_held[CONFOUNDED + 1];
} parameter_specs[COSTS] = {
    [COST_BYTE] = {"link_bandwidth",
                   "GB/s",
                   1e9,
                   {NULL, "it hardly affects these times; add large sizes",
                    "the rows cannot tell it from the delays; add other sizes"}},
    [COST_HOP] = {"link_latency",
                  "us",
                  1e-6,
                  {NULL, "it hardly affects these times; add small sizes on long axes",
                   "the rows cannot tell it from the rest; add small sizes on other slices"}},
    [COST_LAUNCH] = {"launch_overhead",
                     "us",
                     1e-6,
                     {NULL, "it hardly affects these times; add small sizes",
                      "the rows cannot tell it from the bandwidth; add other sizes"}},
};

struct calibrator {
    const struct device_model *model;
    struct comm_timer *timer;
    struct calibration *calibration;
    double start_s[COSTS];
};

static bool simulate(const struct calibrator *calibrator, const struct measurement *row,
                     const double cost_s[COSTS], struct collective_timing *out,
                     struct podsim_error *err)
{
    struct podsim_topology_spec spec = slice_wiring(calibrator->model, &row->shape, NULL);
    spec.link = (struct podsim_link_speed){1 / cost_s[COST_BYTE], cost_s[COST_HOP]};
    struct network_view view = network_view_of_all_chips(
        &spec, collective_memory_bandwidth(calibrator->model), cost_s[COST_LAUNCH]);
    bool timed = time_collective(calibrator->timer, &view, &row->collective,
                                 (struct timing_options){0}, out, err);
    network_view_release(&view);
    return timed;
}

static bool predict_or_skip(const struct calibrator *calibrator, struct measurement *row,
                            struct podsim_error *err)
{
    struct collective_timing timing;
    struct podsim_error why = {0};
    if (!simulate(calibrator, row, calibrator->start_s, &timing, &why)) {
        row->skipped = duplicate_text(why.message);
        return why.status == PODSIM_INVALID ||
               podsim_fail(err, why.status, "line %ld: %s", row->line, why.message);
    }
    if (timing.ranks < 2)
        row->skipped = duplicate_text("has one chip in a team, so it uses no link");
    else
        APPEND(calibrator->calibration->predictions,
               (struct prediction){row, .time_s[BEFORE_FIT] = timing.time_s});
    return true;
}

static bool linearise(const struct calibrator *calibrator, struct measurement row,
                      const double cost_s[COSTS], struct equation *out, struct podsim_error *err)
{
    struct collective_timing here;
    if (!simulate(calibrator, &row, cost_s, &here, err))
        return false;
    row.collective.algorithm = here.algorithm; /* a change of choice would spoil the slopes */
    *out = (struct equation){row.time_s, here.time_s - cost_s[COST_LAUNCH], {[COST_LAUNCH] = 1}};
    for (int cost = COST_BYTE; cost <= COST_HOP; cost++) {
        double perturbed_s[COSTS];
        memcpy(perturbed_s, cost_s, sizeof perturbed_s);
        double step_s =
            finite_difference * (cost == COST_HOP ? fmax(cost_s[cost], 1e-6) : cost_s[cost]);
        perturbed_s[cost] += step_s;
        struct collective_timing near;
        if (!simulate(calibrator, &row, perturbed_s, &near, err))
            return false;
        out->times[cost] = fmax(0, near.time_s - here.time_s) / step_s;
        out->fixed_s -= out->times[cost] * cost_s[cost];
    }
    return true;
}

static bool refit(const struct calibrator *calibrator, struct fit *fit, struct podsim_error *err)
{
    const struct calibration *calibration = calibrator->calibration;
    g_autofree struct equation *equations =
        allocate(calibration->predictions.count, sizeof *equations);
    size_t count = 0;
    for (size_t i = 0; i < calibration->predictions.count; i++) {
        const struct measurement *row = calibration->predictions.items[i].row;
        if (row->is_in_fit && !linearise(calibrator, *row, fit->cost_s, &equations[count++], err))
            return fail_at(err, "line %ld", row->line);
    }
    *fit = fit_costs(equations, count, calibrator->start_s);
    fit->cost_s[COST_BYTE] = fmin(fit->cost_s[COST_BYTE], 1); /* a model's least is 1 B/s */
    return true;
}

static bool fit_until_converged(const struct calibrator *calibrator, struct fit *fit,
                                struct podsim_error *err)
{
    memcpy(fit->cost_s, calibrator->start_s, sizeof fit->cost_s);
    bool moved = true;
    for (int round = 0; moved && round < MAX_ROUNDS; round++) {
        const struct fit last = *fit;
        if (!refit(calibrator, fit, err))
            return false;
        moved = false;
        for (int cost = 0; cost < COSTS; cost++)
            moved |= fabs(fit->cost_s[cost] - last.cost_s[cost]) > tolerance * last.cost_s[cost];
    }
    return true;
}

/* Turns a parameter into its cost, and back. */
static double convert(int cost, double value)
{
    return cost == COST_BYTE ? 1 / value : value;
}

/* No measurement deserves more digits. */
static double to_four_digits(double value)
{
    return round_to_digits(value, 4);
}

static void record_parameters(const struct calibrator *calibrator, const struct fit *fit)
{
    const double before[COSTS] = {calibrator->model->link.bytes_per_s,
                                  calibrator->model->link.latency_s,
                                  calibrator->model->launch_overhead_s};
    for (int cost = 0; cost < COSTS; cost++) {
        struct fitted_parameter *parameter = &calibrator->calibration->parameters[cost];
        parameter->key = parameter_specs[cost].key;
        parameter->held = parameter_specs[cost].why_held[fit->identifiability[cost]];
        parameter->value[BEFORE_FIT] = before[cost];
        parameter->value[AFTER_FIT] =
            parameter->held ? before[cost] : to_four_digits(convert(cost, fit->cost_s[cost]));
    }
}

static bool predict_again(const struct calibrator *calibrator, struct podsim_error *err)
{
    struct calibration *calibration = calibrator->calibration;
    double cost_s[COSTS];
    for (int cost = 0; cost < COSTS; cost++)
        cost_s[cost] = convert(cost, calibration->parameters[cost].value[AFTER_FIT]);
    for (size_t i = 0; i < calibration->predictions.count; i++) {
        struct prediction *prediction = &calibration->predictions.items[i];
        struct collective_timing timing;
        if (!simulate(calibrator, prediction->row, cost_s, &timing, err))
            return fail_at(err, "line %ld", prediction->row->line);
        prediction->time_s[AFTER_FIT] = timing.time_s;
        prediction->algorithm = timing.algorithm;
    }
    return true;
}

static bool run(const struct calibrator *calibrator, struct measurements *measurements,
                struct podsim_error *err)
{
    for (size_t i = 0; i < measurements->rows.count; i++) {
        struct measurement *row = &measurements->rows.items[i];
        if (!row->skipped && !predict_or_skip(calibrator, row, err))
            return false;
    }
    struct fit fit = {0};
    if (!fit_until_converged(calibrator, &fit, err))
        return false;
    record_parameters(calibrator, &fit);
    return predict_again(calibrator, err);
}

bool calibrate(const struct device_model *model, struct measurements *measurements,
               struct calibration *out, struct podsim_error *err)
{
    *out = (struct calibration){0};
    const struct calibrator calibrator = {
        .model = model,
        .timer = comm_timer_create(false, err),
        .calibration = out,
        .start_s = {1 / model->link.bytes_per_s, model->link.latency_s, model->launch_overhead_s},
    };
    bool done = calibrator.timer && run(&calibrator, measurements, err);
    comm_timer_destroy(calibrator.timer);
    return done;
}

double prediction_error(const struct prediction *prediction, enum fit_phase phase)
{
    return prediction->time_s[phase] / prediction->row->time_s - 1;
}

double calibration_median_error(const struct calibration *calibration, enum fit_phase phase,
                                bool large)
{
    g_autofree double *errors = allocate(calibration->predictions.count, sizeof *errors);
    size_t count = 0;
    for (size_t i = 0; i < calibration->predictions.count; i++) {
        const struct prediction *prediction = &calibration->predictions.items[i];
        if ((prediction->row->collective.bytes >= LARGE_BYTES) == large)
            errors[count++] = fabs(prediction_error(prediction, phase));
    }
    return count > 0 ? gsl_stats_median(errors, 1, count) : NAN;
}

json_t *fitted_record(json_t *value, const char *path)
{
    return json_pack("{s:o, s:s+}", "value", value, "source", "fitted to ",
                     sanitize_path(path).text);
}

json_t *calibration_model(const struct calibration *calibration, const struct device_model *model,
                          const char *path)
{
    json_t *document = checked(json_deep_copy(model->document));
    for (int cost = 0; cost < COSTS; cost++) {
        const struct fitted_parameter *parameter = &calibration->parameters[cost];
        if (parameter->held)
            continue;
        double value =
            to_four_digits(parameter->value[AFTER_FIT] / parameter_specs[cost].unit_size);
        json_t *written = json_pack("s+", show_exact(value).text, parameter_specs[cost].unit);
        put(document, parameter->key, fitted_record(written, path));
    }
    return document;
}

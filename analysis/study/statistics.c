#include "analysis/study/statistics.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

static double tail(double confidence)
{
    return (1 - confidence) / 2;
}

struct estimate estimate_mean(double *values, size_t count, double confidence)
{
    struct estimate estimate = {NAN, NAN, NAN, 0};
    for (size_t i = 0; i < count; i++)
        if (!isnan(values[i]))
            values[estimate.count++] = values[i];
    if (estimate.count > 0)
        estimate.mean = gsl_stats_mean(values, 1, estimate.count);
    if (estimate.count < 2)
        return estimate;
    double n = (double)estimate.count;
    double error = gsl_stats_sd_m(values, 1, estimate.count, estimate.mean) / sqrt(n);
    double margin = error > 0 ? error * gsl_cdf_tdist_Qinv(tail(confidence), n - 1) : 0;
    estimate.low = estimate.mean - margin;
    estimate.high = estimate.mean + margin;
    return estimate;
}

/* The chance at which so many successes or more have the probability given. It bisects, since
 * GSL's inverse of the beta distribution does not converge for many trials. */
static double least_chance(size_t successes, size_t trials, double tail_probability)
{
    double low = 0;
    double high = 1;
    for (int halving = 0; successes > 0 && halving < 48; halving++) {
        double middle = (low + high) / 2;
        if (gsl_cdf_binomial_Q((unsigned)successes - 1, middle, (unsigned)trials) <
            tail_probability)
            low = middle;
        else
            high = middle;
    }
    return low;
}

struct estimate estimate_chance(size_t successes, size_t trials, double confidence)
{
    if (trials == 0)
        return (struct estimate){NAN, NAN, NAN, 0};
    return (struct estimate){
        .mean = (double)successes / (double)trials,
        .low = least_chance(successes, trials, tail(confidence)),
        .high = 1 - least_chance(trials - successes, trials, tail(confidence)),
        .count = trials,
    };
}

double trials_to_show(double chance, double confidence)
{
    return chance < 1 ? ceil(log(tail(confidence)) / log(chance)) : INFINITY;
}

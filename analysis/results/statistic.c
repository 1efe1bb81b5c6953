#include "analysis/results/statistic.h"

#include "support/document.h"
#include "support/memory.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>

struct statistic statistic_of(const double *sorted, size_t count)
{
    if (count == 0)
        return (struct statistic){NAN, NAN, NAN, NAN, NAN};
    if (sorted[0] == sorted[count - 1]) /* where interpolation could only add rounding */
        return (struct statistic){sorted[0], sorted[0], sorted[0], sorted[0], sorted[0]};
    return (struct statistic){
        .mean = gsl_stats_mean(sorted, 1, count),
        .p50 = gsl_stats_quantile_from_sorted_data(sorted, 1, count, 0.50),
        .p95 = gsl_stats_quantile_from_sorted_data(sorted, 1, count, 0.95),
        .p99 = gsl_stats_quantile_from_sorted_data(sorted, 1, count, 0.99),
        .max = sorted[count - 1],
    };
}

json_t *statistic_document(const struct statistic *it)
{
    return checked(json_pack("{s:o, s:o, s:o, s:o, s:o}", "mean", json_finite(it->mean), "p50",
                             json_finite(it->p50), "p95", json_finite(it->p95), "p99",
                             json_finite(it->p99), "max", json_finite(it->max)));
}

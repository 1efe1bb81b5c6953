#include "analysis/results/statistic.h"

#include "support/document.h"
#include "support/memory.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { DIGIT_BITS = 11, DIGITS = 6, RADIX = 1 << DIGIT_BITS };

/* Of a whole number that orders doubles as they are ordered. */
static size_t digit_of(double value, int place)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    bits = bits >> 63 ? ~bits : bits | (uint64_t)1 << 63;
    return bits >> place * DIGIT_BITS & (RADIX - 1);
}

/* A radix sort: on a year's jobs, qsort would take a tenth of the run. */
void sort_by_value(struct indexed_value *items, size_t count)
{
    unsigned(*starts)[RADIX] = allocate(DIGITS, sizeof *starts);
    for (size_t i = 0; i < count; i++)
#pragma GCC unroll 6
        for (int place = 0; place < DIGITS; place++)
            starts[place][digit_of(items[i].value, place)]++;

    struct indexed_value *spare = allocate(count, sizeof *spare);
    struct indexed_value *from = items;
    for (int place = 0; count > 0 && place < DIGITS; place++) {
        if (starts[place][digit_of(from->value, place)] == count) /* all have the same digit */
            continue;
        for (unsigned digit = 0, start = 0; digit < RADIX; digit++) {
            start += starts[place][digit];
            starts[place][digit] = start - starts[place][digit];
        }
        struct indexed_value *to = from == items ? spare : items;
        for (size_t i = 0; i < count; i++)
            to[starts[place][digit_of(from[i].value, place)]++] = from[i];
        from = to;
    }
    if (from != items)
        memcpy(items, from, count * sizeof *items);
    free(spare);
    free(starts);
}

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

#include "sim/workload/serving/minutes.h"

#include <math.h>
#include <stdlib.h>

#define MINUTE_S PODSIM_AUTOSCALER_PERIOD_S

/* Over a longer span, a latency is that of its worst minute, so that no spike is lost. */
static const struct {
    const char *metric;
    enum series_merge merge;
} figure_specs[MINUTE_FIGURES] = {
    [MINUTE_REQUESTS] = {"requests_per_s", MERGE_MEAN},
    [MINUTE_DROPS] = {"dropped_per_s", MERGE_MEAN},
    [MINUTE_TTFT_P50] = {"ttft_p50_s", MERGE_MAX},
    [MINUTE_TTFT_P99] = {"ttft_p99_s", MERGE_MAX},
    [MINUTE_TPOT_P50] = {"tpot_p50_s", MERGE_MAX},
    [MINUTE_TPOT_P99] = {"tpot_p99_s", MERGE_MAX},
    [MINUTE_WITHIN_TARGETS] = {"within_targets", MERGE_MIN},
};

struct minutes {
    double start_s;
    double number; /* of the minute that is being tallied */
    struct request_tally tally;
    struct series *series[MINUTE_FIGURES];
};

struct minute minute_of(const struct packed_tally *tally)
{
    const struct request_counts *counts = &tally->counts;
    const struct statistic ttft = histogram_statistic(&tally->latencies[TTFT]);
    const struct statistic tpot = histogram_statistic(&tally->latencies[TPOT]);
    double ended = counts->completed + counts->dropped;
    return (struct minute){{counts->submitted, counts->dropped, ttft.p50, ttft.p99, tpot.p50,
                            tpot.p99, ended > 0 ? counts->within_targets / ended : NAN}};
}

static bool add_target(const struct service_host *host, const char *metric, double target_s)
{
    if (isfinite(target_s))
        series_set(series_add(host->series, host->owner, metric, MERGE_MAX), host->events->now_s,
                   target_s);
    return isfinite(target_s);
}

struct minutes *minutes_open(const struct serving *serving, const struct service_host *host)
{
    if (!host->series)
        return NULL;
    struct minutes *minutes = allocate(1, sizeof *minutes);
    minutes->start_s = host->events->now_s;
    bool has_targets = add_target(host, "ttft_target_s", serving->ttft_target_s);
    has_targets |= add_target(host, "tpot_target_s", serving->tpot_target_s);
    for (int i = 0; i < (has_targets ? MINUTE_FIGURES : MINUTE_WITHIN_TARGETS); i++)
        minutes->series[i] =
            series_add(host->series, host->owner, figure_specs[i].metric, figure_specs[i].merge);
    return minutes;
}

static double begins_s(const struct minutes *minutes)
{
    return minutes->start_s + minutes->number * MINUTE_S;
}

static void record(const struct minutes *minutes, double from_s, struct minute minute,
                   double length_s)
{
    for (int i = 0; i < MINUTE_FIGURES; i++)
        series_set(minutes->series[i], from_s,
                   minute.figures[i] / (i <= MINUTE_DROPS ? length_s : 1));
}

/* Leaves the tally empty. */
static struct minute take_tally(struct minutes *minutes)
{
    struct packed_tally packed = tally_pack(&minutes->tally);
    struct minute minute = minute_of(&packed);
    packed_tally_release(&packed);
    return minute;
}

struct request_tally *minutes_tally(struct minutes *minutes, double time_s)
{
    double number = floor((time_s - minutes->start_s) / MINUTE_S + 1e-7);
    if (number <= minutes->number)
        return &minutes->tally;
    record(minutes, begins_s(minutes), take_tally(minutes), MINUTE_S);
    if (++minutes->number < number) /* nothing happened in those between */
        record(minutes, begins_s(minutes), take_tally(minutes), MINUTE_S);
    minutes->number = number;
    return &minutes->tally;
}

void minutes_reuse(struct minutes *minutes, double from_s, struct minute like, double scale)
{
    minutes_tally(minutes, from_s);
    take_tally(minutes); /* of its first instant, which the minute before it played */
    like.figures[MINUTE_REQUESTS] *= scale;
    like.figures[MINUTE_DROPS] *= scale;
    record(minutes, begins_s(minutes), like, MINUTE_S);
    minutes->number++;
}

void minutes_close(struct minutes *minutes, double end_s)
{
    if (!minutes)
        return;
    minutes_tally(minutes, end_s);
    double length_s = end_s - begins_s(minutes);
    if (length_s > 1e-7 * MINUTE_S)
        record(minutes, begins_s(minutes), take_tally(minutes), length_s);
    record(minutes, end_s, take_tally(minutes), MINUTE_S);
    tally_release(&minutes->tally);
    free(minutes);
}

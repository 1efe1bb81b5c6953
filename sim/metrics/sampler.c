#include "sim/metrics/sampler.h"

enum { MAX_SAMPLES = 10000 };

/* Keeps the samples that were current at multiples of a longer gap. */
static void thin_out(struct sampler *sampler, double until_s)
{
    struct outcome *outcome = sampler->ledger->outcome;
    struct timeline_sample *samples = outcome->timeline.items;
    size_t count = outcome->timeline.count;
    double gap_s = sampler->gap_s = until_s / (MAX_SAMPLES / 2.0);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (i == count - 1 || ceil(samples[i].time_s / gap_s) * gap_s < samples[i + 1].time_s)
            samples[kept++] = samples[i];
    outcome->timeline.count = kept;
    sampler->samples = MAX_SAMPLES / 2;
}

static bool differ(const struct timeline_sample *a, const struct timeline_sample *b)
{
    return a->queued_jobs != b->queued_jobs || a->running_jobs != b->running_jobs ||
           a->healthy_chips != b->healthy_chips || a->busy_chips != b->busy_chips ||
           a->largest_free_slice != b->largest_free_slice || a->down_chips != b->down_chips ||
           a->waiting_repairs != b->waiting_repairs;
}

void sampler_note(struct sampler *sampler, double until_s, size_t queued_jobs, size_t running_jobs,
                  size_t waiting_repairs)
{
    struct outcome *outcome = sampler->ledger->outcome;
    double since_s = sampler->ledger->now_s;
    double gap_s = sampler->gap_s;
    double next_s = gap_s > 0 ? ceil(since_s / gap_s) * gap_s : since_s;
    if (until_s > since_s)
        fleet_series_note(&sampler->series, sampler->ledger, waiting_repairs);
    if (next_s >= until_s)
        return;
    /* Samples that repeat the last are not kept, but they cost as much to look at. */
    if (++sampler->samples == MAX_SAMPLES)
        thin_out(sampler, since_s);
    const int *unheld = sampler->ledger->unheld;
    int chips = sampler->ledger->hardware->config.pods->total[UNIT_CHIP];
    const struct timeline_sample sample = {
        .time_s = since_s,
        .queued_jobs = (int)queued_jobs,
        .running_jobs = (int)running_jobs,
        .healthy_chips = sampler->ledger->chips[CHIP_USABLE] + sampler->ledger->chips[CHIP_DRAINED],
        .busy_chips = chips - unheld[CHIP_USABLE] - unheld[CHIP_DRAINED] - unheld[CHIP_DOWN] -
                      unheld[CHIP_ABSENT],
        .largest_free_slice = largest_free_slice(&sampler->free_slices),
        .down_chips = sampler->ledger->chips[CHIP_DOWN],
        .waiting_repairs = (int)waiting_repairs,
        .energy_j = sampler->ledger->energy_j,
    };
    size_t count = outcome->timeline.count;
    if (count == 0 || isinf(until_s) || differ(&sample, &outcome->timeline.items[count - 1]))
        APPEND(outcome->timeline, sample);
}

void sampler_release(struct sampler *sampler)
{
    free_slices_release(&sampler->free_slices);
}

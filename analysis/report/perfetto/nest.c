#include "analysis/report/perfetto/nest.h"

#include <math.h>
#include <stdlib.h>

static const size_t limits[TIERS] = {500000, 300000, 200000};
static const enum tier tiers[DEPTHS] = {TIER_JOBS, TIER_JOBS, TIER_ACTIVITIES, TIER_STEPS,
                                        TIER_STEPS};
static const char *const categories[DEPTHS] = {"job", "state", "activity", "step", "phase"};

/* An eighth of a microsecond is exact in binary and in nanoseconds. Keeping to 46 bits leaves room
 * in a double for a viewer to multiply by 1,000 without rounding. */
double nest_time(double time_s)
{
    int bits;
    frexp(time_s * 1e6, &bits);
    double grain = fmax(0.125, ldexp(1, bits - 46));
    return round(time_s * 1e6 / grain) * grain;
}

static bool is_empty(const struct nested *slice)
{
    return slice->event.to_us == slice->event.from_us && slice->depth > DEPTH_JOB;
}

static void free_texts(const struct slice_event *event)
{
    free((char *)event->name);
    free((char *)event->args);
}

void nest_close(struct nests *nests, struct nest *nest, enum depth depth, double time_s)
{
    nest->now_us = fmax(nest->now_us, nest_time(time_s));
    while (nest->height > (int)depth) {
        size_t index = nest->open[--nest->height];
        struct nested *slice = &nests->slices.items[index];
        slice->event.to_us = nest->now_us;
        if (is_empty(slice) && index + 1 == nests->slices.count) {
            nests->used[tiers[slice->depth]]--;
            nests->slices.count--;
            free_texts(&slice->event);
        }
    }
}

bool nest_open(struct nests *nests, struct nest *nest, enum depth depth, double time_s, char *name,
               char *args)
{
    nest_close(nests, nest, depth, time_s);
    const struct slice_event event = {nest->track, categories[depth], name, nest->now_us,
                                      .args = args};
    bool is_full = nests->used[tiers[depth]] == limits[tiers[depth]];
    if (nest->height < (int)depth || is_full) {
        nests->left_out += is_full;
        free(name);
        free(args);
        return false;
    }
    nests->used[tiers[depth]]++;
    nest->open[nest->height++] = nests->slices.count;
    APPEND(nests->slices, (struct nested){event, depth});
    return true;
}

void nest_rename(struct nests *nests, const struct nest *nest, enum depth depth, const char *name)
{
    struct slice_event *event = &nests->slices.items[nest->open[depth]].event;
    free((char *)event->name);
    event->name = duplicate_text(name);
}

void nests_write(const struct nests *nests, FILE *stream)
{
    for (size_t i = 0; i < nests->slices.count; i++)
        if (!is_empty(&nests->slices.items[i]))
            perfetto_slice(&nests->slices.items[i].event, stream);
}

void nests_release(struct nests *nests)
{
    for (size_t i = 0; i < nests->slices.count; i++)
        free_texts(&nests->slices.items[i].event);
    free(nests->slices.items);
}

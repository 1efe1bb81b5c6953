/* Chooses what a page keeps when a run has too much. Level L cuts the run into 2^L equal parts.
 * What is under way at a cut of level 0 goes first, then at one of level 1, and so on. So long
 * things are kept, short ones are sampled evenly, and the map stays true at evenly spaced times. */
#ifndef ANALYSIS_REPORT_PAGE_DOWNSAMPLER_H
#define ANALYSIS_REPORT_PAGE_DOWNSAMPLER_H

#include "analysis/report/page/packed.h"

#include <stdbool.h>

enum {
    MAP_LEVELS = 11, /* the slider has no finer steps */
    DOWNSAMPLE_LEVELS = 24,
};

/* The first level that cuts this time. */
int downsample_level(const struct clock *clock, double from_s, double to_s);

struct downsampler {
    size_t count;
    void *context;
    int (*level)(void *context, size_t item); /* -1 for one that is not in question */
    bool (*keep)(void *context, size_t item); /* false if there is no room */
};

/* Returns how many levels were kept whole: DOWNSAMPLE_LEVELS if all was. */
int downsample(const struct downsampler *downsampler);

#endif

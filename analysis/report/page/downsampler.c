#include "analysis/report/page/downsampler.h"

#include "support/memory.h"

#include <stdlib.h>

int downsample_level(const struct clock *clock, double from_s, double to_s)
{
    int64_t from = clock_ticks(clock, from_s);
    int64_t to = clock_ticks(clock, to_s);
    if (to == clock->end && (from < to || to == 0))
        return 0;
    int level = 0;
    for (; level < DOWNSAMPLE_LEVELS - 1 && clock->end > 0; level++) {
        int64_t cut = ((from << level) + clock->end - 1) / clock->end;
        if ((cut * clock->end) >> level < to)
            break;
    }
    return level;
}

int downsample(const struct downsampler *downsampler)
{
    struct int_list levels[DOWNSAMPLE_LEVELS] = {0};
    for (size_t item = 0; item < downsampler->count; item++) {
        int level = downsampler->level(downsampler->context, item);
        if (level >= 0)
            APPEND(levels[level], (int)item);
    }
    int whole = DOWNSAMPLE_LEVELS;
    for (int level = 0; level < DOWNSAMPLE_LEVELS; level++) {
        /* In strides, so that a level that does not fit is thinned out and not cut short. */
        const size_t stride = 61;
        for (size_t first = 0; first < stride; first++)
            for (size_t i = first; i < levels[level].count; i += stride)
                if (!downsampler->keep(downsampler->context, levels[level].items[i]) &&
                    level < whole)
                    whole = level;
        free(levels[level].items);
    }
    return whole;
}

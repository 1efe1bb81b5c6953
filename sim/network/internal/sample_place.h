#ifndef SIM_NETWORK_INTERNAL_SAMPLE_PLACE_H
#define SIM_NETWORK_INTERNAL_SAMPLE_PLACE_H

#include <math.h>

/* Where a sample lies in its share of the whole, from 0 to 1. Steps of the golden ratio keep time
 * with no axis, layer or round. */
static inline double sample_place(double index)
{
    return fmod(0.5 + (sqrt(5) - 1) / 2 * index, 1);
}

/* The least from `wanted` on that shares no factor with `count`, and so keeps step with no axis. */
static inline int sample_stride(int wanted, int count)
{
    int stride = wanted > 1 ? wanted : 1;
    for (int factor = 2; factor <= stride; factor++) {
        if (stride % factor == 0 && count % factor == 0) {
            stride++;
            factor = 1;
        }
    }
    return stride;
}

#endif

#ifndef SIM_NETWORK_INTERNAL_SAMPLE_PLACE_H
#define SIM_NETWORK_INTERNAL_SAMPLE_PLACE_H

#include <math.h>

/* Where a sample lies in its share of the whole, from 0 to 1. Steps of the golden ratio keep time
 * with no axis, layer or round. */
static inline double sample_place(double index)
{
    return fmod(0.5 + (sqrt(5) - 1) / 2 * index, 1);
}

#endif

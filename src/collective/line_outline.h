/* A pass along a line in few steps, however long the line is. It serves only for timing: its
 * messages have the right sizes, but do not carry the right data. */
#ifndef PODSIM_COLLECTIVE_LINE_OUTLINE_H
#define PODSIM_COLLECTIVE_LINE_OUTLINE_H

#include "collective/pass.h"

/* Of a reduce-scatter, or else an all-gather. Returns its last step. */
int podsim_line_outline(const struct podsim_pass *pass, const struct podsim_lane *lane,
                        bool reduces);

#endif

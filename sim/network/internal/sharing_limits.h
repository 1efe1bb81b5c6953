/* What holds for every group of jobs that share links, whether they have phases or graphs. */
#ifndef SIM_NETWORK_INTERNAL_SHARING_LIMITS_H
#define SIM_NETWORK_INTERNAL_SHARING_LIMITS_H

/* Mean loads miss part of what sharing adds. A run may time thousands of groups, so the messages of
 * one are played only if that takes a trifle, or if the part could matter: if mean loads, or peak
 * loads, slow a member by so much. */
#define TRIFLING_CPU_S 0.05
#define SLIGHT_SLOWDOWN 0.03
#define SLIGHT_PEAK_SLOWDOWN 0.06

/* Groups are remembered by where their members are, to within this share of a step. */
#define OFFSET_GRAIN (1.0 / 64)

#endif

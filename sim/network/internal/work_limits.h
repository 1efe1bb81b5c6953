/* How much work the link-load method may do, in messages that have one link to themselves. An
 * `excess` is the work of following every message over what is allowed. */
#ifndef SIM_NETWORK_INTERNAL_WORK_LIMITS_H
#define SIM_NETWORK_INTERNAL_WORK_LIMITS_H

/* Multiplies every limit. A build with far more detail shows what the limits cost in accuracy, as
 * tests/bench/link_load.py tells. */
#ifndef LINK_LOAD_DETAIL
#define LINK_LOAD_DETAIL 1
#endif

#define USUAL_WORK (2.3e6 * LINK_LOAD_DETAIL)        /* about a second's */
#define MOST_WORK (30e6 * LINK_LOAD_DETAIL)          /* when the only other way is to sum */
#define MOST_WORK_TOGETHER (10e6 * LINK_LOAD_DETAIL) /* for collectives that meet */

/* Putting rounds in groups seldom divides the messages of a step by more. */
#define MOST_GAIN_BY_GROUPS 8

#endif

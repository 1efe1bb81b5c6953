/* Where the queues of a comparison's two sides differ in length. A gap has closed once it stays
 * closed for as long as it had been open, so that a moment's tie does not end it. */
#ifndef ANALYSIS_STUDY_QUEUE_GAP_H
#define ANALYSIS_STUDY_QUEUE_GAP_H

#include "analysis/study/decision_log.h"

/* Sets `queue_gap` to the widest, and `first_queue_gap` to the one that opens first. */
void put_queue_gaps(const struct decision_log logs[2], json_t *object);

#endif

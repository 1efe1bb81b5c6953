/* Runs one replication of both sides again, to find where they diverge and which jobs that affects.
 */
#ifndef ANALYSIS_STUDY_REPLAY_H
#define ANALYSIS_STUDY_REPLAY_H

#include "analysis/study/study.h"

/* Adds "first_divergence" and "replay" to the comparison's document. The replication is the first
 * in which the decisions differ. */
bool replay_comparison(struct study *study, json_t *document, struct podsim_error *err);

#endif

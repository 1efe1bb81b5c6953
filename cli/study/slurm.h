/* --slurm: a study's shards as a Slurm job array. */
#ifndef CLI_STUDY_SLURM_H
#define CLI_STUDY_SLURM_H

#include "cli/study/session.h"

/* Refuses options that do not go together. */
bool check_slurm(const struct arguments *arguments, struct podsim_error *err);

/* Submits tasks that each run `command` on a shard, and takes in their results. It simulates
 * nothing itself: a run that no task delivers has failed. */
bool run_on_slurm(struct session *session, const char *command, struct podsim_error *err);

#endif

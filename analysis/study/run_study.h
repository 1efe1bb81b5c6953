/* Hands a study's runs to workers, or finds them stored. */
#ifndef ANALYSIS_STUDY_RUN_STUDY_H
#define ANALYSIS_STUDY_RUN_STUDY_H

#include "analysis/study/study.h"

/* Does the runs that are not stored. One that fails is a result, and no failure of this. */
bool run_study(struct study *study, struct podsim_error *err);

/* Takes in what other processes have stored so far, their failures too. If `lost` is not NULL, it
 * is the error of every run that is still missing. Returns whether the study is complete. */
bool study_collect(struct study *study, const struct podsim_error *lost);

#endif

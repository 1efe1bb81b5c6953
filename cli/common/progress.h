/* A line on standard error that follows a long run or a study, if that is a terminal. */
#ifndef CLI_COMMON_PROGRESS_H
#define CLI_COMMON_PROGRESS_H

#include "analysis/study/study.h"

struct progress {
    double until_s; /* simulated; infinite if the end is not known */
    double due_s;   /* on the wall clock; infinite if there is no terminal */
    double started_s;
    bool showing;
};

/* A study has no simulated end, and gives 0. */
struct progress progress_start(double until_s);

/* Cheap enough to call at every step of a run. */
void progress_update(struct progress *progress, double time_s, size_t submitted, size_t ended);

/* The same for a study, as a bar. */
void progress_count(struct progress *progress, const struct study *study);

/* Wipes the line. */
void progress_end(struct progress *progress);

#endif

/* Why a job waits or starts, in words. */
#ifndef SIM_CLUSTER_REASONS_H
#define SIM_CLUSTER_REASONS_H

#include "sim/cluster/context.h"

/* These two last as long as the outcome. */
const char *wait_reason(const struct run_context *run, const struct podsim_job *entry);
/* For a job that is still queued when the run ends. */
const char *never_started_reason(const struct run_context *run, const struct podsim_job *entry);

/* `overtaken` is the head of the queue, if the job goes ahead of that; otherwise NULL. The caller
 * frees it. */
char *start_reason(const struct scheduling *scheduling, const struct podsim_job *entry,
                   const struct job_record *overtaken);

/* As evalys reads them: "0-3 8-11". The caller frees it. */
char *show_chips(const struct podsim_allocation *allocation, const struct podsim_space *space);

#endif

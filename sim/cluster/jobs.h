/* A job's life: queued, started, perhaps sent back, and ended. Each is the context of an entry of
 * the scheduler. */
#ifndef SIM_CLUSTER_JOBS_H
#define SIM_CLUSTER_JOBS_H

#include "sim/cluster/attempt.h"
#include "sim/cluster/demand.h"

struct jobs;

struct jobs *jobs_create(struct run_context *run, struct occupancy *occupancy,
                         struct link_users *links, struct demands *demands);
/* Completes the record of every job that has not ended. */
void jobs_close(struct jobs *jobs);
void jobs_destroy(struct jobs *jobs);
struct attempts *jobs_attempts(const struct jobs *jobs);

/* For a job that arrives now. NULL, and the run has failed, past the limit. */
struct job_record *jobs_add_record(struct jobs *jobs, const struct job_source *source,
                                   const struct job_template *job_template, long long serial);

/* The last two are as in job_start. Returns NULL if the job is rejected. */
struct job *jobs_submit(struct jobs *jobs, struct job_record *record, double duration_s,
                        void *replica);

/* Ends a replica, whatever it is doing. */
void jobs_retire(struct job *job);

/* As podsim_scheduler_estimate_in, for pools that the job could use. */
double jobs_estimate_in(struct jobs *jobs, const struct podsim_job *entry, uint64_t pools);

/* What the scheduler has decided. */
void jobs_start(struct jobs *jobs, const struct podsim_job *entry);
void jobs_preempt(struct jobs *jobs, const struct podsim_job *entry,
                  const struct podsim_job *in_favour_of);
void jobs_resize(struct jobs *jobs, const struct podsim_job *entry,
                 const struct podsim_job *in_favour_of);
void jobs_note_wait(struct jobs *jobs, const struct podsim_job *entry);
/* After its pass, for the new jobs of which it has said nothing. */
void jobs_note_new_waits(struct jobs *jobs);
/* Treats every queued job as new at the next pass, as when a pool enters or leaves service. */
void jobs_review_waits(struct jobs *jobs);

/* Whether some queued job will be let into more pools. */
bool jobs_await_burst(const struct jobs *jobs);

const struct job_record *job_record_of(const struct podsim_job *entry);
/* NULL while it is queued. */
struct attempt *job_attempt_of(const struct podsim_job *entry);

#endif

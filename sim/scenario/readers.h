/* The parts of reading a scenario, each in a file of its own. */
#ifndef SIM_SCENARIO_READERS_H
#define SIM_SCENARIO_READERS_H

#include "sim/scenario/pods.h"
#include "sim/scenario/scenario.h"
#include "sim/workload/workload_types.h"
#include "support/limits.h"
#include "support/names.h"
#include "support/sanitize.h"

/* jobs.c */
struct job_reader;
bool read_jobs(const struct field *root, struct scenario *scenario);

/* `job` has the defaults merged in, and its keys are checked. */
bool read_template(struct job_reader *reader, const struct field *job,
                   struct job_template *job_template);

/* The name's index in the scenario's users, where a new one is added. */
int user_number(struct job_reader *reader, const char *name);

/* job_trace.c: `job` is `entry` with the defaults merged in. */
bool read_job_trace(struct job_reader *reader, const struct field *entry, const struct field *job,
                    struct scenario *scenario, struct job_source *source);

/* fault_trace.c: gives its times to an event whose target and effect have been read. */
bool read_fault_trace(const struct field *object, struct scenario *scenario,
                      struct fault_spec *event);

/* merge.c: a new object with `over` laid on `under`, key by key. `under` may be NULL. */
json_t *merge_jobs(json_t *under, json_t *over);

/* request.c: reads what a job needs. */
bool read_request(const struct field *job, struct scenario *scenario,
                  struct job_template *job_template);

/* The same request, kept from more kinds of pod. `known` is the scenario's `requests`. */
const struct podsim_request *request_barring(const struct podsim_request *request, uint64_t kinds,
                                             struct table *known);

/* work.c: the kind of work that the job's keys ask for, or NULL. */
const struct workload_type *workload_type_of(const struct field *job);
/* Whether one kind of work has both keys. */
bool work_keys_agree(const char *a, const char *b);
/* Comes after the request, which it may narrow. */
bool read_work(const struct field *job, struct scenario *scenario,
               struct job_template *job_template);

/* language_model.c */
bool read_language_model(void *scenario, struct field model, struct transformer *out);

/* For changing some keys of a model that is only named: a new object with it as `base`. NULL for
 * any other key or value. */
json_t *model_as_base(const char *key, json_t *value);

/* checkpoint.c: `bytes` is the size that the job's work implies, or NaN. */
bool read_checkpoint(struct field object, double bytes, struct checkpoint_spec *out);
bool checkpoint_has_rate(const struct field *object);

/* events.c */
bool read_events(const struct field *root, struct scenario *scenario);

/* warnings.c: notes settings that cannot affect the run. */
void find_idle_settings(const struct field *root, struct scenario *scenario);

/* Drops a warning that has been given before. */
void scenario_warn(struct scenario *scenario, struct field field, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* additions.c: likewise for users' algorithms that the scenario does not choose. */
void find_idle_additions(struct scenario *scenario);

/* entries.c */

/* The path of a file that the scenario names at `place`. The caller frees it. */
char *path_beside(struct field place, const char *name);

/* A user's own name for something: text of limited length. */
bool read_name(struct field field, const char **out);

/* The log that `path` names, relative to the scenario's file. */
struct trace *load_trace(struct scenario *scenario, struct field path,
                         const struct trace_options *options);

/* A key for random streams that no other entry of `taken` has: `key` itself for the first. */
uint64_t distinct_key(struct table *taken, uint64_t key);

#endif

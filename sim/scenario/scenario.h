/* A scenario file as plain structs, checked and with its defaults filled in. */
#ifndef SIM_SCENARIO_SCENARIO_H
#define SIM_SCENARIO_SCENARIO_H

#include "queue/scheduler.h"
#include "sim/graph/step.h"
#include "sim/hardware/target.h"
#include "sim/trace/trace.h"
#include "sim/workload/training/train_job.h"
#include "support/random_time.h"

enum { SCENARIO_FORMAT = 1 };

struct checkpointing {
    double every_s; /* infinite for none */
    bool automatic; /* take Daly's interval instead */
    double save_s;
    double restore_s;
};

/* One kind of job: a plain entry of `jobs`, one variant of a mix, or one class of a trace. */
struct job_template {
    const char *name;
    double weight;
    const struct podsim_request *request; /* like variants share one */
    int unpadded_chips;                   /* if it was rounded up to a slice; otherwise 0 */
    char *objection;                      /* why no pod offers what it asks, or NULL */
    int priority;
    int user; /* an index into the scenario's users; 0 for none */

    struct random_time duration; /* when it has no steps */
    double steps;
    struct step step;        /* see template_step */
    struct train_job *train; /* or NULL */
    double estimate_s;       /* NaN to use the true time */
    double startup_s;
    struct checkpointing checkpoint;
};

/* One entry of `jobs`. */
struct job_source {
    char *name;
    uint64_t key; /* of its random streams */
    double submit_s;
    bool is_stream;
    struct random_time gap;
    long long count; /* -1 to go on until the end */
    struct job_template *job_templates;
    int template_count;
    struct trace *trace; /* or NULL; with a variant for each of its classes */
    int chips_per_node;  /* of the trace */
};

enum fault_kind {
    FAULT_FAIL,
    FAULT_DRAIN,
    FAULT_HEALTH,
    FAULT_DEGRADE,
    FAULT_LOAD,
    FAULT_TRAFFIC,
    FAULT_POWER,
    FAULT_STATUS,
    FAULT_REPAIR,
};

/* Both NULL-terminated, in the order of their enums. */
extern const char *const fault_kind_names[];
extern const char *const status_names[];

struct outage {
    double time_s;
    double lasts_s;
    int unit;
};

/* A log of faults, laid on the fleet and on the run's clock. */
struct fault_replay {
    struct trace *trace;
    LIST(struct outage) outages;       /* in order of time */
    size_t unit_count;                 /* that its nodes could go to */
    bool keeps_numbers;                /* of its nodes, which are otherwise spread evenly */
    bool keeps_lengths;                /* of its faults, which otherwise last as the event says */
    double offset_s;                   /* when the log's zero comes */
    const struct job_source *calendar; /* the log of jobs whose dates set that time, or NULL */
};

/* One entry of `events`. */
struct fault_spec {
    const char *name; /* or NULL */
    uint64_t key;     /* of its random streams */
    struct target target;
    bool each; /* its units are struck separately */
    enum fault_kind kind;
    double value;
    double at_s; /* NaN for one that repeats without saying from when */
    bool repeats;
    struct random_time gap;
    bool is_undone;
    struct random_time lasts;
    double stagger_s;
    double grace_s;              /* infinite to let running jobs finish */
    struct fault_replay *replay; /* or NULL */
};

struct scheduling {
    const struct podsim_strategy *selection;
    const struct podsim_placement *placement;
    const struct podsim_policy *queue;
    const json_t *options; /* for a user's policy; NULL if there are none */
    bool preemption;
    bool sharing;
    double detect_s;
    double move_below;
    int backfill_depth;
    double half_life_s;
};

struct scenario {
    json_t *document; /* with the settings applied; texts here point into it */
    char *file;
    char *name;
    uint64_t seed;
    double until_s; /* infinite if it is not given */
    struct pods pods;
    struct scheduling scheduling;
    LIST(struct job_source) sources;
    LIST(struct fault_spec) events;
    LIST(char *) users;
    LIST(char *) warnings;
    LIST(char *) named_files; /* the paths of its logs, device models and configs */

    /* What sources share. */
    struct table collectives;
    struct table requests;
    json_t *configs;     /* the config.json files that train jobs name, by that name */
    json_t *checkpoints; /* of every variant that has one, with the defaults merged in */
    json_t *merged;      /* jobs with their defaults, where texts point into those */
};

/* What a job does in each step on a pod of this kind. */
static inline const struct step *template_step(const struct scenario *scenario,
                                               const struct job_template *job_template,
                                               const struct pod_kind *kind)
{
    return job_template->train ? &job_template->train->steps[kind - scenario->pods.kinds]
                               : &job_template->step;
}

/* Changes from the command line. */
struct settings {
    const char *const *assignments; /* each PATH=VALUE */
    size_t count;
    const uint64_t *seed; /* or NULL */
};

/* The VALUE of a setting, as a new reference: JSON if it is that, and otherwise text. NULL for a
 * broken object or list, or broken UTF-8. */
json_t *setting_value(const char *text, struct podsim_error *err);

/* Applies one PATH=VALUE. */
bool apply_setting(json_t *document, const char *assignment, struct podsim_error *err);

/* `settings` may be NULL. Errors name the file and the place. */
struct scenario *scenario_load(const char *path, const struct settings *settings,
                               struct podsim_error *err);

/* The same for a document in memory, which it takes over. */
struct scenario *scenario_read(json_t *document, const char *path, const struct settings *settings,
                               struct podsim_error *err);

void scenario_destroy(struct scenario *scenario);

/* A document that gives the same run from any folder: with its format, name and seed, and with
 * users' model and config files written in and traces' paths in full. */
json_t *scenario_resolved(const struct scenario *scenario);

bool scenario_communicates(const struct scenario *scenario);

#endif

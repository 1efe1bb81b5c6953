/* A scenario file as plain structs, checked and with its defaults filled in. */
#ifndef SIM_SCENARIO_SCENARIO_H
#define SIM_SCENARIO_SCENARIO_H

#include "sim/cluster/config.h"
#include "sim/trace/trace.h"

enum { SCENARIO_FORMAT = 1 };

/* The log of jobs that an entry of `jobs` replays. */
struct job_replay {
    struct trace *trace;
    size_t source;
    int chips_per_node;
};

/* The log of faults that an entry of `events` replays. */
struct fault_replay {
    struct trace *trace;
    size_t event;
    size_t unit_count;                 /* that its nodes could go to */
    bool keeps_numbers;                /* of its nodes, which are otherwise spread evenly */
    double offset_s;                   /* when the log's zero comes */
    const struct job_replay *calendar; /* the log of jobs whose dates set that time, or NULL */
    size_t over_before_run;            /* of its faults */
    struct outage_log *drains;         /* until they have an event of their own */
};

/* The log of requests that a service replays. */
struct request_replay {
    struct trace *trace;
    size_t source;
};

struct scenario_warning {
    char *text;
    bool is_idle; /* it only says that a setting has no effect here */
};

struct scenario {
    json_t *document; /* with the settings applied; texts here point into it */
    char *file;
    char *name;
    uint64_t seed;
    double until_s; /* infinite if it is not given; so too the next two */
    double period_s;
    double storage_bytes_per_s;
    int crews; /* 0 for as many as are needed */
    struct pods pods;
    struct scheduling scheduling;
    LIST(struct job_source) sources;
    LIST(struct fault_spec) events;
    LIST(struct job_replay) job_replays;
    LIST(struct fault_replay) fault_replays;
    LIST(struct request_replay) request_replays;
    LIST(char *) users;
    struct teams teams;
    LIST(struct scenario_warning) warnings;
    LIST(char *) named_files; /* the paths of its logs, programs, device models and configs */

    /* What sources share. */
    LIST(struct workload *) workloads;
    struct table requests;
    struct table tiers;
    struct table team_numbers;
    struct table user_numbers;    /* while jobs are read */
    struct table shared_work;     /* likewise; for workloads to use */
    struct table language_models; /* by the JSON that describes them */
    struct table program_numbers; /* by that too */
    LIST(struct imported_program *) programs;
    json_t *configs;     /* the config.json files that jobs name, by that name */
    json_t *checkpoints; /* of every template that has one, with the defaults merged in */
    json_t *inherited;   /* has the keys of `defaults` that some job has kept */
};

extern const struct key_table scenario_keys;

/* What a run needs of it. */
struct cluster_config scenario_cluster(const struct scenario *scenario);

/* NULL for a job without one. */
static inline const char *team_name(const struct scenario *scenario,
                                    const struct job_template *job_template)
{
    return job_template->team >= 0 ? scenario->teams.all.items[job_template->team].name : NULL;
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

/* Applies one PATH=VALUE. Model files, which may name pools, are relative to `folder`, or NULL. */
bool apply_setting(json_t *document, const char *folder, const char *assignment,
                   struct podsim_error *err);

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

#endif

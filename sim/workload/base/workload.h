/* What a kind of job must provide, and all that it may use. A workload never sees the cluster: it
 * is told what chips it has and how fast they are, and answers with its progress. */
#ifndef SIM_WORKLOAD_BASE_WORKLOAD_H
#define SIM_WORKLOAD_BASE_WORKLOAD_H

#include "models/transformer.h"
#include "podsim/space.h"
#include "sim/engine/event_queue.h"
#include "sim/hardware/pods.h"
#include "sim/network/playback.h"
#include "sim/program/base/program_format.h"
#include "sim/workload/base/request_log.h"
#include "sim/workload/base/service.h"
#include "support/metric.h"
#include "support/random_time.h"

/* How a job's chips are arranged. */
struct device_mesh {
    struct podsim_shape shape; /* of a slice; without one, the chips in a row */
    int slices;
    bool is_slice;
};

static inline int device_mesh_chips(const struct device_mesh *mesh)
{
    return mesh->slices * podsim_shape_volume(&mesh->shape);
}

/* Of a job that holds so many chips. */
static inline struct device_mesh device_mesh_of(const struct podsim_request *request, int chips)
{
    return request->need == PODSIM_NEED_SLICE
               ? (struct device_mesh){request->shape, request->slices, .is_slice = true}
               : (struct device_mesh){podsim_group_flat(chips).shape, .slices = 1};
}

struct job_chips {
    const struct device_model *device;
    struct device_mesh mesh;
};

/* Reading. */

struct workload_input {
    const struct field *job; /* with the defaults merged in */
    const struct podsim_request *request;
    int min_slices;         /* 0 unless the job is elastic */
    enum replica_role role; /* of a service's template */
    double until_s;
    const struct pods *pods;
    void *context;
    /* Reads a language model, which may name a file. */
    bool (*read_model)(void *context, struct field model, struct transformer *out);
    /* Reads the log that an object's `trace` names. */
    bool (*read_requests)(void *context, const struct field *requests, struct request_log *out);
    /* Reads the program that a job's key names, which lasts as long as any spec. The source's paths
     * are as they were written. */
    struct imported_program *(*read_program)(void *context, struct field key,
                                             const struct program_source *source);
    /* Where a spec may leave what later ones can share, while jobs are read. It frees no value. May
     * be NULL. */
    struct table *shared;
};

/* What a job's time may depend on. `use_links` needs the first; a parameter that no job uses draws
 * a warning. */
enum {
    USES_LINKS = 1,
    USES_FLOPS = 2,
    USES_HBM = 4,
    USES_TRAINING_PARAMETERS = 8,
    USES_SERVING_PARAMETERS = 16,
    USES_DCN = 32,
};

/* What is known of a job before it has chips. */
struct workload_traits {
    unsigned uses;
    bool is_random;                  /* so that a study needs several replications */
    uint64_t barred_kinds;           /* of pod, on which it cannot run at all */
    double state_bytes;              /* that a checkpoint holds; NaN if it cannot say */
    double tokens;                   /* in all its work, spread evenly over its progress; or 0 */
    const struct step *written_step; /* if the scenario spells its step out */
    const struct podsim_algorithm *algorithm; /* that it names for all its collectives, or NULL */
    char *warning;                            /* or NULL; the scenario frees it */
    const char *idle_setting; /* says which has no effect, in place of that warning; or NULL */
};

/* Is told of a key that has no effect. */
typedef void workload_warner(void *context, struct field key, const char *text);

/* Running. */

/* Work at one step timing, between two points of progress. */
struct work_span {
    const struct step_timing *timing;
    double from_s, to_s;
    double from, to;
};

struct job_services {
    struct event_queue *events; /* the clock, and timers */
    void *context;
    /* Call it at most once, in `start`, and only with USES_LINKS. It times the step on the job's
     * healthy links. Before each `resume`, the times are brought up to date for faults, the job's
     * speed and other jobs' traffic. With --exact, it stores a playback for the job to run;
     * otherwise NULL. */
    bool (*use_links)(void *context, struct step_timing *timing, struct playback_hooks hooks,
                      struct playback **playback, struct podsim_error *err);
    /* For a job that `resume` could not give a time to finish: it has done all its work. */
    void (*finished)(void *context);
    /* Adds to a metric, if the type lists it. The job's value is its amounts over its weights, and
     * none without weight: so for a total, give a weight of 1 once. */
    void (*tally)(void *context, const struct metric *metric, double amount, double weight);
    void (*worked)(void *context, const struct work_span *span); /* NULL unless the run is traced */
    double (*speed_of_rank)(void *context, int rank); /* NULL where no chip is ever slow */
};

/* Progress is counted in units of the workload's choosing, such as steps. */
struct work_size {
    double
        units; /* of the whole job; above 0, the same at every start, and infinite for a replica */
    double unit_s; /* on these chips, with nothing to slow them */
};

struct job_start {
    struct job_chips chips;
    double duration_s;                   /* from `draw_duration`, or the job's log; otherwise NaN */
    double progress;                     /* at its last checkpoint */
    const struct job_services *services; /* they last until `stop` */
    int missing_slices;                  /* that an elastic job has fewer than it asked for */
    void *replica; /* that its service gave it; NULL in a start that only measures it */
};

/* How much longer the same work takes on an elastic job's slices, if it is shared equally. */
static inline double job_start_stretch(const struct job_start *start)
{
    return 1 + (double)start->missing_slices / start->chips.mesh.slices;
}

struct workload_type {
    const char *key; /* that gives a job this kind of work */
    /* All of a job's keys that it reads, without groups. The scenario checks the rules, and the
     * values in `defaults` of keys that have a KEY_AT; `read` stores those, with keys_store. */
    const struct key_table *keys;
    const char *usage; /* for messages, as in "steps with step" */
    /* It spreads over all that it is given, so a job's `chips` mean a slice if they can. */
    bool fills_slice;
    const struct metric *const *metrics; /* NULL-terminated, or NULL; kinds may share one */
    const struct service_type *service;  /* or NULL */

    /* Stores a spec, which jobs share and which is destroyed even after a failure. */
    bool (*read)(const struct workload_input *input, void **spec, struct workload_traits *traits);
    void (*destroy)(void *spec);
    /* Optional: warns of keys without effect, in a job as it was written. */
    void (*warn_of_keys)(const struct field *job, workload_warner *warn, void *context);
    /* Optional: whether it fits in these chips' memory. A scenario asks as it loads, for each kind
     * of pod and the chips that the job requests, unless it requests `memory`. `why` may be NULL.
     */
    bool (*fits)(const void *spec, const struct job_chips *chips, struct podsim_error *why);
    /* Optional, for work whose time does not depend on its chips. */
    double (*draw_duration)(const void *spec, struct rng_stream *stream);
    /* Optional, for `podsim step`: the step that it repeats, as long-lived as the spec, and how
     * often. */
    const struct step *(*step)(void *spec, const struct job_chips *chips, struct podsim_error *err);
    double (*step_count)(const void *spec);

    /* Returns the state of a paused job, or NULL on failure. Its estimate and its best pace also
     * come from starts, on the empty fleet, that are stopped at once, and whose reports are
     * dropped. */
    void *(*start)(void *spec, const struct job_start *start, struct work_size *size,
                   struct podsim_error *err);
    /* `speed` is that of its slowest chip; at 0 it stands still. Stores how long it needs to finish
     * if nothing changes, or infinity. */
    bool (*resume)(void *state, double speed, double *finish_in_s, struct podsim_error *err);
    /* Follows each `resume`, before anything changes. Returns the progress. */
    double (*pause)(void *state);
    /* Frees the state of a paused job. `is_due` says that its time to finish has come. */
    void (*stop)(void *state, bool is_due);
};

/* The work of a job, as read. */
struct workload {
    const struct workload_type *type;
    void *spec;
    struct workload_traits traits;
};

#endif

/* What a reader of users' own programs provides. */
#ifndef SIM_PROGRAM_BASE_PROGRAM_FORMAT_H
#define SIM_PROGRAM_BASE_PROGRAM_FORMAT_H

#include "models/device_model.h"
#include "sim/graph/graph.h"

struct loop_trips {
    const char *name;
    double trips;
};

/* Of one run. One of the two is given, and the other is 0. */
struct kernel_cost {
    const char *name;
    double flop;
    double time_s;
};

/* All is borrowed, and only while the program is read. */
struct program_source {
    const char *path;
    const char *groups_path; /* or NULL */
    LIST(struct loop_trips) trips;
    LIST(struct kernel_cost) costs;
    struct podsim_group chips; /* how the job's ranks lie; not with `counts_only` */
    bool counts_only; /* no graph will be asked for, so ranks other than 0 may be missing */
};

struct collective_total {
    double count;
    double bytes; /* the larger of a rank's input and output */
};

struct text_list {
    char **items;
    size_t count;
    size_t capacity;
};

void text_list_release(struct text_list *list);

/* Totals are for rank 0 and one step, as the file has them, with loops multiplied out. Start from
 * all zeroes. */
struct program_summary {
    int ranks;
    double flop;
    struct collective_total collectives[PODSIM_OPERATIONS];
    struct collective_total sends;
    struct text_list unknown_kernels; /* their names, each once */
    struct text_list corrections;     /* a sentence for each way in which the graph differs */
    struct text_list files;           /* that were read */
};

void program_summary_release(struct program_summary *summary);

struct program_format {
    const char *name;
    /* Whether the path is that of such a program, by its name or its first bytes. */
    bool (*recognises)(const char *path);
    /* Errors name the file and the place in it. `content` is destroyed even after a failure. */
    bool (*read)(const struct program_source *source, struct program_summary *summary,
                 void **content, struct podsim_error *err);
    /* One step on this device, with names that last as long as `content`. Computing has only its
     * `time_s`. Each collective has its operation, bytes, type and `groups`, in the program's own
     * numbers for ranks; NULL groups are everyone. */
    struct graph (*graph)(const void *content, const struct device_model *device);
    void (*destroy)(void *content);
};

/* A program that has been read, which jobs share. */
struct imported_program {
    const struct program_format *format;
    struct program_summary summary;
    void *content;
    struct table steps; /* that jobs have compiled from it */
};

#endif

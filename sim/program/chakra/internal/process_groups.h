/* The sets of ranks that a trace's collectives run on. Equal sets share one list. */
#ifndef SIM_PROGRAM_CHAKRA_INTERNAL_PROCESS_GROUPS_H
#define SIM_PROGRAM_CHAKRA_INTERNAL_PROCESS_GROUPS_H

#include "sim/graph/graph.h"

/* Set `ranks`, and zero the rest. */
struct process_groups {
    int ranks;
    int largest;           /* of the sizes that metadata have stated */
    struct graph lists;    /* holds them, each as one group in ascending order */
    struct table by_file;  /* these two are by name */
    struct table by_trace; /* as the present rank's metadata has them */
    const struct rank_groups *everyone;
    const char *file_problem; /* why the file beside the trace was passed over, or NULL */
};

void process_groups_release(struct process_groups *groups);

/* An object of names, each with its ranks. */
bool process_groups_load(struct process_groups *groups, const char *path, struct podsim_error *err);

/* Takes those that the text of a metadata node lists, if it lists any. */
bool process_groups_note(struct process_groups *groups, const char *text, struct podsim_error *err);

/* NULL if it is unknown. No name, like "0", is everyone. */
const struct rank_groups *process_group_named(struct process_groups *groups, const char *name);

/* The ranks that differ from this one only along the involved dimensions, the first of which is the
 * slice's last axis. NULL if the chips have not so many. */
const struct rank_groups *process_group_along(struct process_groups *groups,
                                              const struct podsim_group *chips, int rank,
                                              const int *is_involved, int dimensions);

#endif

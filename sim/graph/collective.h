/* A collective as users ask for it: by bytes, whatever the number of ranks. */
#ifndef SIM_GRAPH_COLLECTIVE_H
#define SIM_GRAPH_COLLECTIVE_H

#include "collective/build.h"
#include "sim/graph/rank_groups.h"
#include "support/keys.h"

#define MAX_COLLECTIVE_BYTES ((uint64_t)1 << 44)

/* Members are ordered to leave no padding, since like collectives are found by their bytes. */
struct collective {
    uint64_t bytes;                           /* the larger of one rank's input and output */
    const struct podsim_algorithm *algorithm; /* NULL to choose by cost */
    /* For all_to_all_v: each rank's bytes go to rank j in proportion to weights[j], the list being
     * repeated as needed, and to 1 / (j + 1)^skew. */
    double skew;
    const double *weights;
    size_t weight_count;
    const struct rank_groups *groups; /* or NULL, to go by `axes` and `part` */
    enum podsim_operation operation;
    enum podsim_type type;
    enum podsim_reduction reduction;
    unsigned axes;
    int channels; /* 0 is one, or as many as `auto` likes */
    int root;
    struct podsim_part part;
};

extern const struct key_table collective_keys;

/* The choices of a key that names an algorithm. */
struct key_choice collective_algorithm_at(size_t index);

/* Reads those keys of `object`. `shape` is what `axes` refers to, or NULL if the job has none. The
 * caller frees `out->weights`, even after a failure. */
bool collective_read(const struct field *object, const struct podsim_shape *shape,
                     struct collective *out);

/* The shape of each team that it runs in. */
struct podsim_group collective_team(const struct collective *collective,
                                    const struct podsim_group *group);

/* The library's call for this group. Sizes are rounded up to whole elements for each rank. */
struct podsim_call collective_call(const struct collective *collective,
                                   const struct podsim_group *group);
void collective_call_release(struct podsim_call *call);

/* `bytes` after that rounding, for a team of so many ranks. */
uint64_t collective_rounded_bytes(const struct collective *collective, int ranks);

/* As the key `axes` takes them, or "all". */
struct short_text show_axes(unsigned axes);

bool collectives_equal(const struct collective *a, const struct collective *b);

/* Whether it is an all_to_all_v whose counts differ. */
bool collective_is_skewed(const struct collective *collective);

#endif

/* Who takes part in a collective. A rank is replica x partitions + partition. */
#ifndef SIM_PROGRAM_HLO_INTERNAL_REPLICA_GROUPS_H
#define SIM_PROGRAM_HLO_INTERNAL_REPLICA_GROUPS_H

#include "podsim/error.h"
#include "support/memory.h"

#include <stdint.h>

/* The groups of one size. */
struct hlo_groups {
    int size;
    struct int_list ranks;   /* group after group */
    uint64_t hash;           /* of `ranks` */
    struct hlo_groups *next; /* those of another size, which an all-reduce may have */
};

/* What the numbers in the text stand for, as XLA's CollectiveOpGroupMode. */
enum group_mode {
    ACROSS_REPLICAS,   /* replicas; each partition has its own groups */
    ACROSS_PARTITIONS, /* partitions; each replica has its own groups */
    ACROSS_BOTH,       /* replicas, each with all its partitions */
    BY_RANK,
};

struct groups_spelling {
    const char *text; /* of `replica_groups` or `source_target_pairs`, in any form */
    bool is_pairs;
    enum group_mode mode;
    int replicas;
    int partitions;
};

struct hlo_groups *groups_parse(const struct groups_spelling *spelling, struct podsim_error *err);
void groups_destroy(struct hlo_groups *groups);

bool groups_equal(const struct hlo_groups *a, const struct hlo_groups *b);

#endif

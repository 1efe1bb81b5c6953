#include "sim/program/hlo/internal/replica_groups.h"

#include "sim/program/hlo/internal/group_listing.h"
#include "support/table.h"

#include <stdlib.h>
#include <string.h>

static int ids_in(const struct groups_spelling *spelling)
{
    if (spelling->mode == BY_RANK)
        return spelling->replicas * spelling->partitions;
    return spelling->mode == ACROSS_PARTITIONS ? spelling->partitions : spelling->replicas;
}

static bool check_members(const struct groups_spelling *spelling, const struct listing *listing,
                          struct podsim_error *err)
{
    for (size_t i = 0; spelling->is_pairs && i < listing->sizes.count; i++)
        if (listing->sizes.items[i] != 2)
            return podsim_fail(err, PODSIM_INVALID, "each pair needs one source and one target");
    int ids = ids_in(spelling);
    bool *is_seen = allocate(2 * (size_t)ids, sizeof *is_seen);
    bool ok = true;
    for (size_t i = 0; ok && i < listing->members.count; i++) {
        int member = listing->members.items[i];
        int place = 2 * member + (spelling->is_pairs && i % 2);
        if (member >= ids)
            ok = podsim_fail(err, PODSIM_INVALID,
                             "there is no device %d, since the HloModule line gives "
                             "num_partitions=%d and replica_count=%d; was it dumped after "
                             "partitioning?",
                             member, spelling->partitions, spelling->replicas);
        else if (is_seen[place])
            ok = podsim_fail(err, PODSIM_INVALID, "device %d comes twice", member);
        else
            is_seen[place] = true;
    }
    free(is_seen);
    return ok;
}

static struct int_list *ranks_of_size(struct hlo_groups **groups, int size)
{
    while (*groups && (*groups)->size != size)
        groups = &(*groups)->next;
    if (!*groups)
        *groups = duplicate(&(struct hlo_groups){.size = size}, 1, sizeof **groups);
    return &(*groups)->ranks;
}

static void add_group(const struct groups_spelling *spelling, const int *members, int size,
                      struct hlo_groups **groups)
{
    int partitions = spelling->partitions;
    if (spelling->is_pairs && members[0] == members[1])
        return; /* a copy within one device */
    struct int_list *ranks =
        ranks_of_size(groups, spelling->mode == ACROSS_BOTH ? size * partitions : size);
    int copies = spelling->replicas * partitions / ids_in(spelling);
    for (int copy = 0; copy < copies; copy++) {
        for (int i = 0; i < size; i++) {
            if (spelling->mode == ACROSS_REPLICAS)
                APPEND(*ranks, members[i] * partitions + copy);
            else if (spelling->mode == ACROSS_BOTH)
                APPEND(*ranks, members[(copy * size + i) / partitions] * partitions +
                                   (copy * size + i) % partitions);
            else
                APPEND(*ranks, copy * partitions + members[i]);
        }
    }
}

struct hlo_groups *groups_parse(const struct groups_spelling *spelling, struct podsim_error *err)
{
    struct listing listing = {0};
    struct hlo_groups *groups = NULL;
    bool ok = listing_parse(spelling->text, &listing) ||
              podsim_fail(err, PODSIM_INVALID, "these are no groups of devices");
    if (ok && listing.members.count == 0 && !spelling->is_pairs) {
        for (int id = 0; id < ids_in(spelling); id++)
            APPEND(listing.members, id);
        APPEND(listing.sizes, ids_in(spelling));
    }
    if (ok && check_members(spelling, &listing, err)) {
        size_t first = 0;
        for (size_t i = 0; i < listing.sizes.count; first += listing.sizes.items[i++])
            add_group(spelling, listing.members.items + first, listing.sizes.items[i], &groups);
        if (!groups)
            ranks_of_size(&groups, 2);
        if (groups->ranks.count > 0)
            groups->hash = hash_bytes(0, groups->ranks.items, groups->ranks.count * sizeof(int));
    }
    free(listing.members.items);
    free(listing.sizes.items);
    return groups;
}

void groups_destroy(struct hlo_groups *groups)
{
    while (groups) {
        struct hlo_groups *next = groups->next;
        free(groups->ranks.items);
        free(groups);
        groups = next;
    }
}

bool groups_equal(const struct hlo_groups *a, const struct hlo_groups *b)
{
    for (; a && b; a = a->next, b = b->next)
        if (a->hash != b->hash || a->size != b->size || a->ranks.count != b->ranks.count ||
            (a->ranks.count > 0 &&
             memcmp(a->ranks.items, b->ranks.items, a->ranks.count * sizeof(int)) != 0))
            return false;
    return !a && !b;
}

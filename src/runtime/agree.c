/* Every rank sends its terms to the chair, who compares them with its own and answers. Terms travel
 * as text, so that a difference can be shown as it is. */
#include "runtime/agree.h"

#include "collective/build.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CHAIR = 0, TERM_SIZE = 80 };

/* The algorithm comes last: an automatic choice differs only because something else does. */
enum term {
    OPERATION,
    TYPE,
    COUNT,
    ROOT,
    REDUCTION,
    GROUP,
    AXES,
    PART,
    CHANNELS,
    ALGORITHM,
    TERMS
};

static const char *const term_names[TERMS] = {
    [OPERATION] = "operation", [TYPE] = "type",           [COUNT] = "count", [ROOT] = "root",
    [REDUCTION] = "reduction", [GROUP] = "group",         [AXES] = "axes",   [PART] = "part",
    [CHANNELS] = "channels",   [ALGORITHM] = "algorithm",
};

struct terms {
    char text[TERMS][TERM_SIZE];
};

static void describe_group(const struct podsim_group *group, char text[TERM_SIZE])
{
    const char *links = group->switched ? ", switched" : "";
    if (group->island_starts) {
        uint64_t digest = 0;
        for (int island = 1; island <= group->islands; island++)
            digest = digest * 1000003 + (uint64_t)group->island_starts[island];
        snprintf(text, TERM_SIZE, "%d unequal islands #%" PRIx64 "%s", group->islands, digest,
                 links);
        return;
    }
    const int *size = group->shape.size;
    snprintf(text, TERM_SIZE, "%d of %dx%dx%d, wrap %d%d%d%s%s", group->islands, size[0], size[1],
             size[2], group->wrap[0], group->wrap[1], group->wrap[2],
             group->twisted ? ", twisted" : "", links);
}

/* What an operation ignores stays blank, and so cannot differ. */
static struct terms terms_of(const struct podsim_algorithm *algorithm,
                             const struct podsim_call *call, const struct podsim_group *group)
{
    enum podsim_operation operation = call->operation;
    struct terms terms = {0};
    snprintf(terms.text[OPERATION], TERM_SIZE, "%s", podsim_operation_name(operation));
    if (operation != PODSIM_BARRIER)
        snprintf(terms.text[TYPE], TERM_SIZE, "%s", podsim_type_name(call->type));
    if (operation != PODSIM_BARRIER && operation != PODSIM_ALL_TO_ALL_V)
        snprintf(terms.text[COUNT], TERM_SIZE, "%" PRIu64, call->count);
    if (podsim_operation_has_root(operation))
        snprintf(terms.text[ROOT], TERM_SIZE, "%d", call->root);
    if (podsim_operation_reduces(operation))
        snprintf(terms.text[REDUCTION], TERM_SIZE, "%s", podsim_reduction_name(call->reduction));
    describe_group(group, terms.text[GROUP]);
    snprintf(terms.text[AXES], TERM_SIZE, "%u", call->axes);
    snprintf(terms.text[PART], TERM_SIZE, "%d by %d", call->part.size, call->part.stride);
    snprintf(terms.text[CHANNELS], TERM_SIZE, "%d", call->channels ? call->channels : 1);
    snprintf(terms.text[ALGORITHM], TERM_SIZE, "%s", algorithm->name);
    return terms;
}

static bool compare(const struct terms *own, const struct podsim_message *message,
                    struct podsim_error *err)
{
    int source = message->envelope.source;
    if (message->size != sizeof *own)
        return podsim_fail(err, PODSIM_MISMATCH, "rank %d sent terms that make no sense", source);
    for (size_t term = 0; term < TERMS; term++) {
        const char *theirs = message->bytes + term * TERM_SIZE;
        if (strncmp(own->text[term], theirs, TERM_SIZE) != 0)
            return podsim_fail(err, PODSIM_MISMATCH,
                               "ranks disagree on the %s: rank %d has %s, rank %d has %.*s",
                               term_names[term], CHAIR, own->text[term], source, TERM_SIZE, theirs);
    }
    return true;
}

static bool hear_one(struct podsim_comm *comm, const struct terms *own, struct podsim_error *err)
{
    struct podsim_wish wish = {PODSIM_MESSAGE_TERMS, comm->collective, PODSIM_ANY_RANK, comm->owed};
    struct podsim_message *message =
        podsim_mailbox_take(comm->mailbox, &wish, comm->options.timeout_s, err);
    if (!message)
        return false;
    comm->owed[message->envelope.source]--;
    bool same = compare(own, message, err);
    free(message);
    return same;
}

static bool chair(struct podsim_comm *comm, const struct terms *own, struct podsim_error *err)
{
    struct podsim_envelope envelope = {.kind = PODSIM_MESSAGE_TERMS, .topic = comm->collective};
    for (int rank = CHAIR + 1; rank < comm->ranks; rank++)
        comm->owed[rank] = 1;
    for (int heard = 1; heard < comm->ranks; heard++)
        if (!hear_one(comm, own, err))
            return false;
    for (int rank = CHAIR + 1; rank < comm->ranks; rank++)
        if (!podsim_comm_post_copy(comm, rank, envelope, NULL, 0, err))
            return false;
    return true;
}

static bool attend(struct podsim_comm *comm, const struct terms *own, struct podsim_error *err)
{
    struct podsim_envelope envelope = {.kind = PODSIM_MESSAGE_TERMS, .topic = comm->collective};
    if (!podsim_comm_post_copy(comm, CHAIR, envelope, own, sizeof *own, err))
        return false;
    /* The chair knows who is missing, so let it time out first. */
    struct podsim_wish wish = {PODSIM_MESSAGE_TERMS, comm->collective, CHAIR, NULL};
    struct podsim_message *answer =
        podsim_mailbox_take(comm->mailbox, &wish, 2 * comm->options.timeout_s, err);
    bool agreed = answer != NULL;
    free(answer);
    return agreed;
}

bool podsim_agree(struct podsim_comm *comm, const struct podsim_algorithm *algorithm,
                  const struct podsim_call *call, const struct podsim_group *group,
                  struct podsim_error *err)
{
    struct terms own = terms_of(algorithm, call, group);
    return comm->rank == CHAIR ? chair(comm, &own, err) : attend(comm, &own, err);
}

/* Every rank sends its call's signature to the coordinator, which compares it with its own and
 * replies. Signatures travel as text, so that a difference can be shown as it is. */
#include "runtime/agree.h"

#include "collective/build.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { COORDINATOR = 0, FIELD_SIZE = 80 };

/* The algorithm comes last: an automatic choice differs only because something else does. */
enum field {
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
    FIELDS
};

static const char *const field_names[FIELDS] = {
    [OPERATION] = "operation", [TYPE] = "type",           [COUNT] = "count", [ROOT] = "root",
    [REDUCTION] = "reduction", [GROUP] = "group",         [AXES] = "axes",   [PART] = "part",
    [CHANNELS] = "channels",   [ALGORITHM] = "algorithm",
};

struct signature {
    char text[FIELDS][FIELD_SIZE];
};

static void describe_group(const struct podsim_group *group, char text[FIELD_SIZE])
{
    const char *links = group->switched ? ", switched" : "";
    if (group->island_starts) {
        uint64_t digest = 0;
        for (int island = 1; island <= group->islands; island++)
            digest = digest * 1000003 + (uint64_t)group->island_starts[island];
        snprintf(text, FIELD_SIZE, "%d unequal islands #%" PRIx64 "%s", group->islands, digest,
                 links);
        return;
    }
    const int *size = group->shape.size;
    snprintf(text, FIELD_SIZE, "%d of %dx%dx%d, wrap %d%d%d%s%s", group->islands, size[0], size[1],
             size[2], group->wrap[0], group->wrap[1], group->wrap[2],
             group->twisted ? ", twisted" : "", links);
}

/* What an operation ignores stays blank, and so cannot differ. */
static struct signature signature_of(const struct podsim_algorithm *algorithm,
                                     const struct podsim_call *call,
                                     const struct podsim_group *group)
{
    enum podsim_operation operation = call->operation;
    struct signature signature = {0};
    snprintf(signature.text[OPERATION], FIELD_SIZE, "%s", podsim_operation_name(operation));
    if (operation != PODSIM_BARRIER)
        snprintf(signature.text[TYPE], FIELD_SIZE, "%s", podsim_type_name(call->type));
    if (operation != PODSIM_BARRIER && operation != PODSIM_ALL_TO_ALL_V)
        snprintf(signature.text[COUNT], FIELD_SIZE, "%" PRIu64, call->count);
    if (podsim_operation_has_root(operation))
        snprintf(signature.text[ROOT], FIELD_SIZE, "%d", call->root);
    if (podsim_operation_reduces(operation))
        snprintf(signature.text[REDUCTION], FIELD_SIZE, "%s",
                 podsim_reduction_name(call->reduction));
    describe_group(group, signature.text[GROUP]);
    snprintf(signature.text[AXES], FIELD_SIZE, "%u", call->axes);
    snprintf(signature.text[PART], FIELD_SIZE, "%d by %d", call->part.size, call->part.stride);
    snprintf(signature.text[CHANNELS], FIELD_SIZE, "%d", call->channels ? call->channels : 1);
    snprintf(signature.text[ALGORITHM], FIELD_SIZE, "%s", algorithm->name);
    return signature;
}

static bool compare(const struct signature *own, const struct podsim_message *message,
                    struct podsim_error *err)
{
    int source = message->envelope.source;
    if (message->size != sizeof *own)
        return podsim_fail(err, PODSIM_MISMATCH, "rank %d sent a malformed signature", source);
    for (size_t field = 0; field < FIELDS; field++) {
        const char *theirs = message->bytes + field * FIELD_SIZE;
        if (strncmp(own->text[field], theirs, FIELD_SIZE) != 0)
            return podsim_fail(
                err, PODSIM_MISMATCH, "ranks disagree on the %s: rank %d has %s, rank %d has %.*s",
                field_names[field], COORDINATOR, own->text[field], source, FIELD_SIZE, theirs);
    }
    return true;
}

static bool receive_signature(struct podsim_comm *comm, const struct signature *own,
                              struct podsim_error *err)
{
    struct podsim_match match = {PODSIM_MESSAGE_SIGNATURE, comm->collective, PODSIM_ANY_RANK,
                                 comm->pending};
    struct podsim_message *message =
        podsim_mailbox_take(comm->mailbox, &match, comm->options.timeout_s, err);
    if (!message)
        return false;
    comm->pending[message->envelope.source]--;
    bool same = compare(own, message, err);
    free(message);
    return same;
}

static bool coordinate(struct podsim_comm *comm, const struct signature *own,
                       struct podsim_error *err)
{
    struct podsim_envelope envelope = {.kind = PODSIM_MESSAGE_SIGNATURE, .topic = comm->collective};
    for (int rank = COORDINATOR + 1; rank < comm->ranks; rank++)
        comm->pending[rank] = 1;
    for (int received = 1; received < comm->ranks; received++)
        if (!receive_signature(comm, own, err))
            return false;
    for (int rank = COORDINATOR + 1; rank < comm->ranks; rank++)
        if (!podsim_comm_post_copy(comm, rank, envelope, NULL, 0, err))
            return false;
    return true;
}

static bool participate(struct podsim_comm *comm, const struct signature *own,
                        struct podsim_error *err)
{
    struct podsim_envelope envelope = {.kind = PODSIM_MESSAGE_SIGNATURE, .topic = comm->collective};
    if (!podsim_comm_post_copy(comm, COORDINATOR, envelope, own, sizeof *own, err))
        return false;
    /* The coordinator knows who is missing, so let it time out first. */
    struct podsim_match match = {PODSIM_MESSAGE_SIGNATURE, comm->collective, COORDINATOR, NULL};
    struct podsim_message *answer =
        podsim_mailbox_take(comm->mailbox, &match, 2 * comm->options.timeout_s, err);
    bool agreed = answer != NULL;
    free(answer);
    return agreed;
}

bool podsim_agree(struct podsim_comm *comm, const struct podsim_algorithm *algorithm,
                  const struct podsim_call *call, const struct podsim_group *group,
                  struct podsim_error *err)
{
    struct signature own = signature_of(algorithm, call, group);
    return comm->rank == COORDINATOR ? coordinate(comm, &own, err) : participate(comm, &own, err);
}

/* A communicator's life, its failure, and point-to-point messages. */
#include "runtime/comm.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define DEFAULT_TIMEOUT_S 300.0
#define ENDLESS_TIMEOUT_S 1e9 /* keeps deadlines within what a clock can hold */

static bool check_member(int rank, int ranks, struct podsim_error *err)
{
    if (rank < 0 || rank >= ranks)
        return podsim_fail(err, PODSIM_INVALID, "there is no rank %d among %d", rank, ranks);
    return true;
}

static bool resolve_timeout(double *timeout_s, struct podsim_error *err)
{
    if (isnan(*timeout_s) || *timeout_s < 0)
        return podsim_fail(err, PODSIM_INVALID, "a timeout cannot be %g s", *timeout_s);
    *timeout_s = *timeout_s > 0 ? fmin(*timeout_s, ENDLESS_TIMEOUT_S) : DEFAULT_TIMEOUT_S;
    return true;
}

struct podsim_comm *podsim_comm_allocate(int rank, int ranks,
                                         const struct podsim_comm_options *options,
                                         struct podsim_error *err)
{
    struct podsim_comm_options resolved = options ? *options : (struct podsim_comm_options){0};
    if (!check_member(rank, ranks, err) || !resolve_timeout(&resolved.timeout_s, err))
        return NULL;

    struct podsim_comm *comm = calloc(1, sizeof *comm + (size_t)ranks * sizeof *comm->pending);
    if (!comm) {
        podsim_out_of_memory(err);
        return NULL;
    }
    *comm = (struct podsim_comm){.rank = rank, .ranks = ranks, .options = resolved};
    return comm;
}

void podsim_comm_destroy(struct podsim_comm *comm)
{
    if (!comm)
        return;
    if (comm->transport)
        comm->transport->leave(comm);
    podsim_plan_release(&comm->plan);
    free(comm);
}

int podsim_comm_rank(const struct podsim_comm *comm)
{
    return comm->rank;
}

int podsim_comm_ranks(const struct podsim_comm *comm)
{
    return comm->ranks;
}

struct podsim_statistics podsim_comm_statistics(const struct podsim_comm *comm)
{
    return comm->statistics;
}

bool podsim_comm_fail(struct podsim_comm *comm, const struct podsim_error *cause,
                      struct podsim_error *err)
{
    struct podsim_error first;
    podsim_mailbox_fail(comm->mailbox, cause);
    podsim_mailbox_check(comm->mailbox, &first);
    if (!comm->aborted) {
        /* Another rank's failure is forwarded as it is, so that all name the same cause. */
        struct podsim_error reason = first;
        if (first.status != PODSIM_REMOTE_ABORT)
            podsim_fail(&reason, PODSIM_REMOTE_ABORT, "rank %d gave up: %s", comm->rank,
                        first.message);
        comm->transport->abort(comm, &reason);
        comm->aborted = true;
    }
    return podsim_fail(err, first.status, "%s", first.message);
}

void podsim_comm_abort(struct podsim_comm *comm, const char *reason)
{
    struct podsim_error cause;
    podsim_fail(&cause, PODSIM_REMOTE_ABORT, "rank %d gave up: %s", comm->rank,
                reason ? reason : "no reason given");
    podsim_comm_fail(comm, &cause, NULL);
}

struct podsim_message *podsim_message_create(struct podsim_envelope envelope, const void *bytes,
                                             size_t size, struct podsim_error *err)
{
    struct podsim_message *message = NULL;
    if (size <= PTRDIFF_MAX - sizeof *message)
        message = malloc(sizeof *message + size);
    if (!message) {
        podsim_out_of_memory(err);
        return NULL;
    }
    *message = (struct podsim_message){.envelope = envelope, .size = size};
    if (bytes)
        memcpy(message->bytes, bytes, size);
    return message;
}

bool podsim_comm_post(struct podsim_comm *comm, int peer, struct podsim_message *message,
                      struct podsim_error *err)
{
    message->envelope.source = comm->rank;
    if (peer != comm->rank)
        return comm->transport->send(comm, peer, message, err);
    podsim_mailbox_put(comm->mailbox, message);
    return true;
}

bool podsim_comm_post_copy(struct podsim_comm *comm, int peer, struct podsim_envelope envelope,
                           const void *bytes, size_t size, struct podsim_error *err)
{
    struct podsim_message *message = podsim_message_create(envelope, bytes, size, err);
    return message && podsim_comm_post(comm, peer, message, err);
}

static bool measure(const struct podsim_array *values, size_t *size, struct podsim_error *err)
{
    if (!podsim_reduction_check(values->type, PODSIM_SUM, err))
        return false;
    if (__builtin_mul_overflow(values->length, podsim_type_size(values->type), size))
        return podsim_fail(err, PODSIM_OVERFLOW, "%" PRIu64 " elements are too many",
                           values->length);
    if (*size > 0 && !values->data)
        return podsim_fail(err, PODSIM_INVALID_BUFFER, "the values are NULL");
    return true;
}

bool podsim_comm_send(struct podsim_comm *comm, int peer, uint64_t tag,
                      const struct podsim_array *values, struct podsim_error *err)
{
    struct podsim_envelope envelope = {
        .kind = PODSIM_MESSAGE_DIRECT, .topic = tag, .type = values->type};
    struct podsim_error cause;
    size_t size = 0;
    bool sent = podsim_mailbox_check(comm->mailbox, &cause) &&
                check_member(peer, comm->ranks, &cause) && measure(values, &size, &cause) &&
                podsim_comm_post_copy(comm, peer, envelope, values->data, size, &cause);
    return sent || podsim_comm_fail(comm, &cause, err);
}

static bool deliver(const struct podsim_message *message, const struct podsim_array *values,
                    size_t size, struct podsim_error *err)
{
    const struct podsim_envelope *envelope = &message->envelope;
    if (envelope->type != values->type || message->size != size)
        return podsim_fail(err, PODSIM_MISMATCH,
                           "rank %d sent %zu bytes of %s with tag %" PRIu64
                           ", but %zu bytes of %s were expected",
                           envelope->source, message->size, podsim_type_name(envelope->type),
                           envelope->topic, size, podsim_type_name(values->type));
    if (size > 0)
        memcpy(values->data, message->bytes, size);
    return true;
}

bool podsim_comm_receive(struct podsim_comm *comm, int peer, uint64_t tag,
                         const struct podsim_array *values, int *source, struct podsim_error *err)
{
    struct podsim_match match = {.kind = PODSIM_MESSAGE_DIRECT, .topic = tag, .source = peer};
    struct podsim_message *message = NULL;
    struct podsim_error cause;
    size_t size = 0;
    if ((peer == PODSIM_ANY_RANK || check_member(peer, comm->ranks, &cause)) &&
        measure(values, &size, &cause))
        message = podsim_mailbox_take(comm->mailbox, &match, comm->options.timeout_s, &cause);

    bool received = message && deliver(message, values, size, &cause);
    if (received && source)
        *source = message->envelope.source;
    free(message);
    return received || podsim_comm_fail(comm, &cause, err);
}

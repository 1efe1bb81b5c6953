/* The transport among threads: a sender puts its message straight in the peer's mailbox. */
#include "runtime/comm.h"

#include <stdatomic.h>
#include <stdlib.h>

/* Every mailbox lasts until the last rank has left, so that none can vanish under a sender. */
struct hub {
    atomic_int users;
    int ranks;
    struct podsim_mailbox *mailboxes[];
};

static void hub_release(struct hub *hub)
{
    if (atomic_fetch_sub(&hub->users, 1) > 1)
        return;
    for (int rank = 0; rank < hub->ranks; rank++)
        podsim_mailbox_destroy(hub->mailboxes[rank]);
    free(hub);
}

/* Its one user is the caller. */
static struct hub *hub_create(int ranks)
{
    struct hub *hub = calloc(1, sizeof *hub + (size_t)ranks * sizeof(struct podsim_mailbox *));
    if (!hub)
        return NULL;
    atomic_init(&hub->users, 1);
    hub->ranks = ranks;
    for (int rank = 0; rank < ranks; rank++) {
        hub->mailboxes[rank] = podsim_mailbox_create(ranks);
        if (!hub->mailboxes[rank]) {
            hub_release(hub);
            return NULL;
        }
    }
    return hub;
}

static bool threads_send(struct podsim_comm *comm, int peer, struct podsim_message *message,
                         struct podsim_error *err)
{
    (void)err;
    struct hub *hub = comm->state;
    podsim_mailbox_put(hub->mailboxes[peer], message);
    return true;
}

static void threads_abort(struct podsim_comm *comm, const struct podsim_error *reason)
{
    struct hub *hub = comm->state;
    for (int rank = 0; rank < hub->ranks; rank++)
        podsim_mailbox_fail(hub->mailboxes[rank], reason);
}

static void threads_leave(struct podsim_comm *comm)
{
    struct hub *hub = comm->state;
    for (int rank = 0; rank < hub->ranks; rank++)
        podsim_mailbox_note_departure(hub->mailboxes[rank], comm->rank);
    hub_release(hub);
}

static const struct podsim_transport threads = {
    .name = "threads", .send = threads_send, .abort = threads_abort, .leave = threads_leave};

static bool join_all(struct hub *hub, const struct podsim_comm_options *options,
                     struct podsim_comm **comms, struct podsim_error *err)
{
    for (int rank = 0; rank < hub->ranks; rank++) {
        comms[rank] = podsim_comm_allocate(rank, hub->ranks, options, err);
        if (!comms[rank]) {
            while (rank-- > 0)
                podsim_comm_destroy(comms[rank]);
            return false;
        }
        comms[rank]->transport = &threads;
        comms[rank]->state = hub;
        comms[rank]->mailbox = hub->mailboxes[rank];
        atomic_fetch_add(&hub->users, 1);
    }
    return true;
}

bool podsim_comm_create_threads(int ranks, const struct podsim_comm_options *options,
                                struct podsim_comm **comms, struct podsim_error *err)
{
    if (ranks < 1)
        return podsim_fail(err, PODSIM_INVALID, "a communicator cannot have %d ranks", ranks);
    struct hub *hub = hub_create(ranks);
    if (!hub)
        return podsim_out_of_memory(err);
    bool joined = join_all(hub, options, comms, err);
    hub_release(hub);
    return joined;
}

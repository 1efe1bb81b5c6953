/* A communicator's representation, and what it asks of a transport. */
#ifndef PODSIM_RUNTIME_COMM_H
#define PODSIM_RUNTIME_COMM_H

#include "podsim/runtime.h"
#include "runtime/mailbox.h"

/* A transport puts what arrives in the rank's mailbox whatever the rank is doing, which is why
 * sends never wait for receives. Messages between two ranks keep their order. */
struct podsim_transport {
    const char *name;
    /* Takes over the message, even on failure. The peer is another rank. */
    bool (*send)(struct podsim_comm *comm, int peer, struct podsim_message *message,
                 struct podsim_error *err);
    /* Fails the other ranks' mailboxes, as far as it can without waiting. */
    void (*abort)(struct podsim_comm *comm, const struct podsim_error *reason);
    /* Tells the others that this rank is gone, and releases `state` and `mailbox`. */
    void (*leave)(struct podsim_comm *comm);
};

struct podsim_comm {
    int rank;
    int ranks;
    struct podsim_comm_options options;

    const struct podsim_transport *transport; /* NULL until it has set the next two */
    void *state;
    struct podsim_mailbox *mailbox;

    bool aborted;
    uint64_t collective; /* the number of the current one, which keeps their messages apart */
    struct podsim_plan plan;
    struct podsim_statistics statistics;
    int pending[]; /* by rank, for a podsim_match; all zero between waits */
};

/* A communicator that has no transport yet. */
struct podsim_comm *podsim_comm_allocate(int rank, int ranks,
                                         const struct podsim_comm_options *options,
                                         struct podsim_error *err);

/* The caller's layout or, without one, the ranks in a row. */
static inline struct podsim_layout podsim_comm_layout(const struct podsim_comm *comm,
                                                      const struct podsim_layout *layout)
{
    return layout ? *layout : (struct podsim_layout){.group = podsim_group_flat(comm->ranks)};
}

/* Copies `bytes`, or leaves the room to be filled if that is NULL. */
struct podsim_message *podsim_message_create(struct podsim_envelope envelope, const void *bytes,
                                             size_t size, struct podsim_error *err);

/* Sends a message, and takes it over. */
bool podsim_comm_post(struct podsim_comm *comm, int peer, struct podsim_message *message,
                      struct podsim_error *err);

/* Sends a copy of `bytes`. */
bool podsim_comm_post_copy(struct podsim_comm *comm, int peer, struct podsim_envelope envelope,
                           const void *bytes, size_t size, struct podsim_error *err);

/* How every public call fails: aborts all ranks, fills `err` with the first cause that this rank
 * knows of, and returns false. */
bool podsim_comm_fail(struct podsim_comm *comm, const struct podsim_error *cause,
                      struct podsim_error *err);

#endif

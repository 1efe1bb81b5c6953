/* Where a rank's messages wait for it, with a record of ranks that left or failed. Any thread may
 * put things in; only the rank's own takes them out. */
#ifndef PODSIM_RUNTIME_MAILBOX_H
#define PODSIM_RUNTIME_MAILBOX_H

#include "runtime/message.h"

struct podsim_mailbox;

struct podsim_mailbox *podsim_mailbox_create(int ranks);
void podsim_mailbox_destroy(struct podsim_mailbox *mailbox);

/* Takes over the message. */
void podsim_mailbox_put(struct podsim_mailbox *mailbox, struct podsim_message *message);

/* Notes that nothing more will come from a rank. */
void podsim_mailbox_note_departure(struct podsim_mailbox *mailbox, int rank);

/* Makes every take fail from now on. The first failure stays, since later ones follow from it. */
void podsim_mailbox_fail(struct podsim_mailbox *mailbox, const struct podsim_error *failure);

/* False, with the failure, once there is one. */
bool podsim_mailbox_check(struct podsim_mailbox *mailbox, struct podsim_error *err);

struct podsim_match {
    enum podsim_message_kind kind;
    uint64_t topic;
    int source;         /* or PODSIM_ANY_RANK */
    const int *pending; /* optional, with any rank: how many messages each has yet to send */
};

/* Waits for the oldest message that matches. Fails early if a rank that it needs has left. */
struct podsim_message *podsim_mailbox_take(struct podsim_mailbox *mailbox,
                                           const struct podsim_match *match, double timeout_s,
                                           struct podsim_error *err);

#endif

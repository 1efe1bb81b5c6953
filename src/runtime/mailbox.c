#include "runtime/mailbox.h"

#include "podsim/runtime.h"
#include "runtime/clock.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

struct podsim_mailbox {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    struct podsim_message *oldest;
    struct podsim_message **end;
    struct podsim_error failure;
    int ranks;
    int departures;
    bool departed[];
};

struct podsim_mailbox *podsim_mailbox_create(int ranks)
{
    struct podsim_mailbox *mailbox = calloc(1, sizeof *mailbox + (size_t)ranks * sizeof(bool));
    if (!mailbox)
        return NULL;
    mailbox->end = &mailbox->oldest;
    mailbox->ranks = ranks;

    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(&mailbox->changed, &monotonic);
    pthread_condattr_destroy(&monotonic);
    pthread_mutex_init(&mailbox->lock, NULL);
    return mailbox;
}

static struct podsim_message *unlink_message(struct podsim_mailbox *mailbox,
                                             struct podsim_message **place)
{
    struct podsim_message *message = *place;
    *place = message->next;
    if (!*place)
        mailbox->end = place;
    return message;
}

void podsim_mailbox_destroy(struct podsim_mailbox *mailbox)
{
    if (!mailbox)
        return;
    while (mailbox->oldest)
        free(unlink_message(mailbox, &mailbox->oldest));
    pthread_cond_destroy(&mailbox->changed);
    pthread_mutex_destroy(&mailbox->lock);
    free(mailbox);
}

static void unlock_and_wake(struct podsim_mailbox *mailbox)
{
    pthread_mutex_unlock(&mailbox->lock);
    pthread_cond_signal(&mailbox->changed);
}

void podsim_mailbox_put(struct podsim_mailbox *mailbox, struct podsim_message *message)
{
    message->next = NULL;
    pthread_mutex_lock(&mailbox->lock);
    *mailbox->end = message;
    mailbox->end = &message->next;
    unlock_and_wake(mailbox);
}

void podsim_mailbox_note_departure(struct podsim_mailbox *mailbox, int rank)
{
    pthread_mutex_lock(&mailbox->lock);
    mailbox->departed[rank] = true;
    mailbox->departures++;
    unlock_and_wake(mailbox);
}

void podsim_mailbox_fail(struct podsim_mailbox *mailbox, const struct podsim_error *failure)
{
    pthread_mutex_lock(&mailbox->lock);
    if (mailbox->failure.status == PODSIM_OK)
        mailbox->failure = *failure;
    unlock_and_wake(mailbox);
}

static bool is_ok(const struct podsim_mailbox *mailbox, struct podsim_error *err)
{
    const struct podsim_error *failure = &mailbox->failure;
    return failure->status == PODSIM_OK ||
           podsim_fail(err, failure->status, "%s", failure->message);
}

bool podsim_mailbox_check(struct podsim_mailbox *mailbox, struct podsim_error *err)
{
    pthread_mutex_lock(&mailbox->lock);
    bool ok = is_ok(mailbox, err);
    pthread_mutex_unlock(&mailbox->lock);
    return ok;
}

static bool matches(const struct podsim_match *match, const struct podsim_envelope *envelope)
{
    return envelope->kind == match->kind && envelope->topic == match->topic &&
           (match->source == PODSIM_ANY_RANK || envelope->source == match->source);
}

static bool needs(const struct podsim_match *match, int rank)
{
    return match->pending ? match->pending[rank] > 0 : match->source == rank;
}

static bool can_arrive(const struct podsim_mailbox *mailbox, const struct podsim_match *match,
                       struct podsim_error *err)
{
    for (int rank = 0; mailbox->departures > 0 && rank < mailbox->ranks; rank++)
        if (mailbox->departed[rank] && needs(match, rank))
            return podsim_fail(err, PODSIM_REMOTE_ABORT, "rank %d left while it was still needed",
                               rank);
    if (mailbox->departures == mailbox->ranks - 1)
        return podsim_fail(err, PODSIM_REMOTE_ABORT, "no other rank is left to send a message");
    return true;
}

static void report_timeout(const struct podsim_mailbox *mailbox, const struct podsim_match *match,
                           double timeout_s, struct podsim_error *err)
{
    enum { NAMED = 8, LONGEST_NAME = 20 };
    char names[NAMED * LONGEST_NAME] = "any rank";
    int length = 0;
    int count = 0;
    for (int rank = 0; rank < mailbox->ranks; rank++)
        if (needs(match, rank) && ++count <= NAMED)
            length += snprintf(names + length, LONGEST_NAME, "%srank %d", length ? ", " : "", rank);
    podsim_fail(err, PODSIM_TIMEOUT, "timed out after %g s waiting for %s%s", timeout_s, names,
                count > NAMED ? " and more" : "");
}

static struct podsim_message *take_locked(struct podsim_mailbox *mailbox,
                                          const struct podsim_match *match, double timeout_s,
                                          struct podsim_error *err)
{
    struct timespec deadline = podsim_timespec(podsim_now_s() + timeout_s);
    struct podsim_message **place = &mailbox->oldest;
    bool late = false;
    while (is_ok(mailbox, err)) {
        /* Others only append, so the search goes on from where it stopped. */
        while (*place && !matches(match, &(*place)->envelope))
            place = &(*place)->next;
        if (*place)
            return unlink_message(mailbox, place);
        if (!can_arrive(mailbox, match, err))
            break;
        if (late) {
            report_timeout(mailbox, match, timeout_s, err);
            break;
        }
        late = pthread_cond_timedwait(&mailbox->changed, &mailbox->lock, &deadline) == ETIMEDOUT;
    }
    return NULL;
}

struct podsim_message *podsim_mailbox_take(struct podsim_mailbox *mailbox,
                                           const struct podsim_match *match, double timeout_s,
                                           struct podsim_error *err)
{
    pthread_mutex_lock(&mailbox->lock);
    struct podsim_message *message = take_locked(mailbox, match, timeout_s, err);
    pthread_mutex_unlock(&mailbox->lock);
    return message;
}

/* What one rank hands to another, on any transport. */
#ifndef PODSIM_RUNTIME_MESSAGE_H
#define PODSIM_RUNTIME_MESSAGE_H

#include "collective/element.h"
#include "collective/steps.h"

enum podsim_message_kind {
    PODSIM_MESSAGE_SIGNATURE, /* of a collective that is about to start */
    PODSIM_MESSAGE_STEP,      /* a plan's send */
    PODSIM_MESSAGE_DIRECT,    /* point to point */
    PODSIM_MESSAGE_ABORT,     /* the reason, as text; only a transport sees these last two */
    PODSIM_MESSAGE_GOODBYE,
    PODSIM_MESSAGE_KINDS,
};

struct podsim_envelope {
    enum podsim_message_kind kind;
    int source;
    uint64_t topic; /* the collective's number, or the user's tag */
    struct podsim_tag tag;
    enum podsim_type type;
};

/* One allocation: free it when done. */
struct podsim_message {
    struct podsim_message *next;
    struct podsim_envelope envelope;
    size_t size;
    char bytes[];
};

#endif

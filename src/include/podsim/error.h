/* How libpodsim reports failure: a function that can fail returns false or NULL, and fills the
 * caller's `struct podsim_error`. The library never prints, aborts or exits. */
#ifndef PODSIM_ERROR_H
#define PODSIM_ERROR_H

#include "podsim/linkage.h"

#include <stdbool.h>

PODSIM_BEGIN

enum podsim_status {
    PODSIM_OK,
    PODSIM_INVALID,   /* the request is wrong, or past a stated limit */
    PODSIM_NO_MEMORY, /* this process ran out of memory */
    PODSIM_IO,        /* the operating system refused */
    PODSIM_INTERNAL,  /* a bug */

    PODSIM_NO_USABLE_DEVICE,
    PODSIM_INSUFFICIENT_MEMORY, /* the usable chips together hold too little */
    PODSIM_UNREACHABLE,         /* failed links cut two chips apart */
    PODSIM_ILLEGAL_DECISION,    /* a policy or an algorithm broke its contract */

    PODSIM_OVERFLOW,
    PODSIM_INVALID_LENGTH,
    PODSIM_INVALID_BUFFER,
    PODSIM_INVALID_CONFIGURATION,
    PODSIM_UNSUPPORTED_TYPE,
    PODSIM_DEVICE_MISMATCH,

    PODSIM_TIMEOUT,
    PODSIM_MISMATCH,     /* ranks disagree about a collective or a message */
    PODSIM_REMOTE_ABORT, /* another rank died or gave up */
};

struct podsim_error {
    enum podsim_status status;
    char message[1024];
};

/* Fills `err`, which may be NULL, and returns false. */
bool podsim_fail(struct podsim_error *err, enum podsim_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* The same for a failed allocation. */
bool podsim_out_of_memory(struct podsim_error *err);

PODSIM_END

#endif

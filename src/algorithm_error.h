/* Errors that come from an algorithm, which may be a user's. */
#ifndef PODSIM_ALGORITHM_ERROR_H
#define PODSIM_ALGORITHM_ERROR_H

#include "podsim/error.h"

/* Fails with "KIND NAME: " and the cause, whose message may be empty. */
static inline bool podsim_fail_in(struct podsim_error *err, const char *kind, const char *name,
                                  const struct podsim_error *cause)
{
    return podsim_fail(err, cause->status, "%s %s: %s", kind, name,
                       *cause->message ? cause->message : "it failed, and gave no reason");
}

#endif

/* One rank's real buffers during a plan, and what each step does to them. Every executor moves
 * data through here, which is why all give the same bytes. */
#ifndef PODSIM_COLLECTIVE_WORKSPACE_H
#define PODSIM_COLLECTIVE_WORKSPACE_H

#include "collective/build.h"

struct podsim_workspace {
    const struct podsim_call *call;
    int team_ranks;
    struct podsim_lengths lengths;
    void *output;                               /* the caller's */
    struct podsim_array arrays[PODSIM_BUFFERS]; /* the caller's, or padded copies */
    void *owned[PODSIM_BUFFERS];
};

/* Borrows `call`, `input` and `output`, which must not overlap and hold what podsim_call_lengths
 * says. Release the workspace whether or not this succeeds. */
bool podsim_workspace_open(struct podsim_workspace *workspace, const struct podsim_call *call,
                           const struct podsim_group *group, int rank,
                           const struct podsim_plan *plan, const void *input, void *output,
                           struct podsim_error *err);

/* The bytes of the message that a send, receive or fold moves. */
uint64_t podsim_message_bytes(const struct podsim_step *step, enum podsim_type type);

/* Writes a send's message, of podsim_message_bytes. */
void podsim_workspace_pack(const struct podsim_workspace *workspace, const struct podsim_step *step,
                           void *message);

/* Carries out any step but a send. `message` is for a receive or a fold, and otherwise unused. */
bool podsim_workspace_apply(const struct podsim_workspace *workspace,
                            const struct podsim_step *step, const void *message,
                            struct podsim_error *err);

/* After the last step: completes the reduction and leaves the result in the caller's output. */
void podsim_workspace_finish(const struct podsim_workspace *workspace);

void podsim_workspace_release(struct podsim_workspace *workspace);

#endif

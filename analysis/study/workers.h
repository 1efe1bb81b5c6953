/* Runs tasks at once, each in a forked process: a process can simulate only once, and a crash then
 * goes no further. No worker outlives its parent. */
#ifndef ANALYSIS_STUDY_WORKERS_H
#define ANALYSIS_STUDY_WORKERS_H

#include "podsim/error.h"
#include "support/byte_buffer.h"
#include "support/memory.h"

#include <jansson.h>

enum { MAX_WORKERS = 1024 };

/* Runs in the worker, whose memory goes with it. What it prints goes to standard error. */
typedef bool task_function(void *context, struct byte_buffer *reply, struct podsim_error *err);

/* Start from all zeroes. */
struct workers {
    LIST(struct worker) busy;
};

/* What became of a task. */
struct task_result {
    size_t tag;
    struct podsim_error err;  /* PODSIM_OK if it succeeded */
    struct byte_buffer reply; /* the caller frees its bytes */
};

/* For a reply that is one JSON document. The second gives NULL if it is none. */
void reply_with_document(struct byte_buffer *reply, const json_t *document);
json_t *document_in_reply(const struct byte_buffer *reply);

/* The cores that this process may use. */
int available_cores(void);

bool workers_start(struct workers *workers, task_function *task, void *context, size_t tag,
                   struct podsim_error *err);

/* Waits briefly. False if no task has ended by then. */
bool workers_await(struct workers *workers, struct task_result *out);

/* Ends those that are still busy. */
void workers_release(struct workers *workers);

#endif

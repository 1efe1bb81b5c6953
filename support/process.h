/* Child processes, and memory that they share with their parent. */
#ifndef SUPPORT_PROCESS_H
#define SUPPORT_PROCESS_H

#include <sys/types.h>

/* Like fork, but the child gets `death_signal` once its parent is gone. */
pid_t fork_dependant(int death_signal);

/* Returns its status, as waitpid gives it. */
int wait_for_child(pid_t child);

/* Zeroed, and never NULL. */
void *shared_allocate(size_t size) __attribute__((returns_nonnull));
void shared_free(void *memory, size_t size);

#endif

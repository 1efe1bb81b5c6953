/* A user's command, spoken to a line at a time. It has a process group of its own, which is killed
 * however podsim ends. Its failures are PODSIM_ILLEGAL_DECISION, and its time is limited as
 * watch.h says. */
#ifndef SIM_PLUGIN_CHILD_H
#define SIM_PLUGIN_CHILD_H

#include "podsim/error.h"

#include <stddef.h>

struct child;

/* The shell runs `command`, which shares podsim's standard error. */
struct child *child_start(const char *command, struct podsim_error *err);

/* Gives it the whole time limit again. */
void child_renew_time(struct child *child);

bool child_write(struct child *child, const char *bytes, size_t size, struct podsim_error *err);

/* The next line that is not blank, without its end. Valid until the next use of the child. */
const char *child_read_line(struct child *child, size_t *length, struct podsim_error *err);

/* Whether more than blanks came with the last line read. */
bool child_has_said_more(const struct child *child);

/* Closes its input, and waits for it to end with status 0. */
bool child_finish(struct child *child, struct podsim_error *err);

/* Kills whatever is left of it. */
void child_destroy(struct child *child);

#endif

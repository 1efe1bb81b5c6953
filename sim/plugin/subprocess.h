/* A user's command, with line-based I/O. It has a process group of its own, which is killed
 * however podsim ends. Its failures are PODSIM_ILLEGAL_DECISION, and its time is limited as
 * watchdog.h says. */
#ifndef SIM_PLUGIN_SUBPROCESS_H
#define SIM_PLUGIN_SUBPROCESS_H

#include "podsim/error.h"

#include <stddef.h>

struct subprocess;

/* The shell runs `command`, which shares podsim's standard error. */
struct subprocess *subprocess_start(const char *command, struct podsim_error *err);

/* Gives it the whole time limit again. */
void subprocess_reset_timeout(struct subprocess *sub);

bool subprocess_write(struct subprocess *sub, const char *bytes, size_t size,
                      struct podsim_error *err);

/* The next line that is not blank, without its end. Valid until the next use of `sub`. */
const char *subprocess_read_line(struct subprocess *sub, size_t *length, struct podsim_error *err);

/* Whether more than blanks came with the last line read. */
bool subprocess_has_more_output(const struct subprocess *sub);

/* Closes its input, and waits for it to end with status 0. */
bool subprocess_finish(struct subprocess *sub, struct podsim_error *err);

/* Kills whatever is left of it. */
void subprocess_destroy(struct subprocess *sub);

#endif

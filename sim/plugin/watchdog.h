/* Ends the process with exit status 4, naming the plug-in, when its code crashes, exits or does not
 * return. The process cannot go on, since its memory may be corrupt. What that code writes to
 * standard output goes to standard error. */
#ifndef SIM_PLUGIN_WATCHDOG_H
#define SIM_PLUGIN_WATCHDOG_H

#include "podsim/error.h"

/* The limit for one call of users' code, or one decision of a policy's command. */
void watchdog_set_limit(double limit_s);
double watchdog_limit_s(void);

struct watchdog_scope {
    const char *who;
    long began;
};

/* Returns the scope that this one interrupts, for watchdog_end. A NULL `who` is podsim itself,
 * whose time does not count. `who` must last, and only one thread at a time may be watched.
 */
struct watchdog_scope watchdog_begin(const char *who);
void watchdog_end(struct watchdog_scope outer);

/* Has this process hand the error over instead of printing it. `report` may be called from a signal
 * handler, or from another thread. */
void watchdog_report_to(void (*report)(void *context, const struct podsim_error *err),
                        void *context);

#endif

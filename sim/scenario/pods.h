/* Reads `pod`. */
#ifndef SIM_SCENARIO_PODS_H
#define SIM_SCENARIO_PODS_H

#include "sim/hardware/pods.h"

extern const struct key_table pod_keys;

/* Reads one object or a list. Model files are relative to `folder`. Release `out` even after a
 * failure. */
bool pods_read(struct field field, const char *folder, struct pods *out);
void pods_release(struct pods *pods);

#endif

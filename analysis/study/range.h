/* Ranges of values: 1..8, 0.1..0.5:0.1, 10min..1h:10min, 1GiB..64GiB:x2. */
#ifndef ANALYSIS_STUDY_RANGE_H
#define ANALYSIS_STUDY_RANGE_H

#include "podsim/error.h"

#include <glib.h>

/* Whether it is meant as one, even if badly written. */
bool is_range(const char *text);

/* Appends each value as a user would write it, in the finest unit that the range uses. Fails if
 * there are over `limit`. The caller adds the place to an error. */
bool range_expand(const char *text, size_t limit, GPtrArray *out, struct podsim_error *err);

#endif

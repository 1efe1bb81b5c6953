#include "support/metric.h"

#include <stddef.h>

const char *const direction_names[] = {"lower", "higher", "neither", NULL};

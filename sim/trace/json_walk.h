/* For analysis/report/page/, which reads stored results as a JSON log is read. */
#ifndef SIM_TRACE_JSON_WALK_H
#define SIM_TRACE_JSON_WALK_H

#include "sim/trace/json_member.h"
#include "support/json_walk.h"

#endif

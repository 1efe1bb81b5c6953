/* A trace of one collective: a group of rows for each chip, and a slice for each message. */
#ifndef ANALYSIS_REPORT_PERFETTO_COLLECTIVE_TRACE_H
#define ANALYSIS_REPORT_PERFETTO_COLLECTIVE_TRACE_H

#include "sim/network/comm_timer.h"

#include <stdio.h>

/* Takes over `about`, which says what was played. The caller checks the stream for errors. */
void write_collective_trace(const struct recording *recording, int chips, json_t *about,
                            FILE *stream);

#endif

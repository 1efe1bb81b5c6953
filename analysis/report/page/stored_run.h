/* A run's page again, from the files in its folder. */
#ifndef ANALYSIS_REPORT_PAGE_STORED_RUN_H
#define ANALYSIS_REPORT_PAGE_STORED_RUN_H

#include "podsim/error.h"

#include <stdio.h>

/* Writes nothing on failure. */
bool write_stored_run_page(const char *folder, FILE *stream, struct podsim_error *err);

#endif

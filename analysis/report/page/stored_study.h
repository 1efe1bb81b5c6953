/* A study's page again, from the study.json in its folder. */
#ifndef ANALYSIS_REPORT_PAGE_STORED_STUDY_H
#define ANALYSIS_REPORT_PAGE_STORED_STUDY_H

#include "podsim/error.h"

#include <stdio.h>

/* Writes nothing on failure. */
bool write_stored_study_page(const char *folder, FILE *stream, struct podsim_error *err);

#endif

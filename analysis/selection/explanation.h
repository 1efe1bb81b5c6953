/* A choice of chips, for people and as JSON. With `explain`, every candidate has its verdict. */
#ifndef ANALYSIS_SELECTION_EXPLANATION_H
#define ANALYSIS_SELECTION_EXPLANATION_H

#include "analysis/selection/choice.h"

#include <stdio.h>

json_t *choice_document(const struct choice *choice, bool explain);

/* Prints nothing of a refusal but its candidates. */
void print_choice(const struct scenario *scenario, const struct choice *choice, bool explain,
                  FILE *stream);

#endif

/* Studies on a terminal. */
#ifndef CLI_STUDY_VIEWS_H
#define CLI_STUDY_VIEWS_H

#include "analysis/study/grid.h"
#include "analysis/study/study.h"

/* points_view.c */
void print_title(const struct study *study);
void print_points(const struct study *study, const struct grid *grid);
void print_answers(const struct study *study, const struct grid *grid);

/* comparison_view.c. `document` has the replay. */
void print_comparison(const struct study *study, const json_t *document);

#endif

/* The numbers in summary.json, named by dotted paths such as by_job.v3.1.wait_s.p95. */
#ifndef ANALYSIS_STUDY_FIGURES_H
#define ANALYSIS_STUDY_FIGURES_H

#include "analysis/results/groups.h"

enum figure_kind { FIGURE_NUMBER, FIGURE_TIME, FIGURE_CHIP_TIME, FIGURE_FRACTION };

struct figure {
    char *path; /* as summary.json spells it */
    enum figure_kind kind;
    enum grouping grouping; /* GROUPINGS for a figure of the whole run */
    char *group;            /* its name there, or NULL */
    const char *within;     /* the end of `path`, after any group */
};

/* The figures that a run of one scenario can have. */
struct catalogue;

struct catalogue *catalogue_create(const struct scenario *scenario);
void catalogue_destroy(struct catalogue *catalogue);

/* An error suggests the nearest name, and the caller adds the place. */
bool catalogue_find(const struct catalogue *catalogue, const char *path, struct figure *out,
                    struct podsim_error *err);

/* Of a figure of the whole run, or of one within a group. */
enum figure_kind figure_kind_of(const char *within);

struct figure figure_copy(const struct figure *figure);
void figure_release(struct figure *figure);

/* NaN if it is null, or missing. */
double figure_value(const struct figure *figure, const json_t *summary);

/* A value of the figure, for people. */
struct short_text figure_show(const struct figure *figure, double value);

/* With enough digits to tell a miss from its limit. */
struct short_text figure_show_fully(const struct figure *figure, double value);

enum direction { BETTER_LOWER, BETTER_HIGHER, BETTER_NEITHER };

/* NULL-terminated. */
extern const char *const direction_names[];

/* Which way of changing is usually for the better. */
enum direction figure_direction(const struct figure *figure);

#endif

/* The settings that a sweep varies, and every combination of their values. */
#ifndef ANALYSIS_STUDY_GRID_H
#define ANALYSIS_STUDY_GRID_H

#include "analysis/study/range.h"
#include "support/memory.h"

#include <jansson.h>

enum { MAX_POINTS = 10000 };

struct variation {
    char *path;
    GPtrArray *values; /* as --set takes them */
};

/* Start from all zeroes, which has one point. The last variation changes fastest. */
struct grid {
    LIST(struct variation) variations;
};

/* Adds PATH=A,B,C, where a value may be a range. A comma within brackets or double quotes separates
 * no values. The caller adds the place to an error. */
bool grid_add(struct grid *grid, const char *text, struct podsim_error *err);
void grid_release(struct grid *grid);

size_t grid_points(const struct grid *grid);

/* How many points in a row differ only in the last variation. */
size_t grid_line(const struct grid *grid);

/* The value of one variation at a point. */
const char *grid_value(const struct grid *grid, size_t point, size_t variation);

/* PATH=VALUE for each variation. */
GPtrArray *grid_assignments(const struct grid *grid, size_t point);

/* {PATH: value} */
json_t *grid_settings(const struct grid *grid, size_t point);

/* Adds a PATH=VALUE to such an object. */
void put_setting(json_t *settings, const char *assignment);

/* [{"path", "values"}] */
json_t *grid_document(const struct grid *grid);

#endif

/* A lesson's exercise, with the values that one student's seed draws. docs/lessons.md describes
 * the file. It holds only settings and names, so marking it runs no code of its author's. */
#ifndef CLI_EXERCISE_FILE_H
#define CLI_EXERCISE_FILE_H

#include "support/field.h"

#include <glib.h>

enum { EXERCISE_FORMAT = 1 };

enum answer_unit { ANSWER_NUMBER, ANSWER_TIME, ANSWER_SIZE, ANSWER_FRACTION };

struct exercise {
    char *file;
    json_t *document;
    json_t *values; /* by name, as they were drawn */
    char *question;
    GPtrArray *settings; /* for --set */
    const char *command; /* "run" or "step" */
    const char *answer;  /* a dotted path in that command's JSON */
    enum answer_unit unit;
    double within; /* a share of the simulated value */
};

/* Reads NAME.exercise.json, beside the scenario NAME.json. Release `out` even after a failure. */
bool exercise_load(const char *scenario, uint64_t seed, struct exercise *out,
                   struct podsim_error *err);
void exercise_release(struct exercise *exercise);

#endif

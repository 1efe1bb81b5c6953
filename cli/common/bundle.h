/* The files of scenarios/, as the build embeds them. */
#ifndef CLI_BUNDLE_H
#define CLI_BUNDLE_H

#include "podsim/error.h"
#include "support/memory.h"

struct bundled_file {
    const char *path;  /* below scenarios/ */
    const char *bytes; /* with a NUL after them */
    size_t size;
};

/* Sorted, and ended by one that has no path. */
extern const struct bundled_file bundled_files[];

/* A bundled file that is a scenario. */
struct bundled_example {
    const struct bundled_file *file;
    const char *file_name; /* the end of its path, after the folder */
    char *name;            /* its path without ".json" */
    char *note;
};

struct bundled_examples {
    struct bundled_example *items;
    size_t count;
    size_t capacity;
};

/* Those in scenarios/ itself come first. */
struct bundled_examples bundle_examples(void);
void bundle_release(struct bundled_examples *examples);

/* `name` may have ".json", and may lack its folder if that leaves no doubt. */
const struct bundled_example *bundle_find(const struct bundled_examples *examples, const char *name,
                                          struct podsim_error *err);

/* For a scenario that could not be loaded. If it is missing, and an example has its name, adds how
 * to get it. */
void bundle_suggest(const char *path, struct podsim_error *err);

/* The path from the example's folder to `file`, if that goes with it; otherwise NULL. It does if it
 * is no scenario, and either the example names it or the two differ only in their endings. */
const char *bundle_companion(const struct bundled_examples *examples,
                             const struct bundled_example *example,
                             const struct bundled_file *file);

#endif

/* Sorts a command's words into options and operands, going by a table. */
#ifndef CLI_COMMON_OPTIONS_H
#define CLI_COMMON_OPTIONS_H

#include "podsim/error.h"
#include "support/memory.h"

/* A table of options ends with one that has no name. */
struct option {
    const char *name;  /* without its dashes */
    const char *value; /* a word for each value that it takes, as in "A B"; NULL for a switch */
    const char *help;
    bool repeats;
    bool writes; /* its value is a file that the command replaces */
};

/* Those that every command takes: --json and --help. */
extern const struct option common_options[];

struct words {
    const char **items;
    size_t count;
    size_t capacity;
};

struct given_option {
    const struct option *option;
    struct words values; /* in the order given; a switch has one, which is empty */
};

/* The texts are borrowed from the command line. */
struct arguments {
    struct words operands;
    LIST(struct given_option) options;
};

/* Takes `--name value` and `--name=value`; after `--`, all words are operands. No value may be
 * blank. `words` is NULL-terminated. Release `out` even after a failure. */
bool arguments_parse(const struct option *options, char *const *words, struct arguments *out,
                     struct podsim_error *err);
void arguments_release(struct arguments *arguments);

bool option_given(const struct arguments *arguments, const char *name);

/* NULL if the option was not given. */
const char *option_value(const struct arguments *arguments, const char *name);

/* Leaves `out` alone if the option was not given. An error names the option. */
bool option_integer(const struct arguments *arguments, const char *name, long long min,
                    long long max, long long *out, struct podsim_error *err);

/* Every value of an option that repeats or takes several. Borrowed. */
struct words option_values(const struct arguments *arguments, const char *name);

#endif

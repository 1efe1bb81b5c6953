/* What a command is. Each is defined in a file of its own, and listed in cli/commands.c. */
#ifndef CLI_COMMON_COMMAND_H
#define CLI_COMMON_COMMAND_H

#include "cli/common/options.h"

enum exit_status {
    EXIT_DONE,
    EXIT_ANSWER_IS_NO,
    EXIT_BAD_INPUT,
    EXIT_INTERNAL_ERROR,
    EXIT_POLICY_FAILED,
};

struct example {
    const char *words; /* after "podsim " */
    const char *effect;
};

enum { MAX_EXAMPLES = 6, ANY_NUMBER = -1 };

struct command {
    const char *name;
    const char *usage;       /* what follows the name, as in "SCENARIO [OPTIONS]" */
    const char *summary;     /* one line */
    const char *description; /* optional: whole lines of at most 80 characters */
    int min_operands;
    int max_operands; /* or ANY_NUMBER */
    bool takes_names; /* its operands need not be files */
    const struct option *options;
    struct example examples[MAX_EXAMPLES];
    /* A message left in `err` is printed. Standard output is flushed and checked afterwards. */
    enum exit_status (*run)(const struct arguments *arguments, struct podsim_error *err);
};

/* EXIT_DONE after a success, and otherwise the status that the error calls for. */
enum exit_status exit_status_of(bool succeeded, const struct podsim_error *err);

/* Prints "podsim: warning: " and a line on standard error. */
void warn(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif

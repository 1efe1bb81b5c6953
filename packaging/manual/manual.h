/* The man page, the shells' completions and the reference, written at build time from the tables
 * of commands, keys and metrics. */
#ifndef PACKAGING_MANUAL_MANUAL_H
#define PACKAGING_MANUAL_MANUAL_H

#include "cli/commands.h"

#include <stdio.h>

void write_man_page(FILE *stream);
void write_bash(FILE *stream);
void write_zsh(FILE *stream);
void write_fish(FILE *stream);
void write_reference(FILE *stream);
void write_key_reference(FILE *stream);

/* A help text, as the schema has it. */
void write_sentence(FILE *stream, const char *text);

/* The command's own options, then the common ones, then NULL. */
const struct option *option_at(const struct command *command, size_t index);

/* What a shell can offer for a value. */
struct completion {
    enum { COMPLETION_NOTHING, COMPLETION_FILES, COMPLETION_FOLDERS, COMPLETION_WORDS } kind;
    char words[8192]; /* each after a space; none needs quotes */
};

struct completion completion_for_option(const struct option *option);
struct completion completion_for_operands(const struct command *command);
struct completion completion_of_commands(void);

#endif

#include "packaging/manual/manual.h"

#include <string.h>

/* Within single quotes, and within the brackets or colons of a specification. */
static void write_text(FILE *stream, const char *text)
{
    for (; *text; text++) {
        if (*text == '\'')
            fputs("'\\''", stream);
        else
            fprintf(stream, "%s%c", strchr("\\[]:", *text) ? "\\" : "", *text);
    }
}

static void write_action(FILE *stream, const char *label, struct completion completion)
{
    static const char *const actions[] = {[COMPLETION_NOTHING] = " ",
                                          [COMPLETION_FILES] = "_files",
                                          [COMPLETION_FOLDERS] = "_files -/"};
    if (completion.kind == COMPLETION_WORDS)
        fprintf(stream, ":%s:(%s)", label, completion.words + 1);
    else
        fprintf(stream, ":%s:%s", label, actions[completion.kind]);
}

static void write_command(FILE *stream, const struct command *command)
{
    fprintf(stream, "%s)\n    _arguments -S", command->name);
    const struct option *option;
    for (size_t i = 0; (option = option_at(command, i)); i++) {
        fprintf(stream, " \\\n        '%s--%s%s[", option->repeats ? "*" : "", option->name,
                option->value ? "=" : "");
        write_text(stream, option->help);
        fputc(']', stream);
        if (option->value)
            write_action(stream, option->value, completion_for_option(option));
        fputc('\'', stream);
    }
    fputs(" \\\n        '*", stream);
    write_action(stream, "operand", completion_for_operands(command));
    fputs("'\n    ;;\n", stream);
}

void write_zsh(FILE *stream)
{
    fputs("#compdef podsim\n\nlocal -a podsim_commands=(\n", stream);
    for (size_t i = 0; commands[i]; i++) {
        fprintf(stream, "    '%s:", commands[i]->name);
        write_text(stream, commands[i]->summary);
        fputs("'\n", stream);
    }
    fputs(
        ")\n"
        "if ((CURRENT == 2)); then\n"
        "    podsim_commands+=('help:Show the options of a command' '--version:Show the version')\n"
        "    _describe command podsim_commands\n"
        "    return\n"
        "fi\n"
        "shift words\n"
        "((CURRENT--))\n"
        "case $words[1] in\n"
        "help) _describe command podsim_commands ;;\n",
        stream);
    for (size_t i = 0; commands[i]; i++)
        write_command(stream, commands[i]);
    fputs("esac\n", stream);
}

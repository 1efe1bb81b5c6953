/* Completion for bash, which needs nothing of the package bash-completion. */
#include "packaging/manual/manual.h"

/* Bash makes a word of the '=' in --name=value. */
static const char opening[] =
    "# Completes podsim's commands, options and values.\n"
    "_podsim() {\n"
    "    local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]} offer=()\n"
    "    if [[ $word == = ]]; then\n"
    "        word=\n"
    "    elif [[ $before == = ]]; then\n"
    "        before=${COMP_WORDS[COMP_CWORD - 2]}\n"
    "    fi\n"
    "    local command=${COMP_WORDS[1]}\n"
    "    ((COMP_CWORD > 1)) || command=\n"
    "    case \"$command $before $word\" in\n";

/* For files and folders, bash's own completion knows best how to quote and expand. */
static const char closing[] =
    "    esac\n"
    "    COMPREPLY=()\n"
    "    case ${offer[0]:-} in\n"
    "    -o) compopt \"${offer[@]}\" ;;\n"
    "    -W) mapfile -t COMPREPLY < <(compgen \"${offer[@]}\" -- \"$word\") ;;\n"
    "    esac\n"
    "}\n"
    "complete -F _podsim podsim\n";

static void write_completion(FILE *stream, struct completion completion)
{
    if (completion.kind == COMPLETION_WORDS)
        fprintf(stream, " offer=(-W '%s')", completion.words + 1);
    else if (completion.kind != COMPLETION_NOTHING)
        fprintf(stream, " offer=(-o %s)",
                completion.kind == COMPLETION_FILES ? "default" : "dirnames");
    fputs(" ;;\n", stream);
}

static void write_command(FILE *stream, const struct command *command)
{
    const struct option *option;
    for (size_t i = 0; (option = option_at(command, i)); i++) {
        if (!option->value)
            continue;
        fprintf(stream, "    '%s --%s '*)", command->name, option->name);
        write_completion(stream, completion_for_option(option));
    }
    fprintf(stream, "    '%s '*' -'*) offer=(-W '", command->name);
    for (size_t i = 0; (option = option_at(command, i)); i++)
        fprintf(stream, "%s--%s", i > 0 ? " " : "", option->name);
    fprintf(stream, "') ;;\n    '%s '*)", command->name);
    write_completion(stream, completion_for_operands(command));
}

void write_bash(FILE *stream)
{
    fputs(opening, stream);
    fprintf(stream, "    ' '*) offer=(-W 'help --help --version%s') ;;\n",
            completion_of_commands().words);
    fputs("    'help help '*)", stream);
    write_completion(stream, completion_of_commands());
    for (size_t i = 0; commands[i]; i++)
        write_command(stream, commands[i]);
    fputs(closing, stream);
}

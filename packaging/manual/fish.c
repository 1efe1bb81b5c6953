#include "packaging/manual/manual.h"

static void end_with_description(FILE *stream, const char *text)
{
    fputs(" -d '", stream);
    for (; *text; text++)
        fprintf(stream, "%s%c", *text == '\'' || *text == '\\' ? "\\" : "", *text);
    fputs("'\n", stream);
}

static void begin(FILE *stream, const char *command, struct completion completion)
{
    fprintf(stream, "complete -c podsim -n '__podsim_command_is %s' %s", command,
            completion.kind == COMPLETION_FILES ? "-F" : "-f");
    if (completion.kind == COMPLETION_WORDS)
        fprintf(stream, " -a '%s'", completion.words + 1);
    else if (completion.kind == COMPLETION_FOLDERS)
        fputs(" -a '(__fish_complete_directories)'", stream);
}

static void write_command(FILE *stream, const struct command *command)
{
    fprintf(stream, "\ncomplete -c podsim -n __fish_use_subcommand -f -a %s", command->name);
    end_with_description(stream, command->summary);
    begin(stream, command->name, completion_for_operands(command));
    fputc('\n', stream);
    const struct option *option;
    for (size_t i = 0; (option = option_at(command, i)); i++) {
        begin(stream, command->name, completion_for_option(option));
        fprintf(stream, " -l %s%s", option->name, option->value ? " -r" : "");
        end_with_description(stream, option->help);
    }
}

void write_fish(FILE *stream)
{
    fputs("function __podsim_command_is\n"
          "    set -l words (commandline -opc)\n"
          "    test \"$words[2]\" = $argv[1]\n"
          "end\n\n"
          "complete -c podsim -n __fish_use_subcommand -l version -d 'Show the version'\n"
          "complete -c podsim -n __fish_use_subcommand -f -a help -d 'Show the options of a "
          "command'\n",
          stream);
    begin(stream, "help", completion_of_commands());
    fputc('\n', stream);
    for (size_t i = 0; commands[i]; i++)
        write_command(stream, commands[i]);
}

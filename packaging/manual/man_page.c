#include "cli/help.h"
#include "packaging/manual/manual.h"

#include <string.h>

/* Text that roff shows as it is, so that it can be pasted into a shell. */
static void write_text(FILE *stream, const char *text)
{
    static const char special[] = "\\-'`^~";
    static const char *const spelt[] = {"\\e", "\\-", "\\(aq", "\\(ga", "\\(ha", "\\(ti"};
    for (const char *next = text; *next; next++) {
        const char *found = strchr(special, *next);
        if (*next == '.' && (next == text || next[-1] == '\n'))
            fputs("\\&", stream);
        if (found)
            fputs(spelt[found - special], stream);
        else
            fputc(*next, stream);
    }
}

static void write_between(FILE *stream, const char *before, const char *text, const char *after)
{
    fputs(before, stream);
    write_text(stream, text);
    fputs(after, stream);
}

static void write_options(FILE *stream, const struct option *option)
{
    for (; option && option->name; option++) {
        write_between(stream, ".TP\n\\fB\\-\\-", option->name, "\\fR");
        if (option->value)
            write_between(stream, " \\fI", option->value, "\\fR");
        write_between(stream, option->repeats ? "...\n" : "\n", option->help, "\n");
    }
}

static void write_command(FILE *stream, const struct command *command)
{
    write_between(stream, ".SS podsim ", command->name, " ");
    write_between(stream, "", command->usage, "\n");
    write_between(stream, "", command->summary, ".\n");
    if (command->description)
        write_between(stream, ".PP\n", command->description, "");
    write_options(stream, command->options);
    fputs(".PP\n.EX\n", stream);
    for (size_t i = 0; i < MAX_EXAMPLES && command->examples[i].words; i++) {
        write_between(stream, "# ", command->examples[i].effect, "\n");
        write_between(stream, "podsim ", command->examples[i].words, "\n");
    }
    fputs(".EE\n", stream);
}

static const char opening[] =
    ".TH PODSIM 1 \"\" \"podsim " PODSIM_VERSION "\" \"User Commands\"\n"
    ".nh\n.ad l\n"
    ".SH NAME\npodsim \\- simulate TPU pods: their jobs, faults, links and collectives\n"
    ".SH SYNOPSIS\n"
    "\\fBpodsim\\fR \\fICOMMAND\\fR [\\fIOPTIONS\\fR]\n.br\n"
    "\\fBpodsim help\\fR [\\fICOMMAND\\fR]\n.br\n"
    "\\fBpodsim \\-\\-version\\fR\n"
    ".SH DESCRIPTION\n"
    "Real selection, queueing and collective algorithms run against simulated chips\n"
    "and links.\n"
    "A scenario, which is a JSON file, describes the pods, the jobs and the faults;\n"
    "\\fBpodsim init\\fR writes one to start from.\n"
    "The same input and seed give the same bytes.\n"
    ".SH OPTIONS\n"
    "A value follows its option after a space or an equals sign.\n"
    "An option shown with dots may be repeated.\n"
    "Every command takes these:\n";

static const char closing[] =
    ".SH ENVIRONMENT\n"
    ".TP\n.B NO_COLOR\nturns off styles on a terminal\n"
    ".TP\n.B PODSIM_DEBUG\nshows what SimGrid prints\n"
    ".SH FILES\nThese are below the prefix of the installation, such as /usr.\n"
    ".TP\n.I share/doc/podsim/\n"
    "the manual and the examples; docs/reference.md has every key and metric\n"
    ".TP\n.I share/podsim/scenario.schema.json\nthe JSON Schema of a scenario\n"
    ".SH SEE ALSO\n.BR podsim-results (5)\n";

void write_man_page(FILE *stream)
{
    fputs(opening, stream);
    write_options(stream, common_options);
    fputs(".SH COMMANDS\n", stream);
    for (size_t i = 0; commands[i]; i++)
        write_command(stream, commands[i]);
    fputs(".SH EXIT STATUS\n", stream);
    for (int status = 0; exit_meanings[status]; status++) {
        fprintf(stream, ".TP\n.B %d\n", status);
        write_between(stream, "", exit_meanings[status], "\n");
    }
    fputs(closing, stream);
}

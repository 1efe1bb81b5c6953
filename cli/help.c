#include "cli/help.h"

#include "support/columns.h"
#include "support/quantity.h"

const char *const exit_meanings[] = {
    [EXIT_DONE] = "done",
    [EXIT_ANSWER_IS_NO] = "the answer is no, as when an expectation is missed",
    [EXIT_BAD_INPUT] = "bad input",
    [EXIT_INTERNAL_ERROR] = "podsim failed: I/O, memory or a bug",
    [EXIT_POLICY_FAILED] =
        "your own policy or algorithm crashed, stalled or made an illegal decision",
    NULL,
};

void help_overview(FILE *stream)
{
    fputs("podsim simulates TPU pods: their jobs, faults, links and collectives.\n\n"
          "Usage: podsim COMMAND [OPTIONS]\n",
          stream);
    print_heading("Commands", stream);
    struct columns table = {.indent = 2};
    for (size_t i = 0; commands[i]; i++)
        ROW(&table, STYLE_PLAIN, commands[i]->name, commands[i]->summary);
    columns_print(&table, stream);
    fputs("\n`podsim help COMMAND` shows a command's options, with examples. Every command\n"
          "takes --json. `podsim --version` shows the version.\n\n"
          "Start with `podsim init`. The manual begins at README.md, which the Debian\n"
          "package puts in /usr/share/doc/podsim/.\n",
          stream);

    print_heading("Exit status", stream);
    for (int status = 0; exit_meanings[status]; status++)
        fprintf(stream, "  %d  %s\n", status, exit_meanings[status]);
}

static void list_options(struct columns *table, const struct option *option)
{
    for (; option && option->name; option++) {
        struct short_text spelling =
            show_format("--%s %s%s", option->name, option->value ? option->value : "",
                        option->repeats ? "..." : "");
        ROW(table, STYLE_PLAIN, spelling.text, option->help);
    }
}

void help_command(const struct command *command, FILE *stream)
{
    fprintf(stream, "Usage: podsim %s %s\n\n%s\n", command->name, command->usage, command->summary);
    if (command->description)
        fprintf(stream, "\n%s", command->description);

    print_heading("Options", stream);
    struct columns table = {.indent = 2};
    list_options(&table, command->options);
    list_options(&table, common_options);
    columns_print(&table, stream);

    print_heading("Examples", stream);
    for (size_t i = 0; i < MAX_EXAMPLES && command->examples[i].words; i++) {
        print_styled(stream, STYLE_DIM, "  # %s\n", command->examples[i].effect);
        fprintf(stream, "  podsim %s\n", command->examples[i].words);
    }
}

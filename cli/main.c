#include "cli/commands.h"
#include "cli/common/overwrite_guard.h"
#include "cli/help.h"
#include "support/sanitize.h"

#include <errno.h>
#include <string.h>

static bool check_operands(const struct command *command, const struct words *operands,
                           struct podsim_error *err)
{
    if (operands->count < (size_t)command->min_operands)
        return podsim_fail(err, PODSIM_INVALID, "%s needs more; the usage is: podsim %s %s",
                           command->name, command->name, command->usage);
    if (command->max_operands != ANY_NUMBER && operands->count > (size_t)command->max_operands)
        return podsim_fail(err, PODSIM_INVALID, "unexpected \"%s\"; the usage is: podsim %s %s",
                           sanitize(operands->items[command->max_operands]).text, command->name,
                           command->usage);
    return true;
}

static enum exit_status run_command(const struct command *command, char *const *words,
                                    struct podsim_error *err)
{
    struct arguments arguments;
    enum exit_status status = EXIT_BAD_INPUT;
    bool parsed = arguments_parse(command->options, words, &arguments, err);
    if (parsed && option_given(&arguments, "help")) {
        help_command(command, stdout);
        status = EXIT_DONE;
    } else if (parsed && check_operands(command, &arguments.operands, err) &&
               (command->takes_names || guard_operands(&arguments, err)) &&
               guard_options(&arguments, err)) {
        status = command->run(&arguments, err);
    }
    arguments_release(&arguments);
    return status;
}

static bool asks_for_help(const char *word)
{
    return strcmp(word, "help") == 0 || strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
}

/* `topic` may be NULL. */
static bool give_help(const char *topic, struct podsim_error *err)
{
    if (!topic || asks_for_help(topic)) {
        help_overview(stdout);
        return true;
    }
    const struct command *command = command_named(topic, err);
    if (command)
        help_command(command, stdout);
    return command;
}

static enum exit_status dispatch(char *const *words, struct podsim_error *err)
{
    if (asks_for_help(words[0]))
        return exit_status_of(give_help(words[1], err), err);
    if (strcmp(words[0], "--version") == 0) {
        puts("podsim " PODSIM_VERSION);
        return EXIT_DONE;
    }
    if (words[0][0] == '-') {
        podsim_fail(err, PODSIM_INVALID, "the command comes before %s; --help lists the commands",
                    sanitize(words[0]).text);
        return EXIT_BAD_INPUT;
    }
    const struct command *command = command_named(words[0], err);
    return command ? run_command(command, words + 1, err) : EXIT_BAD_INPUT;
}

int main(int count, char **words)
{
    if (count < 2) {
        help_overview(stderr);
        return EXIT_BAD_INPUT;
    }
    struct podsim_error err = {0};
    enum exit_status status = dispatch(words + 1, &err);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        fprintf(stderr, "podsim: cannot write to standard output: %s\n", strerror(errno));
        status = EXIT_INTERNAL_ERROR;
    }
    if (status != EXIT_DONE && *err.message)
        fprintf(stderr, "podsim: %s\n", err.message);
    stdout = stderr; /* for what plug-ins print as they are unloaded */
    return (int)status;
}

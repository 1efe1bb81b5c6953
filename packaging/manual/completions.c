/* What a value may be, going by the word that stands for it in the help. */
#include "cli/collective/query.h"
#include "cli/common/bundle.h"
#include "models/device_model.h"
#include "packaging/manual/manual.h"
#include "podsim/collective.h"
#include "support/names.h"

#include <string.h>

static void add_word(struct completion *completion, const char *word)
{
    size_t used = strlen(completion->words);
    snprintf(completion->words + used, sizeof completion->words - used, " %s", word);
    completion->kind = COMPLETION_WORDS;
}

static void add_words(struct completion *completion, const char *const *words)
{
    for (; *words; words++)
        add_word(completion, *words);
}

static void add_examples(struct completion *completion)
{
    struct bundled_examples examples = bundle_examples();
    for (size_t i = 0; i < examples.count; i++)
        add_word(completion, examples.items[i].name);
    bundle_release(&examples);
}

static struct completion completion_for_placeholder(const char *text)
{
    static const char *const files[] = {"FILE", "SCENARIO", "CSV", "CMD"};
    struct completion completion = {
        starts_with(text, "DIR") ? COMPLETION_FOLDERS : COMPLETION_NOTHING, ""};
    for (size_t i = 0; i < LENGTH(files); i++)
        if (starts_with(text, files[i]))
            completion.kind = COMPLETION_FILES;
    for (int i = 0; starts_with(text, "OP ") && i < PODSIM_OPERATIONS; i++)
        add_word(&completion, podsim_operation_name((enum podsim_operation)i));
    if (starts_with(text, "[EXAMPLE]"))
        add_examples(&completion);
    return completion;
}

struct completion completion_for_option(const struct option *option)
{
    const char *name = option->name;
    struct completion completion = completion_for_placeholder(option->value ? option->value : "");
    if (strcmp(name, "device") == 0)
        add_words(&completion, device_model_names());
    if (strcmp(name, "backend") == 0)
        add_words(&completion, backend_names);
    if (strcmp(name, "fabric") == 0)
        add_words(&completion, fabric_names);
    if (strcmp(name, "algorithm") == 0)
        add_words(&completion, (const char *const[]){"auto", "all", NULL});
    for (size_t i = 0; strcmp(name, "algorithm") == 0 && podsim_algorithm_at(i); i++)
        add_word(&completion, podsim_algorithm_at(i)->name);
    for (int i = 0; strcmp(name, "dtype") == 0 && i < PODSIM_TYPES; i++)
        add_word(&completion, podsim_type_name((enum podsim_type)i));
    for (int i = 0; strcmp(name, "reduce") == 0 && i < PODSIM_REDUCTIONS; i++)
        add_word(&completion, podsim_reduction_name((enum podsim_reduction)i));
    return completion;
}

struct completion completion_for_operands(const struct command *command)
{
    struct completion completion = completion_for_placeholder(command->usage);
    if (strcmp(command->name, "devices") == 0)
        add_words(&completion, device_model_names());
    return completion;
}

struct completion completion_of_commands(void)
{
    struct completion completion = {0};
    for (size_t i = 0; commands[i]; i++)
        add_word(&completion, commands[i]->name);
    return completion;
}

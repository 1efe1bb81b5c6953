/* What a value may be, going by the word that stands for it in the help. */
#include "cli/bundle.h"
#include "cli/collective/query.h"
#include "models/device_model.h"
#include "packaging/manual/manual.h"
#include "podsim/collective.h"
#include "support/names.h"

#include <string.h>

static void add_word(struct offer *offer, const char *word)
{
    size_t used = strlen(offer->words);
    snprintf(offer->words + used, sizeof offer->words - used, " %s", word);
    offer->kind = OFFER_WORDS;
}

static void add_words(struct offer *offer, const char *const *words)
{
    for (; *words; words++)
        add_word(offer, *words);
}

static void add_examples(struct offer *offer)
{
    struct bundled_examples examples = bundle_examples();
    for (size_t i = 0; i < examples.count; i++)
        add_word(offer, examples.items[i].name);
    bundle_release(&examples);
}

static struct offer offer_for_placeholder(const char *text)
{
    static const char *const files[] = {"FILE", "SCENARIO", "CSV", "CMD"};
    struct offer offer = {starts_with(text, "DIR") ? OFFER_FOLDERS : OFFER_NOTHING, ""};
    for (size_t i = 0; i < LENGTH(files); i++)
        if (starts_with(text, files[i]))
            offer.kind = OFFER_FILES;
    for (int i = 0; starts_with(text, "OP ") && i < PODSIM_OPERATIONS; i++)
        add_word(&offer, podsim_operation_name((enum podsim_operation)i));
    if (starts_with(text, "[EXAMPLE]"))
        add_examples(&offer);
    return offer;
}

struct offer offer_for_option(const struct option *option)
{
    const char *name = option->name;
    struct offer offer = offer_for_placeholder(option->value ? option->value : "");
    if (strcmp(name, "device") == 0)
        add_words(&offer, device_model_names());
    if (strcmp(name, "backend") == 0)
        add_words(&offer, backend_names);
    if (strcmp(name, "fabric") == 0)
        add_words(&offer, fabric_names);
    if (strcmp(name, "algorithm") == 0)
        add_words(&offer, (const char *const[]){"auto", "all", NULL});
    for (size_t i = 0; strcmp(name, "algorithm") == 0 && podsim_algorithm_at(i); i++)
        add_word(&offer, podsim_algorithm_at(i)->name);
    for (int i = 0; strcmp(name, "dtype") == 0 && i < PODSIM_TYPES; i++)
        add_word(&offer, podsim_type_name((enum podsim_type)i));
    for (int i = 0; strcmp(name, "reduce") == 0 && i < PODSIM_REDUCTIONS; i++)
        add_word(&offer, podsim_reduction_name((enum podsim_reduction)i));
    return offer;
}

struct offer offer_for_operands(const struct command *command)
{
    struct offer offer = offer_for_placeholder(command->usage);
    if (strcmp(command->name, "devices") == 0)
        add_words(&offer, device_model_names());
    return offer;
}

struct offer offer_of_commands(void)
{
    struct offer offer = {0};
    for (size_t i = 0; commands[i]; i++)
        add_word(&offer, commands[i]->name);
    return offer;
}

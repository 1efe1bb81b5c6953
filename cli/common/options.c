/* Not argp, popt or GOption: they refuse --Ramp_Time and -5, take --json as another option's value,
 * and cannot suggest a flag. */
#include "cli/common/options.h"

#include "support/names.h"
#include "support/quantity.h"
#include "support/sanitize.h"

#include <ctype.h>
#include <glib.h>
#include <stdlib.h>
#include <string.h>

const struct option common_options[] = {
    {"json", .help = "print one JSON document"},
    {"help", .help = "show this help"},
    {0},
};

static void add_options(struct arguments *arguments, const struct option *options)
{
    for (; options && options->name; options++)
        APPEND(arguments->options, (struct given_option){.option = options});
}

static struct given_option *find_option(const struct arguments *arguments, const char *name)
{
    for (size_t i = 0; i < arguments->options.count; i++)
        if (same_name(arguments->options.items[i].option->name, name))
            return &arguments->options.items[i];
    return NULL;
}

static bool refuse_unknown(const struct arguments *arguments, const char *word,
                           struct podsim_error *err)
{
    g_autofree const char **names = allocate(arguments->options.count + 1, sizeof *names);
    for (size_t i = 0; i < arguments->options.count; i++)
        names[i] = arguments->options.items[i].option->name;
    const char *nearest = nearest_name(names, word);
    if (nearest)
        return podsim_fail(err, PODSIM_INVALID, "unknown option %s; did you mean --%s?",
                           sanitize(word).text, nearest);
    return podsim_fail(err, PODSIM_INVALID, "unknown option %s; --help lists them",
                       sanitize(word).text);
}

static int values_wanted(const struct option *option)
{
    int count = option->value != NULL;
    for (const char *next = option->value; next && *next; next++)
        count += *next == ' ';
    return count;
}

static bool is_long_option(const char *word)
{
    return strncmp(word, "--", 2) == 0;
}

static bool is_blank(const char *word)
{
    return !word[strspn(word, " \t\n")];
}

/* `attached` is what followed an '=', or NULL. Moves `rest` past the words that it takes. */
static bool take_values(struct given_option *given, const char *attached, char *const **rest,
                        struct podsim_error *err)
{
    const struct option *option = given->option;
    size_t first = given->values.count;
    if (first > 0 && !option->repeats)
        return podsim_fail(err, PODSIM_INVALID, "--%s is given twice; keep one", option->name);
    if (attached && !option->value)
        return podsim_fail(err, PODSIM_INVALID, "--%s takes no value", option->name);
    if (attached || !option->value)
        APPEND(given->values, attached ? attached : "");
    for (int taken = attached != NULL; taken < values_wanted(option); taken++) {
        if (!**rest || is_long_option(**rest))
            return podsim_fail(err, PODSIM_INVALID, "--%s lacks a value; write --%s %s",
                               option->name, option->name, option->value);
        APPEND(given->values, *(*rest)++);
    }
    for (size_t i = first; option->value && i < given->values.count; i++)
        if (is_blank(given->values.items[i]))
            return podsim_fail(err, PODSIM_INVALID, "--%s: must not be empty", option->name);
    return true;
}

static bool take_option(struct arguments *arguments, const char *word, char *const **rest,
                        struct podsim_error *err)
{
    if (strcmp(word, "-h") == 0)
        word = "--help";
    const char *equals = strchr(word, '=');
    g_autofree char *name = g_strndup(word, strcspn(word, "="));
    struct given_option *given = is_long_option(name) ? find_option(arguments, name) : NULL;
    return given ? take_values(given, equals ? equals + 1 : NULL, rest, err)
                 : refuse_unknown(arguments, name, err);
}

bool arguments_parse(const struct option *options, char *const *words, struct arguments *out,
                     struct podsim_error *err)
{
    *out = (struct arguments){0};
    add_options(out, options);
    add_options(out, common_options);
    for (bool options_ended = false; *words;) {
        const char *word = *words++;
        if (options_ended || word[0] != '-' || !word[1] || isdigit((unsigned char)word[1]))
            APPEND(out->operands, word);
        else if (strcmp(word, "--") == 0)
            options_ended = true;
        else if (!take_option(out, word, &words, err))
            return false;
    }
    return true;
}

void arguments_release(struct arguments *arguments)
{
    for (size_t i = 0; i < arguments->options.count; i++)
        free(arguments->options.items[i].values.items);
    free(arguments->options.items);
    free(arguments->operands.items);
    *arguments = (struct arguments){0};
}

struct words option_values(const struct arguments *arguments, const char *name)
{
    const struct given_option *given = find_option(arguments, name);
    return given ? given->values : (struct words){0};
}

bool option_given(const struct arguments *arguments, const char *name)
{
    return option_values(arguments, name).count > 0;
}

const char *option_value(const struct arguments *arguments, const char *name)
{
    struct words values = option_values(arguments, name);
    return values.count > 0 ? values.items[0] : NULL;
}

bool option_integer(const struct arguments *arguments, const char *name, long long min,
                    long long max, long long *out, struct podsim_error *err)
{
    const char *text = option_value(arguments, name);
    return !text || parse_integer(text, min, max, out, err) || fail_at(err, "--%s", name);
}

#include "analysis/study/shell.h"
#include "cli/common/command.h"
#include "cli/common/publish.h"
#include "cli/exercise_file.h"
#include "support/document.h"
#include "support/names.h"
#include "support/sanitize.h"

#include <limits.h>
#include <math.h>
#include <string.h>
#include <sys/wait.h>

struct sitting {
    const char *scenario;
    long long seed;
    struct exercise exercise;
    double given;    /* the student's answer, or NaN */
    double expected; /* the simulated one, or NaN */
};

static const enum quantity quantities[] = {[ANSWER_TIME] = QUANTITY_TIME,
                                           [ANSWER_SIZE] = QUANTITY_SIZE,
                                           [ANSWER_FRACTION] = QUANTITY_FRACTION};

static bool read_answer(const char *text, struct sitting *sitting, struct podsim_error *err)
{
    enum answer_unit unit = sitting->exercise.unit;
    return (unit == ANSWER_NUMBER ? parse_number(text, &sitting->given, err)
                                  : parse_quantity(text, quantities[unit], &sitting->given, err)) ||
           fail_at(err, "--answer");
}

static struct short_text show_answer(double value, enum answer_unit unit)
{
    return unit == ANSWER_NUMBER ? show_format("%.5g", value)
                                 : show_quantity(value, quantities[unit]);
}

/* What follows "podsim" in the command that simulates the student's case. */
static GPtrArray *command_words(const struct sitting *sitting)
{
    GPtrArray *words = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(words, g_strdup(sitting->exercise.command));
    g_ptr_array_add(words,
                    g_strconcat(*sitting->scenario == '-' ? "./" : "", sitting->scenario, NULL));
    g_ptr_array_add(words, g_strdup_printf("--seed=%lld", sitting->seed));
    for (size_t i = 0; i < sitting->exercise.settings->len; i++)
        g_ptr_array_add(words, g_strconcat("--set=", sitting->exercise.settings->pdata[i], NULL));
    return words;
}

static char *command_line(const struct sitting *sitting)
{
    g_autoptr(GPtrArray) words = command_words(sitting);
    GString *line = g_string_new("podsim");
    for (size_t i = 0; i < words->len; i++)
        shell_append_word(line, words->pdata[i]);
    return g_string_free(line, FALSE);
}

/* That very command is run, so the mark cannot differ from what the student sees. */
static json_t *simulate(const struct sitting *sitting, struct podsim_error *err)
{
    g_autoptr(GPtrArray) words = command_words(sitting);
    g_ptr_array_insert(words, 0, g_strdup("/proc/self/exe"));
    g_ptr_array_add(words, g_strdup("--json"));
    g_ptr_array_add(words, NULL);
    g_autofree char *output = NULL;
    int status = -1;
    bool exited = g_spawn_sync(NULL, (char **)words->pdata, NULL, G_SPAWN_DEFAULT, NULL, NULL,
                               &output, NULL, &status, NULL) &&
                  WIFEXITED(status);
    if (exited && WEXITSTATUS(status) <= EXIT_ANSWER_IS_NO)
        return document_parse(output, strlen(output), "its results", err);
    podsim_fail(err, exited && WEXITSTATUS(status) == EXIT_BAD_INPUT ? PODSIM_INVALID : PODSIM_IO,
                "%s: its case for seed %lld could not be simulated",
                sanitize_path(sitting->exercise.file).text, sitting->seed);
    return NULL;
}

static const json_t *value_at(const json_t *json, const char *path)
{
    g_auto(GStrv) keys = g_strsplit(path, ".", -1);
    for (char **key = keys; *key; key++) {
        guint64 index = 0;
        bool is_item =
            json_is_array(json) && g_ascii_string_to_unsigned(*key, 10, 0, INT_MAX, &index, NULL);
        json = is_item ? json_array_get(json, index) : json_object_get(json, *key);
    }
    return json;
}

static bool solve(struct sitting *sitting, struct podsim_error *err)
{
    const struct exercise *exercise = &sitting->exercise;
    json_auto_t *results = simulate(sitting, err);
    const json_t *value = value_at(results, exercise->answer);
    struct field root = field_root(exercise->document, exercise->file, err);
    sitting->expected = json_number_value(value);
    return results &&
           (json_is_number(value) ||
            field_fail(field_key(&root, "answer"), "podsim %s --json has no number at %s",
                       exercise->command, sanitize(exercise->answer).text));
}

static bool is_right(const struct sitting *sitting)
{
    return fabs(sitting->given - sitting->expected) <=
           (sitting->exercise.within + 1e-9) * fabs(sitting->expected);
}

static json_t *sitting_document(const struct sitting *sitting)
{
    const struct exercise *exercise = &sitting->exercise;
    g_autofree char *line = command_line(sitting);
    g_autofree char *command = g_utf8_make_valid(line, -1);
    return checked(
        json_pack("{s:i, s:I, s:s, s:O, s:s, s:f, s:o, s:o, s:o}", "format", EXERCISE_FORMAT,
                  "seed", (json_int_t)sitting->seed, "question", exercise->question, "values",
                  exercise->values, "command", command, "within", exercise->within, "expected",
                  json_finite(sitting->expected), "answer", json_finite(sitting->given), "right",
                  isnan(sitting->given) ? json_null() : json_boolean(is_right(sitting))));
}

static void print_sitting(const struct sitting *sitting)
{
    static const char *const forms[] = {
        [ANSWER_NUMBER] = "a plain number",
        [ANSWER_TIME] = "a time, such as 2.5ms or 90min",
        [ANSWER_SIZE] = "a size, such as 3.2GB or 3GiB",
        [ANSWER_FRACTION] = "a share, such as 12.5%",
    };
    const struct exercise *exercise = &sitting->exercise;
    struct short_text within = show_quantity(exercise->within, QUANTITY_FRACTION);
    g_autofree char *line = command_line(sitting);
    printf("%s\n\n", exercise->question);
    if (isnan(sitting->expected)) {
        printf("Give --answer %s. It may be off by %s of the true value.\n", forms[exercise->unit],
               within.text);
        return;
    }
    if (!isnan(sitting->given))
        printf("%s is %s.\n", show_answer(sitting->given, exercise->unit).text,
               is_right(sitting) ? "right" : "wrong");
    printf("The simulation gives %s, as %s of:\n  %s\n",
           show_answer(sitting->expected, exercise->unit).text, exercise->answer, line);
}

static enum exit_status exercise(const struct arguments *arguments, struct podsim_error *err)
{
    struct sitting sitting = {arguments->operands.items[0], 1, .given = NAN, .expected = NAN};
    const char *answer = option_value(arguments, "answer");
    if (!option_integer(arguments, "seed", 0, LLONG_MAX, &sitting.seed, err))
        return EXIT_BAD_INPUT;
    bool sound = exercise_load(sitting.scenario, (uint64_t)sitting.seed, &sitting.exercise, err) &&
                 (!answer || read_answer(answer, &sitting, err)) &&
                 (!(answer || option_given(arguments, "solve")) || solve(&sitting, err));
    if (sound && option_given(arguments, "json"))
        print_document(sitting_document(&sitting));
    else if (sound)
        print_sitting(&sitting);
    bool is_wrong = sound && answer && !is_right(&sitting);
    exercise_release(&sitting.exercise);
    return is_wrong ? EXIT_ANSWER_IS_NO : exit_status_of(sound, err);
}

static const struct option options[] = {
    {"seed", "N", .help = "the student's number, which draws the values; 1 by default"},
    {"answer", "VALUE", .help = "mark this answer against the simulation"},
    {"solve", .help = "show the simulation's answer"},
    {0},
};

const struct command exercise_command = {
    .name = "exercise",
    .usage = "SCENARIO [OPTIONS]",
    .summary = "Set a lesson's exercise for one student, or mark the answer",
    .description =
        "The exercise of NAME.json is NAME.exercise.json beside it, and podsim init writes\n"
        "both. The exit status is 1 for a wrong answer.\n",
    .min_operands = 1,
    .max_operands = 1,
    .options = options,
    .examples = {{"exercise backfill.json --seed 20417", "show this student's question"},
                 {"exercise backfill.json --seed 20417 --answer 35min --json", "mark an answer"}},
    .run = exercise,
};

#include "cli/exercise_file.h"

#include "support/document.h"
#include "support/keys.h"
#include "support/memory.h"
#include "support/sanitize.h"
#include "support/table.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_ITEMS = 1000 };

static bool draw_from_range(struct field range, uint64_t luck, json_t **out)
{
    struct field from_field = field_key(&range, "from");
    struct field to_field = field_key(&range, "to");
    int from = 0;
    int to = 0;
    if (!field_object(range, NAMES("from", "to")) || !field_require(from_field) ||
        !field_require(to_field) || !field_int(from_field, 0, INT_MAX, &from) ||
        !field_int(to_field, from, INT_MAX, &to))
        return false;
    *out = json_integer(from + (json_int_t)(luck % ((uint64_t)(to - from) + 1)));
    return true;
}

static bool draw_from_list(struct field list, uint64_t luck, json_t **out)
{
    size_t count = json_array_size(list.json);
    if (count == 0)
        return field_fail(list, "must be a list of values, or a range: {\"from\": 1, \"to\": 9}");
    for (size_t i = 0; i < count; i++) {
        struct field item = field_item(&list, i);
        if (!json_is_string(item.json) && !json_is_number(item.json))
            return field_mistyped(item, "a text or a number");
    }
    *out = json_incref(json_array_get(list.json, luck % count));
    return true;
}

/* A value depends on the seed and on its own name, so adding one leaves the others alone. */
static bool draw_values(struct field draws, uint64_t seed, json_t *values)
{
    if (draws.json && !json_is_object(draws.json))
        return field_mistyped(draws, "an object");
    for (void *at = json_object_iter(draws.json); at; at = json_object_iter_next(draws.json, at)) {
        const char *name = json_object_iter_key(at);
        struct field draw = {json_object_iter_value(at), &draws, name, .err = draws.err};
        uint64_t luck = hash_mix(hash_bytes(hash_mix(seed), name, strlen(name)));
        json_t *value = NULL;
        if (strcmp(name, "note") == 0)
            continue;
        if (!(json_is_object(draw.json) ? draw_from_range : draw_from_list)(draw, luck, &value))
            return false;
        put(values, name, value);
    }
    return true;
}

/* Replaces each {NAME}. Other braces stay, since a setting's value may be JSON. */
static char *fill_in(struct field field, json_t *values, json_t *used)
{
    const char *text = NULL;
    if (!field_require(field) || !field_text(field, &text))
        return NULL;
    g_autoptr(GString) filled = g_string_new(NULL);
    for (const char *next = text; *next; next++) {
        size_t length = *next == '{' ? strcspn(next + 1, "{}\"") : 0;
        if (length == 0 || next[length + 1] != '}') {
            g_string_append_c(filled, *next);
            continue;
        }
        g_autofree char *name = g_strndup(next + 1, length);
        json_t *value = json_object_get(values, name);
        if (!value) {
            field_fail(field, "{%s} is not in draw", sanitize(name).text);
            return NULL;
        }
        g_string_append(filled, json_is_string(value) ? json_string_value(value)
                                                      : show_exact(json_number_value(value)).text);
        json_object_set(used, name, value);
        next += length + 1;
    }
    return g_strdup(filled->str);
}

/* A value that reached only the question would give every student the same answer. */
static bool fill_texts(const struct field *root, struct exercise *exercise)
{
    json_auto_t *used = checked(json_object());
    struct field settings = field_key(root, "set");
    if (!field_array(settings, MAX_ITEMS))
        return false;
    for (size_t i = 0; i < json_array_size(settings.json); i++) {
        char *setting = fill_in(field_item(&settings, i), exercise->values, used);
        if (!setting)
            return false;
        g_ptr_array_add(exercise->settings, setting);
    }
    for (void *at = json_object_iter(exercise->values); at;
         at = json_object_iter_next(exercise->values, at))
        if (!json_object_get(used, json_object_iter_key(at)))
            return field_fail(settings, "no setting uses {%s}",
                              sanitize(json_object_iter_key(at)).text);
    exercise->question = fill_in(field_key(root, "question"), exercise->values, used);
    return exercise->question != NULL;
}

static bool read_marking(const struct field *root, struct exercise *exercise)
{
    static const char *const commands[] = {"run", "step", NULL};
    int command = 0;
    int unit = ANSWER_NUMBER;
    exercise->within = 0.01;
    bool sound = field_choice(field_key(root, "command"), commands, "command", &command) &&
                 field_require(field_key(root, "answer")) &&
                 field_text(field_key(root, "answer"), &exercise->answer) &&
                 field_choice(field_key(root, "unit"), NAMES("number", "time", "size", "fraction"),
                              "unit", &unit) &&
                 field_quantity(field_key(root, "within"), QUANTITY_FRACTION, &exercise->within);
    exercise->command = commands[command];
    exercise->unit = (enum answer_unit)unit;
    return sound;
}

static char *exercise_path(const char *scenario)
{
    static const char ending[] = ".exercise.json";
    if (g_str_has_suffix(scenario, ending))
        return NULL;
    size_t stem = strlen(scenario) - (g_str_has_suffix(scenario, ".json") ? strlen(".json") : 0);
    return format_text("%.*s%s", (int)stem, scenario, ending);
}

bool exercise_load(const char *scenario, uint64_t seed, struct exercise *out,
                   struct podsim_error *err)
{
    *out = (struct exercise){.file = exercise_path(scenario),
                             .values = checked(json_object()),
                             .settings = g_ptr_array_new_with_free_func(g_free)};
    if (!out->file || !g_file_test(scenario, G_FILE_TEST_IS_REGULAR))
        return podsim_fail(err, PODSIM_INVALID,
                           "%s: is no lesson's scenario; podsim init backfill writes one, as "
                           "backfill.json",
                           sanitize_path(scenario).text);
    out->document = document_load(out->file, err);
    struct field root = field_root(out->document, out->file, err);
    return out->document && field_format(&root, EXERCISE_FORMAT) &&
           field_object(root, NAMES("format", "question", "draw", "set", "command", "answer",
                                    "unit", "within")) &&
           draw_values(field_key(&root, "draw"), seed, out->values) && fill_texts(&root, out) &&
           read_marking(&root, out);
}

void exercise_release(struct exercise *exercise)
{
    free(exercise->file);
    json_decref(exercise->document);
    json_decref(exercise->values);
    g_free(exercise->question);
    g_ptr_array_unref(exercise->settings);
}

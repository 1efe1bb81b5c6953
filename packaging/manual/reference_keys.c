/* The scenario's keys in Markdown: a section for each object, named by the first path to it. */
#include "cli/schema/values.h"
#include "packaging/manual/manual.h"
#include "sim/scenario/expect_keys.h"
#include "sim/scenario/job_keys.h"
#include "sim/scenario/scenario.h"
#include "support/names.h"

#include <glib.h>
#include <string.h>

enum {
    SMALL_OBJECT = 3, /* with no more keys, it is listed under the key that holds it */
    FEW_CHOICES = 4,  /* longer lists are written only once */
};

struct section {
    const struct key_table *table;
    char *title;
    bool is_written;
};

struct reference {
    FILE *stream;
    GPtrArray *sections;
    GHashTable *written; /* the lists of choices, and the small objects, that are explained */
};

static struct key_list keys_of(const struct key_table *table)
{
    struct key_list keys;
    keys_list(table, ANY_PLACE, &keys);
    return keys;
}

/* The object that the key holds, or of which it holds a list. NULL if there is none. */
static const struct key_table *object_of(const struct key_spec *key)
{
    /* These two have readers of their own, so their rows name no table. */
    if (key == keys_find(&scenario_keys, "jobs"))
        return &job_keys;
    if (key == keys_find(&scenario_keys, "expect"))
        return &limit_keys;
    const struct key_table *table = NULL;
    for (; key; key = key->like)
        table = key->table ? key->table : table;
    return table;
}

static bool is_small(const struct key_table *table)
{
    struct key_list keys = keys_of(table);
    for (size_t i = 0; i < keys.count; i++)
        if (object_of(keys.items[i]))
            return false;
    return keys.count <= SMALL_OBJECT;
}

static struct section *section_of(const struct reference *reference, const struct key_table *table)
{
    for (size_t i = 0; i < reference->sections->len; i++) {
        struct section *section = reference->sections->pdata[i];
        if (section->table == table)
            return section;
    }
    return NULL;
}

static void add_section(struct reference *reference, const struct key_table *table,
                        const char *path, const char *name)
{
    struct section *section = g_new0(struct section, 1);
    section->table = table;
    section->title = path ? g_strjoin(".", path, name, NULL) : g_strdup(name);
    g_ptr_array_add(reference->sections, section);
}

/* Lists come first, so that the job's keys are those of `jobs` and not of `defaults`. */
static void add_sections_below(struct reference *reference, const struct section *parent)
{
    struct key_list keys = keys_of(parent->table);
    const char *path = parent->table == &scenario_keys ? NULL : parent->title;
    for (int lists = 1; lists >= 0; lists--)
        for (size_t i = 0; i < keys.count; i++) {
            const struct key_spec *key = keys.items[i];
            const struct key_table *table = object_of(key);
            if (table && (key->type == KEY_LIST) == lists && !section_of(reference, table) &&
                !is_small(table))
                add_section(reference, table, path, key->name);
        }
}

static void write_link(FILE *stream, const char *text, const struct section *section)
{
    fprintf(stream, "[`%s`](#", text);
    for (const char *next = section->title; *next; next++)
        if (*next != '.')
            fputc(*next, stream);
    fputc(')', stream);
}

static void write_choices(struct reference *reference, const struct key_spec *key, int indent)
{
    while (key && key->type != KEY_CHOICE)
        key = key->like;
    size_t count = 0;
    while (key && key_choice_at(key, count).name)
        count++;
    const char *first_help = count > 0 ? key_choice_at(key, 0).help : NULL;
    bool is_new =
        key && g_hash_table_add(reference->written, first_help ? (void *)first_help : (void *)key);
    for (size_t i = 0; i < count && (is_new || first_help || count <= FEW_CHOICES); i++) {
        struct key_choice choice = key_choice_at(key, i);
        if (choice.help && is_new) {
            fprintf(reference->stream, "\n%*s- `%s`: ", indent + 2, "", choice.name);
            write_sentence(reference->stream, choice.help);
        } else {
            fprintf(reference->stream, "%s `%s`%s", i == 0 ? " Choices:" : ",", choice.name,
                    i + 1 == count ? "." : "");
        }
    }
}

/* What the key measures, if it needs a unit; otherwise NULL. */
static const char *quantity_of(const struct key_spec *key)
{
    if (key->type == KEY_TIME || key->type == KEY_BYTES)
        return quantity_definition(key->type == KEY_TIME ? QUANTITY_TIME : QUANTITY_SIZE);
    return key->type == KEY_QUANTITY ? quantity_definition(key->unit) : NULL;
}

static void write_key(struct reference *reference, const struct key_spec *key, int indent)
{
    const struct key_table *table = object_of(key);
    const struct section *section = table ? section_of(reference, table) : NULL;
    fprintf(reference->stream, "%*s- ", indent, "");
    if (section)
        write_link(reference->stream, key->name, section);
    else
        fprintf(reference->stream, "`%s`", key->name);
    if (quantity_of(key))
        fprintf(reference->stream, " (%s)", quantity_of(key));
    fputs(": ", reference->stream);
    write_sentence(reference->stream, key->help);
    write_choices(reference, key, indent);

    /* An object without a section is small, or is a second form of a key that has one. */
    const struct key_table *inner = !section ? table : key->table != table ? key->table : NULL;
    struct key_list keys = inner ? keys_of(inner) : (struct key_list){0};
    bool is_new = inner && g_hash_table_add(reference->written, (void *)inner->keys);
    for (size_t i = 0; !is_new && i < keys.count; i++)
        fprintf(reference->stream, "%s `%s`%s", i == 0 ? " As above:" : ",", keys.names[i],
                i + 1 == keys.count ? "." : "");
    fputc('\n', reference->stream);
    for (size_t i = 0; is_new && i < keys.count; i++)
        write_key(reference, keys.items[i], indent + 2);
}

static bool has_key_like(const struct section *section, const struct key_spec *key)
{
    const struct key_spec *own = section ? keys_find(section->table, key->name) : NULL;
    return own && strcmp(own->help, key->help) == 0;
}

/* An earlier section that explains several of these keys in the same words, or NULL. */
static const struct section *find_twin(const struct reference *reference,
                                       const struct key_list *keys)
{
    for (size_t i = 0; i < reference->sections->len; i++) {
        const struct section *section = reference->sections->pdata[i];
        size_t shared = 0;
        for (size_t j = 0; section->is_written && j < keys->count; j++)
            shared += has_key_like(section, keys->items[j]);
        if (shared > SMALL_OBJECT)
            return section;
    }
    return NULL;
}

/* A key has a row for each place that stores it differently, as a chip's `cores` does. */
static bool repeats_earlier_key(const struct key_list *keys, size_t index)
{
    const struct key_spec *first = keys->items[find_name(keys->names, keys->names[index])];
    return first != keys->items[index] && strcmp(first->help, keys->items[index]->help) == 0;
}

static void write_keys(struct reference *reference, const struct key_list *keys)
{
    const struct section *twin = find_twin(reference, keys);
    for (size_t i = 0; i < keys->count; i++)
        if (!has_key_like(twin, keys->items[i]) && !repeats_earlier_key(keys, i))
            write_key(reference, keys->items[i], 0);
    if (!twin)
        return;
    fputs("- As in ", reference->stream);
    write_link(reference->stream, twin->title, twin);
    const char *separator = ":";
    for (size_t i = 0; i < keys->count; i++)
        if (has_key_like(twin, keys->items[i])) {
            fprintf(reference->stream, "%s `%s`", separator, keys->names[i]);
            separator = ",";
        }
    fputs(".\n", reference->stream);
}

static void write_section(struct reference *reference, struct section *section)
{
    bool is_root = section->table == &scenario_keys;
    struct key_list keys = keys_of(section->table);
    add_sections_below(reference, section);
    fprintf(reference->stream, "\n%s %s\n\n", is_root ? "##" : "###", section->title);
    write_keys(reference, &keys);
    section->is_written = true;
    for (size_t i = 0; i < keys.count; i++) {
        struct section *below = section_of(reference, object_of(keys.items[i]));
        if (below && !below->is_written)
            write_section(reference, below);
    }
}

static void destroy_section(void *section)
{
    g_free(((struct section *)section)->title);
    g_free(section);
}

void write_key_reference(FILE *stream)
{
    g_autoptr(GPtrArray) sections = g_ptr_array_new_with_free_func(destroy_section);
    g_autoptr(GHashTable) written = g_hash_table_new(NULL, NULL);
    struct reference reference = {stream, sections, written};
    add_section(&reference, &scenario_keys, NULL, "Keys");
    write_section(&reference, sections->pdata[0]);
}

#include "support/keys.h"

#include "support/limits.h"
#include "support/memory.h"
#include "support/names.h"

#include <assert.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

static void add_key(struct key_list *list, const struct key_spec *key)
{
    assert(list->count < MAX_KEYS);
    list->items[list->count] = key;
    list->names[list->count++] = key->name;
}

static void add_keys(struct key_list *list, const struct key_table *table, unsigned place)
{
    for (const struct key_spec *key = table->keys; key->name || key->type == KEY_GROUP; key++) {
        if (!is_in_place(key->places, place))
            continue;
        if (key->name)
            add_key(list, key);
        else if (key->table)
            add_keys(list, key->table, ANY_PLACE);
        else
            for (size_t i = 0; key->key_at(i); i++)
                add_key(list, key->key_at(i));
    }
}

void keys_list(const struct key_table *table, unsigned place, struct key_list *out)
{
    out->count = 0;
    add_keys(out, table, place);
    out->names[out->count] = NULL;
}

const struct key_spec *keys_find(const struct key_table *table, const char *name)
{
    struct key_list list;
    keys_list(table, ANY_PLACE, &list);
    int index = find_name(list.names, name);
    return index >= 0 ? list.items[index] : NULL;
}

bool keys_check(struct field object, const struct key_table *table, unsigned place)
{
    if (!object.json)
        return true;
    struct key_list list;
    keys_list(table, place, &list);
    return field_object(object, list.names);
}

struct key_choice key_choice_at(const struct key_spec *key, size_t index)
{
    if (key->choice_at)
        return key->choice_at(index);
    const char *name = key->names[index];
    return (struct key_choice){name, name && key->meanings ? key->meanings[index] : NULL};
}

static bool read_choice(struct field field, const struct key_spec *key, int *out)
{
    const char *names[MAX_KEYS + 1];
    for (size_t i = 0; (names[i] = key_choice_at(key, i).name); i++)
        assert(i < MAX_KEYS);
    return field_choice(field, names, key->what, out);
}

static void store_number(const struct key_spec *key, double value, void *member)
{
    enum key_type type = key->type == KEY_LIKE ? key->like->type : key->type;
    if (type == KEY_FLAG)
        *(bool *)member = value != 0;
    else if (type == KEY_INT || type == KEY_CHOICE)
        *(int *)member = (int)value;
    else if (type == KEY_LONG || type == KEY_BYTES)
        memcpy(member, &(long long){(long long)value}, sizeof(long long));
    else
        *(double *)member = value;
}

static bool read_whole(struct field field, const struct key_spec *key, void *out)
{
    long long value = 0;
    if (!field_integer(field, (long long)key->min,
                       key->max < 0x1p63 ? (long long)key->max : LLONG_MAX, &value))
        return false;
    if (key->type == KEY_LONG)
        memcpy(out, &value, sizeof value); /* a double would round it */
    else
        store_number(key, (double)value, out);
    return true;
}

static bool check_range(struct field field, const struct key_spec *key, double value,
                        enum quantity unit)
{
    return key->max == 0 || (value >= key->min && value <= key->max) ||
           field_fail(field, "is out of range; it must be from %s to %s",
                      show_quantity(key->min, unit).text, show_quantity(key->max, unit).text);
}

static bool read_name(struct field field, const char **out)
{
    return field_text(field, out) && (strlen(*out) <= MAX_NAME_BYTES ||
                                      field_fail(field, "is longer than %d bytes", MAX_NAME_BYTES));
}

static bool read_plain(struct field field, const struct key_spec *key, void *out)
{
    switch (key->type) {
    case KEY_FLAG:
        return field_bool(field, out);
    case KEY_INT:
    case KEY_LONG:
    case KEY_COUNT:
        return read_whole(field, key, out);
    case KEY_NUMBER:
        return field_number(field, key->min, key->max, out);
    case KEY_TIME:
        return read_time(field, out);
    case KEY_QUANTITY:
        return field_quantity(field, key->unit, out) &&
               check_range(field, key, *(double *)out, key->unit);
    case KEY_BYTES:
        return field_bytes(field, out) &&
               check_range(field, key, (double)*(uint64_t *)out, QUANTITY_SIZE);
    case KEY_SHAPE:
        return field_shape(field, out);
    case KEY_TEXT:
        return field_text(field, out);
    case KEY_NAME:
        return read_name(field, out);
    case KEY_CHOICE:
        return read_choice(field, key, out);
    default:
        abort(); /* the row lacks its `read` */
    }
}

bool key_read(struct field field, const struct key_spec *key, void *out)
{
    if (key->or_word && field_is(field, key->or_word))
        return true;
    if (key->read)
        return key->read(field, out);
    if (key->type == KEY_LIKE)
        return key_read(field, key->like, out);
    if (key->type == KEY_OBJECT)
        return keys_read(field, key->table, ANY_PLACE, out);
    return !field.json ||
           (read_plain(field, key, out) &&
            (!key->is_positive || *(double *)out > 0 || field_fail(field, "must be above zero")));
}

bool keys_read_one(struct field field, const struct key_table *table, void *out)
{
    return !field.json || key_read(field, keys_find(table, field.key), out);
}

static bool check_value(struct field field, const struct key_spec *key)
{
    if (!field.json)
        return true;
    if (key->type == KEY_OBJECT)
        return keys_check(field, key->table, ANY_PLACE) &&
               keys_store(&field, key->table, ANY_PLACE, NULL);
    void *scratch = allocate(1, key->size);
    bool read = key_read(field, key, scratch);
    free(scratch);
    return read;
}

static bool store_value(struct field field, const struct key_spec *key, void *out)
{
    if (key->is_required && field.parent->json && !field_require(field))
        return false;
    void *member = (char *)out + key->offset;
    if (key->initial != 0)
        store_number(key, key->initial, member);
    return key->size == 0 || key_read(field, key, member);
}

bool keys_store(const struct field *object, const struct key_table *table, unsigned place,
                void *out)
{
    for (const struct key_spec *key = table->keys; key->name || key->type == KEY_GROUP; key++) {
        if ((key->size == 0 && !(key->is_required && out)) || !is_in_place(key->places, place))
            continue;
        struct field field = field_key(object, key->name);
        if (!(out ? store_value(field, key, out) : check_value(field, key)))
            return false;
    }
    return true;
}

static int count_given(const struct field *object, const char *const *keys)
{
    int count = 0;
    for (; *keys; keys++)
        count += field_key(object, *keys).json != NULL;
    return count;
}

static bool check_choice_rule(const struct field *object, const struct key_table *table,
                              const struct key_rule *rule)
{
    struct field field = field_key(object, rule->keys[0]);
    if (!field.json == (rule->kind == RULE_ONLY_IF))
        return true;
    if (!rule->keys[1])
        return field_require(field);
    const struct key_spec *key = keys_find(table, rule->keys[1]);
    struct field chosen = field_key(object, key->name);
    int choice = 0;
    if (!key_read(chosen, key, &choice))
        return false;
    if (rule->kind == RULE_REQUIRED)
        return !chosen.json || !rule->holds(choice) || field_require(field);
    if (rule->holds(choice))
        return true;
    const char *mark = strstr(rule->message, "%s");
    return mark ? field_fail(field, "%.*s%s%s", (int)(mark - rule->message), rule->message,
                             key_choice_at(key, choice).name, mark + 2)
                : field_fail(field, "%s", rule->message);
}

static bool check_rule(const struct field *object, const struct key_table *table,
                       const struct key_rule *rule)
{
    if (rule->kind == RULE_ONLY_IF || rule->kind == RULE_REQUIRED)
        return check_choice_rule(object, table, rule);
    int count = count_given(object, rule->keys);
    if (rule->kind == RULE_EXCLUDES || rule->kind == RULE_NEEDS) {
        struct field first = field_key(object, rule->keys[0]);
        return !first.json || (count > 1) == (rule->kind == RULE_NEEDS) ||
               field_fail(first, "%s", rule->message);
    }
    return count == 1 || rule->kind == (count == 0 ? RULE_AT_MOST_ONE : RULE_AT_LEAST_ONE) ||
           field_fail(*object, "%s", rule->message);
}

bool keys_check_rules(const struct field *object, const struct key_table *table, unsigned place)
{
    for (const struct key_rule *rule = table->rules; object->json && rule && rule->kind; rule++)
        if (is_in_place(rule->places, place) && !check_rule(object, table, rule))
            return false;
    return true;
}

bool keys_read(struct field object, const struct key_table *table, unsigned place, void *out)
{
    return keys_check(object, table, place) && keys_check_rules(&object, table, place) &&
           keys_store(&object, table, place, out);
}

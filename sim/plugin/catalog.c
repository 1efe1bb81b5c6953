#include "sim/plugin/catalog.h"

#include "support/memory.h"
#include "support/names.h"

#include <stdlib.h>

static LIST(const struct user_algorithm *) entries;

const char *algorithm_kind_name(enum algorithm_kind kind)
{
    static const char *const names[] = {"strategy", "placement", "queue policy", "algorithm"};
    return names[kind];
}

static const void *built_in_at(enum algorithm_kind kind, size_t index)
{
    switch (kind) {
    case KIND_STRATEGY:
        return podsim_strategy_at(index);
    case KIND_PLACEMENT:
        return podsim_placement_at(index);
    case KIND_POLICY:
        return podsim_policy_at(index);
    default:
        return podsim_algorithm_at(index);
    }
}

const void *catalog_at(enum algorithm_kind kind, size_t index)
{
    size_t passed = 0;
    for (; built_in_at(kind, passed); passed++)
        if (passed == index)
            return built_in_at(kind, index);
    const struct user_algorithm *entry;
    for (size_t i = 0; (entry = catalog_user_algorithm_at(i)); i++)
        if (entry->kind == kind && passed++ == index)
            return &entry->registered;
    return NULL;
}

const struct user_algorithm *catalog_user_algorithm_at(size_t index)
{
    for (size_t i = 0, passed = 0; i < entries.count; i++)
        if (!entries.items[i]->is_hidden && passed++ == index)
            return entries.items[i];
    return NULL;
}

const struct user_algorithm *catalog_user_algorithm(const void *algorithm)
{
    for (size_t i = 0; i < entries.count; i++)
        if (&entries.items[i]->registered == algorithm)
            return entries.items[i];
    return NULL;
}

bool catalog_add(const struct user_algorithm *entry, struct podsim_error *err)
{
    const char *name = algorithm_name(&entry->registered);
    const void *other;
    for (size_t i = 0; (other = catalog_at(entry->kind, i)); i++) {
        if (!same_name(name, algorithm_name(other)))
            continue;
        const struct user_algorithm *owner = catalog_user_algorithm(other);
        return podsim_fail(err, PODSIM_INVALID, "the name of %s %s clashes with %s%s; rename it",
                           algorithm_kind_name(entry->kind), name, owner ? "" : "the built-in ",
                           owner ? owner->title : algorithm_name(other));
    }
    APPEND(entries, entry);
    return true;
}

/* A stored scenario may name an algorithm that this command line has not added. */
static bool add_hint(struct field field, enum algorithm_kind kind)
{
    if (kind == KIND_POLICY && field_is(field, COMMAND_POLICY))
        return field_fail(field, "this queue policy is a program; give it with --policy-command");
    if (!json_is_string(field.json) || !field.err)
        return false;
    struct podsim_error cause = *field.err;
    return podsim_fail(field.err, cause.status, "%s (--plugin adds your own)", cause.message);
}

struct key_choice catalog_choice_at(enum algorithm_kind kind, size_t index)
{
    if (kind == KIND_COLLECTIVE && index-- == 0)
        return (struct key_choice){"auto", "the one expected to be fastest"};
    const char *const *texts = catalog_at(kind, index);
    return texts ? (struct key_choice){texts[0], texts[1]} : (struct key_choice){0};
}

bool catalog_choose(struct field field, enum algorithm_kind kind, const void **out)
{
    LIST(const char *) names = {0};
    int first = kind == KIND_COLLECTIVE;
    for (size_t i = 0; catalog_choice_at(kind, i).name; i++)
        APPEND(names, catalog_choice_at(kind, i).name);
    APPEND(names, NULL);
    int index = 0;
    bool chosen = field_choice(field, names.items, algorithm_kind_name(kind), &index);
    free(names.items);
    *out = index >= first ? catalog_at(kind, index - first) : NULL;
    return chosen || add_hint(field, kind);
}

/* Lays a job over the defaults, and a variant over its job. */
#include "sim/scenario/readers.h"

/* Ways of saying one thing. Giving one of them replaces an inherited one of the others. */
static const char *const needs[] = {"memory", "chips", "slice", "on", NULL};
static const char *const shaped_needs[] = {"slice", "on", NULL};
static const char *const rounding[] = {"as", NULL};

static bool gives_any(json_t *object, const char *const *keys)
{
    struct field root = field_root(object, NULL, NULL);
    for (; *keys; keys++)
        if (field_key(&root, *keys).json)
            return true;
    return false;
}

static void drop(json_t *object, const char *const *keys)
{
    for (; *keys; keys++)
        if (field_spelling(object, *keys))
            json_object_del(object, field_spelling(object, *keys));
}

static json_t *merge(json_t *under, json_t *over)
{
    /* Two whole models would make a third that nobody described. */
    if (!json_is_object(under) || !json_is_object(over) || transformer_is_complete(over))
        return json_incref(over);
    json_t *merged = checked(json_copy(under));
    if (gives_any(over, distribution_names))
        for (const char *const *name = distribution_names; *name; name++)
            if (!field_spelling(over, *name))
                drop(merged, (const char *const[]){*name, NULL});

    const char *key;
    json_t *value;
    json_object_foreach(over, key, value)
    {
        /* A key that `over` spells twice stays twice, for the reader to refuse. */
        const char *inherited = field_spelling(under, key);
        json_t *beneath = inherited ? json_object_get(merged, inherited) : NULL;
        json_t *based = model_as_base(key, beneath);
        json_t *laid = merge(based ? based : beneath, value);
        json_decref(based);
        if (inherited && !json_object_get(over, inherited))
            json_object_del(merged, inherited);
        json_object_set_new(merged, key, laid);
    }
    return merged;
}

/* Drops the keys that no kind of work has beside `given`. */
static void drop_other_work(json_t *object, const char *given)
{
    for (const struct workload_type *const *type = workload_types; *type; type++)
        for (const char *const *key = (*type)->keys; *key; key++)
            if (!work_keys_agree(given, *key))
                drop(object, (const char *const[]){*key, NULL});
}

json_t *merge_jobs(json_t *under, json_t *over)
{
    if (!under)
        return json_incref(over);
    json_t *inherited = checked(json_copy(under));
    if (gives_any(over, needs))
        drop(inherited, needs);
    if (gives_any(over, shaped_needs))
        drop(inherited, rounding);
    for (const struct workload_type *const *type = workload_types; *type; type++)
        for (const char *const *key = (*type)->keys; *key; key++)
            if (gives_any(over, (const char *const[]){*key, NULL}))
                drop_other_work(inherited, *key);
    json_t *merged = merge(inherited, over);
    json_decref(inherited);
    return merged;
}

#include "sim/scenario/merge.h"

#include "sim/scenario/job_keys.h"
#include "sim/workload/workload_types.h"
#include "support/names.h"

static bool gives(json_t *object, const char *key)
{
    struct field root = field_root(object, NULL, NULL);
    return field_key(&root, key).json;
}

static void drop(json_t *object, const char *key)
{
    if (field_spelling(object, key))
        json_object_del(object, field_spelling(object, key));
}

/* Each of these drops what says the same thing in another way than `over` does. */

static void drop_other_distributions(json_t *inherited, json_t *over)
{
    bool gives_one = false;
    for (const struct key_spec *key = distribution_keys.keys; key->name; key++)
        gives_one = gives_one || gives(over, key->name);
    for (const struct key_spec *key = distribution_keys.keys; gives_one && key->name; key++)
        if (!field_spelling(over, key->name))
            drop(inherited, key->name);
}

static void drop_alternatives(json_t *inherited, json_t *over)
{
    static const char *const sets[][4] = {{"model", "iteration"},
                                          {"concurrency", "trace", "every"}};
    for (size_t set = 0; set < LENGTH(sets); set++)
        for (const char *const *given = sets[set]; *given; given++)
            for (const char *const *other = sets[set]; gives(over, *given) && *other; other++)
                if (other != given)
                    drop(inherited, *other);
}

static void drop_other_needs(json_t *inherited, json_t *over)
{
    const char *const *given = need_names;
    while (*given && !gives(over, *given))
        given++;
    for (const char *const *name = need_names; *given && *name; name++)
        drop(inherited, *name);
    if (gives(over, "slice") || gives(over, "on"))
        drop(inherited, "as");
}

static void drop_other_work(json_t *inherited, json_t *over)
{
    const struct key_spec *given;
    const struct key_spec *other;
    for (size_t i = 0; (given = workload_key_at(i)); i++)
        if (gives(over, given->name))
            for (size_t j = 0; (other = workload_key_at(j)); j++)
                if (field_spelling(inherited, other->name) &&
                    !workload_keys_agree(given->name, other->name))
                    drop(inherited, other->name);
}

json_t *long_form(const char *key, json_t *value)
{
    const char *member = same_name(key, "model")     ? "base"
                         : same_name(key, "program") ? "file"
                                                     : NULL;
    return member && json_is_string(value) ? checked(json_pack("{s:O}", member, value)) : NULL;
}

/* `is_job` is false for the objects within one. */
static json_t *merge(json_t *under, json_t *over, bool is_job)
{
    /* Two whole models would make a third that nobody described. */
    if (!json_is_object(under) || !json_is_object(over) || transformer_is_complete(over))
        return json_incref(over);
    json_t *merged = checked(json_copy(under));
    drop_other_distributions(merged, over);
    if (!is_job)
        drop_alternatives(merged, over);

    const char *key;
    json_t *value;
    json_object_foreach(over, key, value)
    {
        /* A key that `over` spells twice stays twice, for the reader to refuse. */
        const char *inherited = field_spelling(under, key);
        json_t *beneath = inherited ? json_object_get(merged, inherited) : NULL;
        json_t *based = long_form(key, beneath);
        json_t *laid = merge(based ? based : beneath, value, false);
        json_decref(based);
        if (inherited && !json_object_get(over, inherited))
            json_object_del(merged, inherited);
        json_object_set_new(merged, key, laid);
    }
    return merged;
}

json_t *merge_jobs(json_t *under, json_t *over)
{
    if (!under)
        return json_incref(over);
    json_t *inherited = checked(json_copy(under));
    drop_other_needs(inherited, over);
    drop_other_work(inherited, over);
    json_t *merged = merge(inherited, over, true);
    json_decref(inherited);
    return merged;
}

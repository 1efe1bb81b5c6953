#include "sim/program/chakra/internal/process_groups.h"

#include "support/document.h"
#include "support/limits.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>

void process_groups_release(struct process_groups *groups)
{
    graph_release(&groups->lists);
    table_release(&groups->by_file, NULL);
    table_release(&groups->by_trace, NULL);
}

static const struct rank_groups *everyone(struct process_groups *groups)
{
    if (groups->everyone)
        return groups->everyone;
    g_autofree int *ranks = allocate(groups->ranks, sizeof *ranks);
    for (int rank = 0; rank < groups->ranks; rank++)
        ranks[rank] = rank;
    return groups->everyone = graph_add_groups(&groups->lists, ranks, 1, groups->ranks);
}

/* An empty list is everyone. */
static bool add_group(struct process_groups *groups, struct table *names, const char *name,
                      struct field list)
{
    struct int_list ranks = {0};
    bool read = field_array(list, MAX_FLEET_CHIPS);
    for (size_t i = 0; read && i < json_array_size(list.json); i++) {
        APPEND(ranks, 0);
        struct field item = field_item(&list, i);
        read = field_require(item) && field_int(item, 0, MAX_FLEET_CHIPS - 1, &ranks.items[i]);
    }
    sort_unique(&ranks);
    read =
        read && (ranks.count == json_array_size(list.json) || field_fail(list, "has a rank twice"));
    if (read)
        *table_place(names, name, strlen(name)) =
            (void *)(ranks.count > 0
                         ? graph_add_groups(&groups->lists, ranks.items, 1, (int)ranks.count)
                         : everyone(groups));
    free(ranks.items);
    return read;
}

bool process_groups_load(struct process_groups *groups, const char *path, struct podsim_error *err)
{
    json_auto_t *document = document_load(path, err);
    const struct field root = field_root(document, path, err);
    if (!document || !(json_is_object(document) ||
                       field_mistyped(root, "an object such as {\"1\": [0, 1], \"2\": [2, 3]}")))
        return false;
    const char *name;
    json_t *list;
    json_object_foreach(document, name, list)
    {
        if (!add_group(groups, &groups->by_file, name,
                       (struct field){list, &root, name, .err = err}))
            return false;
    }
    return true;
}

/* PyTorch wraps the JSON in a Python list of one string. */
bool process_groups_note(struct process_groups *groups, const char *text, struct podsim_error *err)
{
    const char *first = strchr(text, '{');
    const char *last = strrchr(text, '}');
    if (!first || !last || last < first || !strstr(first, "pg_name"))
        return true;
    g_autofree char *listed = format_text("[%.*s]", (int)(last + 1 - first), first);
    json_auto_t *document = document_parse(listed, strlen(listed), "its process groups", err);
    const struct field root = field_root(document, NULL, err);
    for (size_t i = 0; i < json_array_size(document); i++) {
        const struct field group = field_item(&root, i);
        const char *name = json_string_value(field_key(&group, "pg_name").json);
        int size = 0;
        if (!field_int(field_key(&group, "group_size"), 0, MAX_FLEET_CHIPS, &size))
            return false;
        groups->largest = MAX(groups->largest, size);
        if (name && !add_group(groups, &groups->by_trace, name, field_key(&group, "ranks")))
            return false;
    }
    return document;
}

const struct rank_groups *process_group_named(struct process_groups *groups, const char *name)
{
    const struct rank_groups *group = table_find(&groups->by_file, name, strlen(name));
    group = group ? group : table_find(&groups->by_trace, name, strlen(name));
    return !group && (!*name || strcmp(name, "0") == 0) ? everyone(groups) : group;
}

const struct rank_groups *process_group_along(struct process_groups *groups,
                                              const struct podsim_group *chips, int rank,
                                              const int *is_involved, int dimensions)
{
    int axes = chips->shape.axes + (chips->islands > 1);
    if (axes > dimensions || axes == 1 || podsim_group_ranks(chips) != groups->ranks)
        return NULL;
    struct podsim_call call = {0};
    for (int i = 0; i < axes; i++)
        if (is_involved[i])
            call.axes |=
                i < chips->shape.axes ? 1U << (chips->shape.axes - 1 - i) : PODSIM_AXIS_ISLANDS;
    const struct podsim_group team = podsim_team(chips, &call);
    int size = call.axes ? podsim_group_ranks(&team) : 1;
    g_autofree int *ranks = allocate(size, sizeof *ranks);
    for (int i = 0; i < size; i++)
        ranks[i] = call.axes ? podsim_team_member(chips, &call, rank, i) : rank;
    return graph_add_groups(&groups->lists, ranks, 1, size);
}

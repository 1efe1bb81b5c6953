#include "sim/network/internal/op_sharing.h"

#include "sim/network/internal/load_sharing.h"

#include <glib.h>
#include <stdlib.h>

enum { MOST_REMEMBERED_SHARERS = 32 };

/* It stands for all the resources that every user loads alike. */
struct link_class {
    struct sharer_list sharers;
    double load;
    long visit;
    int number; /* within the visit */
};

struct op_sharing {
    struct resource_loads *loads; /* by user, on classes */
    int users;
    struct link_class *classes;
    int class_count;
    struct int_list changed; /* classes that are overloaded, or were */
    long visit;
    struct sharer_list visited;
    struct table speeds; /* by list of users */
};

static int by_resource(const void *a, const void *b)
{
    return ((const struct resource_load *)a)->resource -
           ((const struct resource_load *)b)->resource;
}

void resource_loads_merge(struct resource_loads *loads)
{
    if (loads->count == 0)
        return;
    qsort(loads->items, loads->count, sizeof *loads->items, by_resource);
    struct resource_load *last = loads->items;
    for (const struct resource_load *it = last + 1; it < loads->items + loads->count; it++) {
        if (it->resource == last->resource)
            *last = (struct resource_load){it->resource, last->share + it->share,
                                           MAX(last->flows, it->flows)};
        else
            *++last = *it;
    }
    loads->count = last - loads->items + 1;
}

/* By resource, a hash of who loads it and how much; 0 if nobody does. */
static uint64_t *hash_loads(const struct resource_loads *loads, int users, int *resources)
{
    for (int user = 0; user < users; user++)
        if (loads[user].count > 0)
            *resources = MAX(*resources, loads[user].items[loads[user].count - 1].resource + 1);
    uint64_t *hashes = allocate(*resources, sizeof *hashes);
    for (int user = 0; user < users; user++) {
        for (size_t i = 0; i < loads[user].count; i++) {
            const struct resource_load *load = &loads[user].items[i];
            hashes[load->resource] = hash_mix(hashes[load->resource] + ((uint64_t)user << 44) +
                                              ((uint64_t)(load->flows * 8) << 20) +
                                              (uint64_t)(load->share * 0x1p18F) + 1);
        }
    }
    return hashes;
}

struct op_sharing *op_sharing_create(const struct resource_loads *loads, int users)
{
    int resources = 0;
    g_autofree uint64_t *hashes = hash_loads(loads, users, &resources);
    g_autofree int *class_of = allocate(resources, sizeof *class_of); /* -1 but for its first */
    struct table numbers = {0};
    for (int i = 0; i < resources; i++) {
        size_t next = numbers.count;
        bool is_first =
            hashes[i] && (size_t)table_number(&numbers, &hashes[i], sizeof *hashes, next) == next;
        class_of[i] = is_first ? (int)next : -1;
    }
    const struct op_sharing sharing = {allocate(users, sizeof *sharing.loads), users,
                                       allocate(numbers.count, sizeof *sharing.classes),
                                       .class_count = (int)numbers.count};
    table_release(&numbers, free);
    for (int user = 0; user < users; user++) {
        for (size_t i = 0; i < loads[user].count; i++) {
            struct resource_load load = loads[user].items[i];
            load.resource = class_of[load.resource];
            if (load.resource >= 0)
                APPEND(sharing.loads[user], load);
        }
    }
    return duplicate(&sharing, 1, sizeof sharing);
}

void op_sharing_destroy(struct op_sharing *sharing)
{
    if (!sharing)
        return;
    for (int user = 0; user < sharing->users; user++)
        free(sharing->loads[user].items);
    for (int i = 0; i < sharing->class_count; i++)
        free((void *)sharing->classes[i].sharers.items);
    free(sharing->loads);
    free(sharing->classes);
    free(sharing->changed.items);
    free((void *)sharing->visited.items);
    table_release(&sharing->speeds, free);
    free(sharing);
}

static bool is_overloaded(const struct link_class *class)
{
    return class->load > FULL_LOAD && class->sharers.count > 1;
}

void op_sharing_add(struct op_sharing *sharing, struct sharer *sharer)
{
    const struct resource_loads *loads = &sharing->loads[sharer->user];
    for (const struct resource_load *it = loads->items; it < loads->items + loads->count; it++) {
        struct link_class *class = &sharing->classes[it->resource];
        APPEND(class->sharers, sharer);
        class->load += it->share;
        if (is_overloaded(class))
            APPEND(sharing->changed, it->resource);
    }
}

void op_sharing_remove(struct op_sharing *sharing, struct sharer *sharer)
{
    const struct resource_loads *loads = &sharing->loads[sharer->user];
    for (const struct resource_load *it = loads->items; it < loads->items + loads->count; it++) {
        struct link_class *class = &sharing->classes[it->resource];
        if (is_overloaded(class))
            APPEND(sharing->changed, it->resource);
        size_t place = 0;
        while (class->sharers.items[place] != sharer)
            place++;
        class->sharers.items[place] = class->sharers.items[--class->sharers.count];
        class->load = class->sharers.count > 0 ? class->load - it->share : 0;
    }
}

static void visit_class(struct op_sharing *sharing, struct link_class *class, int *classes)
{
    if (class->visit == sharing->visit)
        return;
    class->visit = sharing->visit;
    class->number = (*classes)++;
    for (size_t i = 0; i < class->sharers.count; i++) {
        struct sharer *sharer = class->sharers.items[i];
        if (sharer->visit != sharing->visit)
            APPEND(sharing->visited, sharer);
        sharer->visit = sharing->visit;
    }
}

/* Slowing some only relieves the links, so those that are not overloaded can be left out. */
static double *share_out(const struct op_sharing *sharing, struct sharer *const *sharers, int count)
{
    g_autofree struct load_user *users = allocate(count, sizeof *users);
    double *speeds = allocate(count, sizeof *speeds);
    for (int i = 0; i < count; i++) {
        const struct resource_loads *loads = &sharing->loads[sharers[i]->user];
        for (size_t j = 0; j < loads->count; j++) {
            struct resource_load load = loads->items[j];
            const struct link_class *class = &sharing->classes[load.resource];
            load.resource = class->number;
            if (is_overloaded(class))
                APPEND(users[i].loads, load);
        }
        users[i].party = i;
        speeds[i] = 1;
    }
    struct load_sharing *shared = load_sharing_create(users, count);
    const double *slowed = load_sharing_speeds(shared, speeds, count);
    for (int i = 0; i < count; i++) {
        speeds[i] = slowed ? slowed[i] : 1;
        free(users[i].loads.items);
    }
    load_sharing_destroy(shared);
    return speeds;
}

static int by_user(const void *a, const void *b)
{
    return (*(struct sharer *const *)a)->user - (*(struct sharer *const *)b)->user;
}

static void set_speeds(struct op_sharing *sharing, struct sharer **sharers, int count)
{
    qsort((void *)sharers, count, sizeof(struct sharer *), by_user);
    int users[MOST_REMEMBERED_SHARERS];
    for (int i = 0; i < count && i < MOST_REMEMBERED_SHARERS; i++)
        users[i] = sharers[i]->user;
    g_autofree void *once = NULL;
    void **known = count <= MOST_REMEMBERED_SHARERS
                       ? table_place(&sharing->speeds, users, count * sizeof *users)
                       : &once;
    if (!*known)
        *known = share_out(sharing, sharers, count);
    for (int i = 0; i < count; i++)
        sharers[i]->speed = ((const double *)*known)[i];
}

/* Of those on a class, of those on their overloaded classes, and so on. */
static void update_from(struct op_sharing *sharing, struct link_class *class)
{
    struct sharer_list *visited = &sharing->visited;
    size_t first = visited->count;
    int classes = 0;
    visit_class(sharing, class, &classes);
    for (size_t i = first; i < visited->count; i++) {
        const struct resource_loads *loads = &sharing->loads[visited->items[i]->user];
        for (size_t j = 0; j < loads->count; j++)
            if (is_overloaded(&sharing->classes[loads->items[j].resource]))
                visit_class(sharing, &sharing->classes[loads->items[j].resource], &classes);
    }
    if (visited->count > first)
        set_speeds(sharing, visited->items + first, (int)(visited->count - first));
}

const struct sharer_list *op_sharing_update(struct op_sharing *sharing)
{
    sharing->visit++;
    sharing->visited.count = 0;
    for (size_t i = 0; i < sharing->changed.count; i++)
        update_from(sharing, &sharing->classes[sharing->changed.items[i]]);
    sharing->changed.count = 0;
    return &sharing->visited;
}

#include "analysis/step/critical_path.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>

/* How a body lies on the path. */
struct body_share {
    struct int_list path;
    double runs;
    double weight; /* what its times are multiplied by, since others may slow it */
    bool is_listed;
};

struct int_list body_path(const struct op_times *times, int body)
{
    struct int_list path = {0};
    for (int op = times->bodies[body].last; op >= 0; op = op_time_of(times, op)->cause)
        APPEND(path, op);
    for (size_t i = 0; i < path.count / 2; i++) {
        int later = path.items[i];
        path.items[i] = path.items[path.count - 1 - i];
        path.items[path.count - 1 - i] = later;
    }
    return path;
}

static void pass_on(const struct op_times *times, struct body_share *shares, int body)
{
    struct body_share *own = &shares[body];
    own->path = own->weight > 0 ? body_path(times, body) : (struct int_list){0};
    for (size_t i = 0; i < own->path.count; i++) {
        int op = own->path.items[i];
        int inner = times->schedule->index.items[op].body;
        if (inner < 0 || times->bodies[inner].time_s == 0)
            continue;
        shares[inner].runs += own->runs * times->schedule->graph.ops.items[op].repeat;
        shares[inner].weight += own->weight * op_length_s(times, op) / times->bodies[inner].time_s;
    }
}

struct listing {
    struct critical_path path;
    struct table places; /* by name, kind and rank */
};

static void list_op(struct listing *listing, const struct op *op, double runs, double time_s)
{
    struct critical_path *path = &listing->path;
    const uint64_t key[] = {op->name && *op->name ? hash_bytes(0, op->name, strlen(op->name))
                                                  : (uintptr_t)op,
                            (uintptr_t)op_part_name(op), op->rank};
    int place = table_number(&listing->places, key, sizeof key, path->operations);
    if (place == path->operations)
        APPEND(path->longest, (struct path_entry){op, .place = path->operations++});
    path->longest.items[place].runs += runs;
    path->longest.items[place].time_s += time_s;
}

static void list_body(const struct op_times *times, struct body_share *shares, int body,
                      struct listing *out)
{
    struct body_share *own = &shares[body];
    own->is_listed = true;
    for (size_t i = 0; i < own->path.count; i++) {
        int number = own->path.items[i];
        const struct op *op = &times->schedule->graph.ops.items[number];
        int inner = times->schedule->index.items[number].body;
        if (inner >= 0 && !shares[inner].is_listed)
            list_body(times, shares, inner, out);
        else if (inner < 0 && op_length_s(times, number) > 0)
            list_op(out, op, own->runs * op->repeat, own->weight * op_length_s(times, number));
    }
}

/* Rounding must not order those that take as long. */
static int longest_first(const void *a, const void *b)
{
    const struct path_entry *first = a;
    const struct path_entry *second = b;
    if ((float)first->time_s != (float)second->time_s)
        return first->time_s < second->time_s ? 1 : -1;
    return first->place - second->place;
}

struct critical_path critical_path_of(const struct op_times *times)
{
    const struct schedule *schedule = times->schedule;
    g_autofree struct body_share *shares = allocate(schedule->bodies.count, sizeof *shares);
    *shares = (struct body_share){.runs = 1, .weight = 1};
    for (size_t left = schedule->callees_first.count; left > 0; left--)
        pass_on(times, shares, schedule->callees_first.items[left - 1]);
    struct listing listing = {0};
    list_body(times, shares, 0, &listing);
    table_release(&listing.places, free);
    struct critical_path path = listing.path;
    for (size_t i = 0; i < schedule->bodies.count; i++)
        free(shares[i].path.items);
    if (path.longest.count > 0)
        qsort(path.longest.items, path.longest.count, sizeof *path.longest.items, longest_first);
    path.longest.count = MIN(path.longest.count, MAX_PATH_ENTRIES);
    return path;
}

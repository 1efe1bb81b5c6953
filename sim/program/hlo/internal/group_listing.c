#include "sim/program/hlo/internal/group_listing.h"

#include "sim/program/hlo/internal/cursor.h"
#include "support/limits.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A walk through an array's positions: each step has its count and its stride, slowest first. */
struct walk {
    int count;
    struct {
        int size;
        int stride;
    } steps[2 * HLO_MAX_RANK + 1];
};

static void add_step(struct walk *walk, double size, double stride)
{
    walk->steps[walk->count].size = (int)size;
    walk->steps[walk->count++].stride = (int)stride;
}

static void list_walk(const struct walk *walk, int step, int position, struct int_list *out)
{
    if (step == walk->count)
        APPEND(*out, position);
    for (int i = 0; step < walk->count && i < walk->steps[step].size; i++)
        list_walk(walk, step + 1, position + i * walk->steps[step].stride, out);
}

static double stride_of(const struct dimensions *sizes, int axis)
{
    double stride = 1;
    for (int i = axis + 1; i < sizes->count; i++)
        stride *= sizes->items[i];
    return stride;
}

static bool is_device_count(double count)
{
    return count >= 1 && count <= MAX_FLEET_CHIPS;
}

static void cut_evenly(struct listing *listing, double size)
{
    for (size_t i = 0; i < listing->members.count; i += (size_t)size)
        APPEND(listing->sizes, (int)size);
}

/* 0,2,1,3 and the bracket that closes them. */
static bool take_members(const char **at, const char *closing, struct int_list *members)
{
    do {
        double member;
        if (!take_integer(at, &member) || !is_device_count(member + 1))
            return false;
        APPEND(*members, (int)member);
    } while (take_text(at, ","));
    return take_text(at, closing);
}

/* {{0,2},{1,3}} */
static bool take_listed(const char **at, struct listing *listing)
{
    while (!take_text(at, "}")) {
        size_t before = listing->members.count;
        if ((before > 0 && !take_text(at, ",")) || !take_text(at, "{"))
            return false;
        if (before == 0 && take_text(at, "}"))
            return take_text(at, "}");
        if (!take_members(at, "}", &listing->members))
            return false;
        APPEND(listing->sizes, (int)(listing->members.count - before));
    }
    return true;
}

/* [4,2]T(1,0): the numbers from 0 in that shape, transposed. */
static bool take_iota(const char **at, struct int_list *members)
{
    struct dimensions sizes;
    struct dimensions order;
    if (!take_dimensions(at, "[]", &sizes) || !is_device_count(dimensions_product(&sizes)))
        return false;
    for (order.count = 0; order.count < sizes.count; order.count++)
        order.items[order.count] = order.count;
    if ((take_text(at, "T") && !take_dimensions(at, "()", &order)) || order.count != sizes.count)
        return false;
    struct walk walk = {0};
    bool is_taken[HLO_MAX_RANK] = {false};
    for (int i = 0; i < order.count; i++) {
        int axis = (int)fmin(order.items[i], HLO_MAX_RANK);
        if (axis >= sizes.count || is_taken[axis])
            return false;
        is_taken[axis] = true;
        add_step(&walk, sizes.items[axis], stride_of(&sizes, axis));
    }
    list_walk(&walk, 0, 0, members);
    return true;
}

/* [2,4]<=[4,2]T(1,0) */
static bool take_reshaped(const char **at, struct listing *listing)
{
    struct dimensions shape;
    if (!take_dimensions(at, "[]", &shape) || shape.count != 2 || !take_text(at, "<=") ||
        !take_iota(at, &listing->members) ||
        dimensions_product(&shape) != (double)listing->members.count)
        return false;
    cut_evenly(listing, shape.items[1]);
    return true;
}

struct mesh {
    struct dimensions sizes;
    struct axis_name {
        const char *text;
        size_t length;
    } names[HLO_MAX_RANK];
};

static bool take_axis_name(const char **at, struct axis_name *name)
{
    bool is_quoted = take_text(at, "'");
    *name = (struct axis_name){*at, strcspn(*at, is_quoted ? "'" : "=:,} ")};
    *at += name->length;
    return !is_quoted || take_text(at, "'");
}

/* 'a'=4,'b'=2] */
static bool take_mesh_axes(const char **at, struct mesh *mesh)
{
    do {
        int axis = mesh->sizes.count++;
        if (axis == HLO_MAX_RANK || !take_axis_name(at, &mesh->names[axis]) ||
            !take_text(at, "=") || !take_integer(at, &mesh->sizes.items[axis]) ||
            mesh->sizes.items[axis] < 1)
            return false;
    } while (take_text(at, ","));
    return take_text(at, "]") && is_device_count(dimensions_product(&mesh->sizes));
}

/* 'a', or 'a':(2)4 for the 4 that follow a slower factor of 2. */
static bool take_varied_axis(const char **at, const struct mesh *mesh, struct walk *varied)
{
    struct axis_name name;
    if (varied->count == HLO_MAX_RANK || !take_axis_name(at, &name))
        return false;
    for (int axis = 0; axis < mesh->sizes.count; axis++) {
        if (mesh->names[axis].length != name.length ||
            memcmp(mesh->names[axis].text, name.text, name.length) != 0)
            continue;
        double whole = mesh->sizes.items[axis];
        double slower = 1;
        double size = whole;
        if (take_text(at, ":(") &&
            !(take_integer(at, &slower) && take_text(at, ")") && take_integer(at, &size)))
            return false;
        if (slower < 1 || size < 1 || fmod(whole, slower * size) != 0)
            return false;
        add_step(varied, size, stride_of(&mesh->sizes, axis) * whole / (slower * size));
        return true;
    }
    return false;
}

/* Walks the strides that `varied` leaves out, and then those. False if two of its axes overlap. */
static bool complete_walk(const struct walk *varied, int devices, struct walk *whole)
{
    int span = devices;
    bool is_placed[HLO_MAX_RANK] = {false};
    for (int placed = 0; placed < varied->count; placed++) {
        int slowest = -1;
        for (int i = 0; i < varied->count; i++)
            if (!is_placed[i] && varied->steps[i].size > 1 &&
                (slowest < 0 || varied->steps[i].stride > varied->steps[slowest].stride))
                slowest = i;
        if (slowest < 0)
            break;
        is_placed[slowest] = true;
        int extent = varied->steps[slowest].size * varied->steps[slowest].stride;
        if (span % extent != 0)
            return false;
        add_step(whole, (double)span / extent, extent);
        span = varied->steps[slowest].stride;
    }
    add_step(whole, span, 1);
    for (int i = 0; i < varied->count; i++)
        add_step(whole, varied->steps[i].size, varied->steps[i].stride);
    return true;
}

/* {'a','b'} */
static bool take_mesh_groups(const char **at, const struct mesh *mesh, struct listing *listing)
{
    struct walk varied = {0};
    struct walk whole = {0};
    double size = 1;
    if (!take_text(at, "{"))
        return false;
    while (!take_text(at, "}")) {
        if ((varied.count > 0 && !take_text(at, ",")) || !take_varied_axis(at, mesh, &varied))
            return false;
        size *= varied.steps[varied.count - 1].size;
    }
    if (!complete_walk(&varied, (int)dimensions_product(&mesh->sizes), &whole))
        return false;
    list_walk(&whole, 0, 0, &listing->members);
    cut_evenly(listing, size);
    return true;
}

/* ([4,2]T(1,0)) or (0,2,1,3) */
static bool take_device_ids(const char **at, struct int_list *ids)
{
    if (!take_text(at, "("))
        return false;
    return **at == '[' ? take_iota(at, ids) && take_text(at, ")") : take_members(at, ")", ids);
}

/* mesh['a'=4,'b'=2], device_ids=([4,2]T(1,0)) {'a'} */
static bool take_mesh(const char **at, struct listing *listing)
{
    struct mesh mesh = {0};
    struct int_list ids = {0};
    bool ok = take_mesh_axes(at, &mesh) &&
              (!take_text(at, ", device_ids=") || take_device_ids(at, &ids)) &&
              take_mesh_groups(at, &mesh, listing) &&
              (ids.count == 0 || ids.count == listing->members.count);
    for (size_t i = 0; ok && i < ids.count; i++)
        listing->members.items[i] = ids.items[listing->members.items[i]];
    free(ids.items);
    return ok;
}

bool listing_parse(const char *text, struct listing *listing)
{
    bool ok;
    if (take_text(&text, "mesh["))
        ok = take_mesh(&text, listing);
    else if (take_text(&text, "{"))
        ok = take_listed(&text, listing);
    else
        ok = take_reshaped(&text, listing);
    return ok && !*text;
}

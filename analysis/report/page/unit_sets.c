#include "analysis/report/page/unit_sets.h"

#include <ctype.h>
#include <stdlib.h>

static void add_units(struct unit_sets *sets, int first, int count)
{
    struct unit_run *last = sets->runs.count > 0 ? &sets->runs.items[sets->runs.count - 1] : NULL;
    if (last && last->first + last->count == first)
        last->count += count;
    else
        APPEND(sets->runs, (struct unit_run){first, count});
}

/* The cube in which a row of CUBE_EDGE chips starts at this chip, or -1. */
static int cube_of_row(const struct pods *pods, int chip)
{
    struct unit_location where = pods_find(pods, UNIT_CHIP, chip);
    const struct pod_kind *kind = where.kind;
    if (kind->each[UNIT_CUBE] == 0 || where.number % CUBE_EDGE != 0)
        return -1;
    int at[PODSIM_AXES];
    podsim_shape_locate(&kind->shape, where.number, at);
    int cube = 0;
    for (int axis = 0; axis < PODSIM_AXES; axis++)
        cube = cube * (kind->shape.size[axis] / CUBE_EDGE) + at[axis] / CUBE_EDGE;
    return kind->first[UNIT_CUBE] + (where.pod - kind->first[UNIT_POD]) * kind->each[UNIT_CUBE] +
           cube;
}

static void map_cubes(struct unit_sets *sets)
{
    int chips = sets->pods->total[UNIT_CHIP];
    sets->cube_of_row = allocate(chips, sizeof *sets->cube_of_row);
    for (int chip = 0; chip < chips; chip++)
        sets->cube_of_row[chip] = cube_of_row(sets->pods, chip);
    sets->is_listed = allocate(sets->pods->total[UNIT_CUBE], sizeof *sets->is_listed);
}

/* False unless the runs are whole rows of cubes. Cubes that are whole come in ascending order. */
static bool list_cubes(struct unit_sets *sets)
{
    for (size_t i = 0; i < sets->runs.count; i++) {
        const struct unit_run *run = &sets->runs.items[i];
        for (int chip = run->first; chip < run->first + run->count; chip += CUBE_EDGE) {
            int cube = run->count % CUBE_EDGE == 0 ? sets->cube_of_row[chip] : -1;
            if (cube < 0)
                return false;
            if (!sets->is_listed[cube])
                APPEND(sets->cubes, cube);
            sets->is_listed[cube] = true;
        }
    }
    return true;
}

/* Whole cubes lie anywhere in an optical pod, and are far fewer than their rows. */
static bool turn_into_cubes(struct unit_sets *sets, int chips)
{
    if (chips % CUBE_CHIPS != 0 || sets->pods->total[UNIT_CUBE] == 0)
        return false;
    if (!sets->cube_of_row)
        map_cubes(sets);
    struct int_list *cubes = &sets->cubes;
    cubes->count = 0;
    bool are_whole = list_cubes(sets) && cubes->count * CUBE_CHIPS == (size_t)chips;
    for (size_t i = 0; i < cubes->count; i++)
        sets->is_listed[cubes->items[i]] = false;
    if (!are_whole)
        return false;
    sets->runs.count = 0;
    for (size_t i = 0; i < cubes->count; i++)
        add_units(sets, cubes->items[i], 1);
    return true;
}

static int gap_before(const struct unit_run *runs, size_t i)
{
    return i > 0 ? runs[i].first - runs[i - 1].first - runs[i - 1].count : 0;
}

/* Whether its units are cubes, then each run as a gap and a length, with any repeats of both. */
static struct unit_set set_of_runs(struct unit_sets *sets, bool are_chips)
{
    struct unit_set set = {0};
    for (size_t i = 0; i < sets->runs.count; i++)
        set.count += sets->runs.items[i].count;
    if (set.count == 0)
        return set;
    struct packed *packed = &sets->packed;
    packed->count = 0;
    pack_whole(packed, are_chips && sets->runs.count > 2 && turn_into_cubes(sets, set.count));

    const struct unit_run *runs = sets->runs.items;
    for (size_t i = 0, next = 1; i < sets->runs.count; i = next++) {
        while (next < sets->runs.count && runs[next].count == runs[i].count &&
               gap_before(runs, next) == gap_before(runs, i))
            next++;
        pack_whole(packed, gap_before(runs, i));
        pack_whole(packed, 2 * runs[i].count + (next > i + 1));
        if (next > i + 1)
            pack_whole(packed, next - i);
    }
    set.pattern = string_table_add(&sets->patterns, packed->items, packed->count);
    set.first = runs[0].first;
    return set;
}

/* -1 unless a chip of the fleet comes next. */
static int take_chip(const struct unit_sets *sets, const char **text)
{
    int chips = sets->pods->total[UNIT_CHIP];
    int chip = isdigit((unsigned char)**text) ? 0 : -1;
    for (; isdigit((unsigned char)**text) && chip < chips; ++*text)
        chip = 10 * chip + (**text - '0');
    return chip < chips ? chip : -1;
}

bool unit_set_parse(struct unit_sets *sets, const char *chips, struct unit_set *out)
{
    sets->runs.count = 0;
    int last = -1;
    do {
        int first = take_chip(sets, &chips);
        if (first <= last)
            return false;
        last = first;
        if (*chips == '-') {
            chips++;
            last = take_chip(sets, &chips);
        }
        if (last < first || (*chips != ' ' && *chips != '\0'))
            return false;
        add_units(sets, first, last - first + 1);
    } while (*chips++);
    *out = set_of_runs(sets, true);
    return true;
}

struct unit_set unit_set_of(struct unit_sets *sets, const struct int_list *units, bool are_chips)
{
    sets->runs.count = 0;
    for (size_t i = 0; i < units->count; i++)
        add_units(sets, units->items[i], 1);
    return set_of_runs(sets, are_chips);
}

void pack_unit_set(struct packed *packed, const struct unit_sets *sets, struct unit_set set)
{
    int number = string_table_number(&sets->patterns, set.pattern);
    pack_whole(packed, number);
    if (number > 0)
        pack_whole(packed, set.first);
}

size_t unit_set_bytes(const struct unit_sets *sets, struct unit_set set)
{
    const struct string_entry *pattern =
        set.pattern ? string_table_entry(&sets->patterns, set.pattern) : NULL;
    return pattern && pattern->uses == 0 ? pattern->length + sizeof "\"\"" : 0;
}

void unit_set_use(const struct unit_sets *sets, struct unit_set set)
{
    if (set.pattern > 0)
        string_table_entry(&sets->patterns, set.pattern)->uses++;
}

json_t *patterns_json(const struct unit_sets *sets)
{
    json_t *list = checked(json_array());
    for (size_t i = 0; i < sets->patterns.entries.count; i++)
        if (sets->patterns.entries.items[i]->uses > 0)
            json_array_append_new(list, json_string_nocheck(sets->patterns.entries.items[i]->text));
    return list;
}

void unit_sets_release(struct unit_sets *sets)
{
    string_table_release(&sets->patterns);
    free(sets->runs.items);
    free(sets->cubes.items);
    free(sets->cube_of_row);
    free(sets->is_listed);
    free(sets->packed.items);
}

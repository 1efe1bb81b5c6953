/* The cases in tests/data/, which were recorded from optirs-tpu. */
#ifndef TESTS_RECORDED_H
#define TESTS_RECORDED_H

#include "suite.h"
#include "topology/links.h"

#include <jansson.h>
#include <stdio.h>

/* Returns how many records there were. */
static inline int check_records(const char *path, void (*check)(const json_t *record))
{
    FILE *file = fopen(path, "r");
    ck_assert_ptr_nonnull(file);
    int count = 0;
    for (json_t *record; (record = json_loadf(file, JSON_DISABLE_EOF_CHECK, NULL)); count++) {
        check(record);
        json_decref(record);
    }
    fclose(file);
    return count;
}

static inline int int_at(const json_t *array, size_t index)
{
    return (int)json_integer_value(json_array_get(array, index));
}

/* A mesh cut short to the record's devices or, without a grid, a chain. */
static inline struct podsim_topology *recorded_topology(const json_t *record)
{
    const json_t *grid = json_object_get(record, "grid");
    int chips = (int)json_integer_value(json_object_get(record, "devices"));
    struct podsim_topology_spec spec = {{1, {chips}}, .chips = chips, .link = {1e9, 1e-6}};
    if (json_is_array(grid))
        spec.shape = (struct podsim_shape){2, {int_at(grid, 0), int_at(grid, 1)}};
    struct podsim_topology *topology = podsim_topology_create(&spec, NULL);
    ck_assert_ptr_nonnull(topology);
    return topology;
}

#endif

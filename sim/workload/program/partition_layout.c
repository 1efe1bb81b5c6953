#include "sim/workload/program/partition_layout.h"

#include "sim/workload/base/rank_team.h"
#include "support/limits.h"

#include <glib.h>
#include <stdlib.h>

static bool read_numbers(struct field key, struct int_list *out)
{
    struct podsim_shape shape;
    if (json_is_string(key.json)) {
        if (!field_shape(key, &shape))
            return false;
        for (int axis = 0; axis < shape.axes; axis++)
            APPEND(*out, shape.size[axis]);
        return true;
    }
    if (!field_array(key, MAX_FLEET_CHIPS))
        return false;
    for (size_t i = 0; i < json_array_size(key.json); i++) {
        APPEND(*out, 0);
        if (!field_require(field_item(&key, i)) ||
            !field_int(field_item(&key, i), 0, MAX_FLEET_CHIPS, &out->items[i]))
            return false;
    }
    return out->count > 0 || field_fail(key, "is empty");
}

static bool check_ranks(struct field key, const struct int_list *ranks, int chips)
{
    if (ranks->count != (size_t)chips)
        return field_fail(key, "lists %s, and the job has %d",
                          show_counted(ranks->count, "rank").text, chips);
    g_autofree bool *is_taken = allocate(chips, sizeof *is_taken);
    for (int i = 0; i < chips; i++) {
        int rank = ranks->items[i];
        if (rank >= chips || is_taken[rank])
            return field_fail(field_item(&key, i),
                              "must be a rank below %d that no other partition has", chips);
        is_taken[rank] = true;
    }
    return true;
}

/* As in JAX, the last axis communicates most, and the first that can spans the slices. */
static bool request_teams(struct field key, const struct int_list *sizes,
                          const struct device_mesh *chips, struct team_need *requests, int *count)
{
    double volume = 1;
    for (size_t i = 0; i < sizes->count; i++)
        volume *= sizes->items[i];
    if (volume != device_mesh_chips(chips))
        return field_fail(key, "has %s partitions, and the job has %s", show_count(volume).text,
                          show_counted(device_mesh_chips(chips), "chip").text);
    for (size_t i = sizes->count; i > 0; i--) {
        if (sizes->items[i - 1] > 1 && *count == MAX_RANK_TEAMS)
            return field_fail(key, "is past the limit of %d axes longer than 1", MAX_RANK_TEAMS);
        if (sizes->items[i - 1] > 1)
            requests[(*count)++] = (struct team_need){.size = sizes->items[i - 1]};
    }
    for (int i = *count - 1; chips->slices > 1 && i >= 0; i--) {
        requests[i].spans_slices = requests[i].size % chips->slices == 0;
        if (requests[i].spans_slices)
            return true;
    }
    return chips->slices == 1 ||
           field_fail(key, "has no axis that %d slices divide", chips->slices);
}

static bool lay_out(struct field key, const struct device_mesh *chips, struct int_list *numbers)
{
    struct team_need requests[MAX_RANK_TEAMS];
    struct team teams[MAX_RANK_TEAMS];
    int count = 0;
    if (!request_teams(key, numbers, chips, requests, &count))
        return false;
    int within[MAX_RANK_TEAMS];
    struct team_need in_slice[MAX_RANK_TEAMS];
    for (int i = 0; i < count; i++) {
        within[i] = requests[i].size / (requests[i].spans_slices ? chips->slices : 1);
        in_slice[i] = (struct team_need){.size = within[i]};
    }
    const struct device_mesh slice = {chips->shape, 1, chips->is_slice};
    lay_out_teams(&slice, in_slice, count, teams);
    const struct podsim_group whole = group_of_mesh(&slice);
    numbers->count = 0;
    for (int partition = 0; partition < device_mesh_chips(chips); partition++) {
        int rank = 0;
        int island = 0;
        for (int i = 0, rest = partition; i < count; rest /= requests[i++].size) {
            const struct podsim_call call = {.axes = teams[i].axes, .part = teams[i].part};
            if (within[i] > 1)
                rank = podsim_team_member(&whole, &call, rank, rest % within[i]);
            island += rest % requests[i].size / within[i];
        }
        APPEND(*numbers, island * podsim_shape_volume(&chips->shape) + rank);
    }
    return true;
}

/* Only a list of ranks has a 0. */
bool partition_layout_read(struct field key, const struct device_mesh *chips, struct int_list *out)
{
    if (!key.json) {
        for (int rank = 0; rank < device_mesh_chips(chips); rank++)
            APPEND(*out, rank);
        return true;
    }
    if (!read_numbers(key, out))
        return false;
    for (size_t i = 0; i < out->count; i++)
        if (out->items[i] == 0)
            return check_ranks(key, out, device_mesh_chips(chips));
    return lay_out(key, chips, out);
}

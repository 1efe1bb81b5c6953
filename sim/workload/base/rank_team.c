#include "sim/workload/base/rank_team.h"

enum { GRID_AXES = PODSIM_AXIS_X | PODSIM_AXIS_Y | PODSIM_AXIS_Z };

static int volume_along(const struct podsim_shape *shape, unsigned axes)
{
    int volume = 1;
    for (int axis = 0; axis < PODSIM_AXES; axis++)
        volume *= axes & (1U << axis) ? shape->size[axis] : 1;
    return volume;
}

/* The fewest of the free axes that hold exactly so many chips, the last axes first; or 0. */
static unsigned whole_axes_for(const struct podsim_shape *shape, unsigned free_axes, int chips)
{
    static const unsigned sets[] = {4, 2, 1, 6, 5, 3, 7};
    for (size_t i = 0; chips > 1 && i < LENGTH(sets); i++)
        if ((sets[i] & free_axes) == sets[i] && volume_along(shape, sets[i]) == chips)
            return sets[i];
    return 0;
}

/* A team of every rank is named as such, since more can be folded then. */
static struct team team_of(const struct device_mesh *mesh, unsigned axes, int stride, int size)
{
    int row = volume_along(&mesh->shape, axes) * (axes & PODSIM_AXIS_ISLANDS ? mesh->slices : 1);
    struct team team = {.axes = mesh->is_slice && row < device_mesh_chips(mesh) ? axes : 0};
    if (size < row)
        team.part = (struct podsim_part){stride, size};
    return team;
}

static struct team team_across(const struct device_mesh *mesh, unsigned axes, int stride, int size)
{
    return team_of(mesh, axes | (mesh->slices > 1 ? PODSIM_AXIS_ISLANDS : 0), stride, size);
}

void lay_out_teams(const struct device_mesh *mesh, const struct team_need *requests, int count,
                   struct team *teams)
{
    unsigned free_axes = GRID_AXES;
    unsigned own_axes[MAX_RANK_TEAMS] = {0};
    int within[MAX_RANK_TEAMS];
    for (int i = 0; i < count; i++) {
        within[i] = requests[i].size / (requests[i].spans_slices ? mesh->slices : 1);
        if (mesh->is_slice && !requests[i].takes_leftovers)
            own_axes[i] = whole_axes_for(&mesh->shape, free_axes, within[i]);
        free_axes &= ~own_axes[i];
    }
    int stride = 1;
    for (int i = 0; i < count; i++) {
        if (requests[i].spans_slices)
            continue;
        teams[i] = own_axes[i] ? team_of(mesh, own_axes[i], 1, within[i])
                               : team_of(mesh, free_axes, stride, within[i]);
        stride *= own_axes[i] ? 1 : within[i];
    }
    for (int i = 0; i < count; i++) /* last, since the slices are the outermost axis */
        if (requests[i].spans_slices)
            teams[i] = !own_axes[i] && within[i] > 1
                           ? team_across(mesh, free_axes, stride, requests[i].size)
                           : team_across(mesh, own_axes[i], 1, requests[i].size);
}

struct team team_within(struct team team, int ranks, int stride, int size)
{
    if (size < ranks)
        team.part =
            (struct podsim_part){stride * (team.part.size > 0 ? team.part.stride : 1), size};
    return team;
}

static bool divides(const char *name, int degree, int count, const char *what, const char *advice,
                    struct podsim_error *err)
{
    return count % degree == 0 ||
           podsim_fail(err, PODSIM_INVALID, "%s %d does not divide the %d %s%s", name, degree,
                       count, what, advice);
}

bool degrees_suit_model(const struct transformer *model, int tensor, int expert, const char *advice,
                        struct podsim_error *err)
{
    for (size_t i = 0; i < model->kinds.count; i++) {
        const struct layer *it = &model->kinds.items[i].layer;
        if (!divides("tensor", tensor, it->attention.heads, "attention heads", advice, err) ||
            !divides("tensor", tensor, it->recurrence.heads, "recurrent heads", advice, err) ||
            !divides("tensor", tensor, it->recurrence.width, "recurrent channels", advice, err) ||
            !divides("expert", expert, it->mlp.experts, "experts", "", err))
            return false;
    }
    return expert == 1 || transformer_has_experts(model) ||
           podsim_fail(err, PODSIM_INVALID, "expert is %d, and the model has no experts", expert);
}

/* The ring is a comb. One axis gives the columns, and a snake through the other two gives the rows.
 * The ring runs to and fro along the rows, leaving out column 0, and returns up that column. The
 * last row ends next to column 0 if the rows are even in number, or if the columns wrap. */
#include "podsim/group.h"

struct comb {
    int across, outer, inner; /* axes */
    int columns, rows;
};

static struct comb comb_of(const struct podsim_group *team)
{
    int volume = podsim_shape_volume(&team->shape);
    int across = 0;
    int best = -1;
    for (int axis = 0; axis < PODSIM_AXES; axis++) {
        int size = team->shape.size[axis];
        int score = size == 1 ? 0 : 1 + team->wrap[axis] + 2 * (volume / size % 2 == 0);
        if (score >= best) {
            best = score;
            across = axis;
        }
    }
    int columns = team->shape.size[across];
    return (struct comb){across, across == 0 ? 1 : 0, across == 2 ? 1 : 2, columns,
                         volume / columns};
}

/* Odd lines run backwards. */
static int snake(int line, int along, int length)
{
    return line % 2 == 0 ? along : length - 1 - along;
}

static bool keeps_rank_order(const struct podsim_group *team)
{
    return team->switched || team->island_starts || podsim_shape_volume(&team->shape) == 1;
}

int podsim_ring_rank(const struct podsim_group *team, int position)
{
    if (keeps_rank_order(team))
        return position;
    struct comb comb = comb_of(team);
    int volume = comb.rows * comb.columns;
    int tooth = comb.columns - 1;
    int step = position % volume;
    int row = (volume - step) % volume;
    int at[PODSIM_AXES] = {0};
    if (step > 0 && step <= comb.rows * tooth) {
        row = (step - 1) / tooth;
        at[comb.across] = 1 + snake(row, (step - 1) % tooth, tooth);
    }
    int width = team->shape.size[comb.inner];
    at[comb.outer] = row / width;
    at[comb.inner] = snake(row / width, row % width, width);
    return position - step + podsim_shape_index(&team->shape, at);
}

int podsim_ring_position(const struct podsim_group *team, int rank)
{
    if (keeps_rank_order(team))
        return rank;
    struct comb comb = comb_of(team);
    int volume = comb.rows * comb.columns;
    int tooth = comb.columns - 1;
    int at[PODSIM_AXES];
    podsim_shape_locate(&team->shape, rank, at);
    int width = team->shape.size[comb.inner];
    int row = at[comb.outer] * width + snake(at[comb.outer], at[comb.inner], width);
    int step = at[comb.across] == 0 ? (volume - row) % volume
                                    : 1 + row * tooth + snake(row, at[comb.across] - 1, tooth);
    return rank - rank % volume + step;
}

/* A Chakra trace, from its bytes to its schedule. "RANK" parts the files of up to four ranks. */
#include "fuzz.h"
#include "sim/graph/body_run.h"
#include "sim/graph/step_schedule.h"
#include "sim/program/chakra/chakra.h"

#include <glib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_RANKS = 4 };

static char *path_of(const char *folder, int rank)
{
    return format_text("%s/t.%d.et", folder, rank);
}

static int save_ranks(const char *folder, const uint8_t *bytes, const uint8_t *end)
{
    int ranks = 0;
    for (bool has_more = true; has_more; ranks++) {
        const uint8_t *next = ranks + 1 < MOST_RANKS ? memmem(bytes, end - bytes, "RANK", 4) : NULL;
        g_autofree char *path = path_of(folder, ranks);
        insist(g_file_set_contents_full(path, (const char *)bytes, (next ? next : end) - bytes,
                                        G_FILE_SET_CONTENTS_NONE, 0600, NULL),
               "the input can be saved");
        has_more = next;
        bytes = next ? next + 4 : end;
    }
    return ranks;
}

static void check_graph(const struct graph *graph, int ranks)
{
    for (const struct op *op = graph->ops.items; op < graph->ops.items + graph->ops.count; op++) {
        const struct rank_groups *groups = op->collective.groups;
        insist(op->time_s >= 0 && isfinite(op->time_s), "an operation ends");
        insist(op->collective.bytes <= MAX_COLLECTIVE_BYTES, "a collective is within the limit");
        for (size_t i = 0; groups && i < rank_groups_ranks(groups); i++)
            insist(groups->ranks[i] >= 0 && groups->ranks[i] < ranks, "groups have real ranks");
    }
}

static void check_that_it_ends(const struct schedule *schedule)
{
    g_autofree struct op_time *times = allocate(schedule->members.count, sizeof *times);
    struct body_run run = body_run_open(schedule, 0, times);
    for (int op; (op = body_run_start(&run, 0)) >= 0;)
        body_run_end(&run, op, 0);
    insist(run.unfinished == 0, "a trace that is accepted has no deadlock");
    body_run_release(&run);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    static struct device_model *device;
    struct podsim_error err = {0};
    device = device ? device : device_model_open("v5p", &err);
    g_autofree char *folder = checked(g_dir_make_tmp("chakra-XXXXXX", NULL));
    int ranks = save_ranks(folder, bytes, bytes + size);
    g_autofree char *first = path_of(folder, 0);
    struct program_source source = {first, .chips = podsim_group_flat(ranks)};
    if (ranks == MOST_RANKS)
        source.chips.shape = (struct podsim_shape){2, {2, 2, 1}};
    struct program_summary summary = {0};
    void *content = NULL;
    if (chakra_format.read(&source, &summary, &content, &err)) {
        struct step step;
        insist(step_schedule(chakra_format.graph(content, device), &step, &err), "it compiles");
        check_graph(&step.graph, ranks);
        check_that_it_ends(&step.scheduled->schedule);
        step_release(&step);
    } else {
        insist_on_refusal(&err);
    }
    chakra_format.destroy(content);
    program_summary_release(&summary);
    for (int rank = 0; rank < ranks; rank++) {
        g_autofree char *path = path_of(folder, rank);
        unlink(path);
    }
    rmdir(folder);
    return 0;
}

/* An HLO module, from its bytes to its graph. */
#include "fuzz.h"
#include "sim/program/hlo/hlo_format.h"

#include <math.h>
#include <sys/mman.h>
#include <unistd.h>

static void check_op(const struct graph *graph, int index, int ranks)
{
    const struct op *op = &graph->ops.items[index];
    insist(op->repeat >= 1 && op->time_s >= 0 && isfinite(op->time_s), "an operation ends");
    for (int i = 0, last = -1; i < op->after_count; i++) {
        int earlier = graph->after.items[op->first_after + i];
        insist(earlier > last && earlier < index && graph->ops.items[earlier].loop == op->loop,
               "an operation waits for earlier ones of its body, in order");
        last = earlier;
    }
    if (op->kind == OP_CALL)
        insist(op->routine < index && graph->ops.items[op->routine].kind == OP_ROUTINE,
               "a call has its routine");
    if (op->kind != OP_COLLECTIVE)
        return;
    const struct rank_groups *groups = op->collective.groups;
    insist(op->collective.bytes <= MAX_COLLECTIVE_BYTES, "a collective is within the limit");
    for (int i = 0; i < groups->count * groups->size; i++)
        insist(groups->ranks[i] >= 0 && groups->ranks[i] < ranks, "groups have real ranks");
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    static struct device_model *device;
    struct podsim_error err = {0};
    device = device ? device : device_model_open("v5p", &err);
    int file = memfd_create("module", 0);
    insist(file >= 0 && write(file, bytes, size) == (ssize_t)size, "the input can be saved");
    struct short_text path = show_format("/proc/self/fd/%d", file);
    struct program_summary summary = {0};
    void *content = NULL;
    if (hlo_format.read(&(struct program_source){.path = path.text}, &summary, &content, &err)) {
        insist(summary.flop >= 0 && isfinite(summary.flop), "the FLOP are a number");
        struct graph graph = hlo_format.graph(content, device);
        for (size_t i = 0; i < graph.ops.count; i++)
            check_op(&graph, (int)i, summary.ranks);
        graph_release(&graph);
    } else {
        insist_on_refusal(&err);
    }
    hlo_format.destroy(content);
    program_summary_release(&summary);
    close(file);
    return 0;
}

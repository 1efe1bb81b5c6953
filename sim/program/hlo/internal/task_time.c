#include "sim/program/hlo/internal/task_time.h"

#include <math.h>

/* Element-wise work that podsim has fused into a product costs what `train` charges for it, which
 * is fitted to real steps, unless the product waits for memory anyway. */
static double product_s(const struct hlo_product *product, double fused_bytes,
                        const struct device_model *device)
{
    struct product passes = product->shape;
    passes.inner *= product->passes;
    if (product_flop(&passes) == 0)
        return 0;
    struct product_time time = product_time_of(device, &passes);
    double fused_s =
        time_at(fused_bytes * device->training.elementwise_passes, device->hbm_bandwidth);
    return time.time_s + (time.is_memory_bound ? 0 : fused_s);
}

static double compute_time_s(const struct tasks *tasks, const struct task *task,
                             const struct device_model *device)
{
    const struct training_parameters *parameters = &device->training;
    double busy_s = (task->flop[KERNEL_MATMUL] / parameters->matmul_efficiency +
                     task->flop[KERNEL_ATTENTION] / parameters->attention_efficiency +
                     task->flop[KERNEL_EXPERTS] / parameters->expert_efficiency) /
                    device->flops;
    for (int i = 0; i < task->product_count; i++)
        busy_s +=
            product_s(&tasks->products.items[task->first_product + i], task->fused_bytes, device);
    /* A kernel's own time covers its bytes. */
    return task->time_s > 0 ? task->time_s + busy_s
                            : fmax(busy_s, time_at(task->bytes, device->hbm_bandwidth));
}

double task_time_s(const struct tasks *tasks, const struct task *task,
                   const struct device_model *device)
{
    if (task->kind == TASK_COMPUTE)
        return compute_time_s(tasks, task, device);
    return time_at(task->bytes, task->kind == TASK_COPY ? device->hbm_bandwidth
                                                        : device->training.host_bandwidth);
}

bool task_is_memory_bound(const struct task *task, double time_s, const struct device_model *device)
{
    return task->kind != TASK_OFFLOAD && time_at(task->bytes, device->hbm_bandwidth) > 0.9 * time_s;
}

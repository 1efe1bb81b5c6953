#include "device/cpuinfo.h"

#include <stdlib.h>
#include <string.h>

/* Linux itself supports no more processors. */
enum { MAX_CORES = 8192 };

struct core {
    int package;
    int id;
};

struct cpuinfo {
    char model[PODSIM_DEVICE_NAME_SIZE];
    uint64_t cache_bytes;
    int processors;
    int package; /* of the processor being read */
    int core_count;
    struct core cores[MAX_CORES];
};

/* The value in a line of the form "key : value", or NULL if the line has another key. */
static const char *value_of(const char *line, const char *key)
{
    size_t length = strlen(key);
    if (strncmp(line, key, length) != 0)
        return NULL;
    const char *colon = line + length + strspn(line + length, " \t");
    return *colon == ':' ? colon + 1 + strspn(colon + 1, " \t") : NULL;
}

static void note_core(struct cpuinfo *info, int id)
{
    for (int i = 0; i < info->core_count; i++)
        if (info->cores[i].package == info->package && info->cores[i].id == id)
            return;
    if (info->core_count < MAX_CORES)
        info->cores[info->core_count++] = (struct core){info->package, id};
}

static void note_line(struct cpuinfo *info, const char *line)
{
    const char *model = value_of(line, "model name");
    const char *cache_kib = value_of(line, "cache size");
    const char *package = value_of(line, "physical id");
    const char *core = value_of(line, "core id");

    if (value_of(line, "processor"))
        info->processors++;
    if (model && info->model[0] == '\0')
        snprintf(info->model, sizeof info->model, "%.*s", (int)strcspn(model, "\n"), model);
    if (cache_kib && info->cache_bytes == 0)
        info->cache_bytes = strtoull(cache_kib, NULL, 10) * 1024;
    if (package)
        info->package = (int)strtol(package, NULL, 10);
    if (core)
        note_core(info, (int)strtol(core, NULL, 10));
}

struct podsim_device podsim_cpuinfo_read(FILE *listing, int threads)
{
    struct cpuinfo info = {0};
    char *line = NULL;
    size_t capacity = 0;
    while (listing && getline(&line, &capacity, listing) >= 0)
        note_line(&info, line);
    free(line);

    int cores = info.core_count > 0 ? info.core_count : info.processors;
    struct podsim_device device = {
        .kind = PODSIM_DEVICE_CPU,
        .cpu = {.cores = cores > 0 ? cores : threads,
                .threads = threads,
                .cache_bytes = info.cache_bytes},
    };
    snprintf(device.name, sizeof device.name, "%s", info.model[0] ? info.model : "Unknown CPU");
    return device;
}

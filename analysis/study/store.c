#include "analysis/study/store.h"

#include "analysis/study/inputs.h"
#include "support/atomic_file.h"
#include "support/document.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *const suffixes[] = {[RECORD_RESULTS] = ".json", [RECORD_FAILURE] = ".failed"};

static char *record_path(struct store_dir dir, size_t index, enum record_kind kind)
{
    return format_text("%s/runs/%s/%zu%s", dir.folder, show_hash(dir.key).text, index,
                       suffixes[kind]);
}

bool store_prepare(const char *folder, struct podsim_error *err)
{
    struct atomic_files files = {0};
    bool writable = atomic_files_add(&files, folder, "runs/0.json", err);
    atomic_files_discard(&files);
    return writable;
}

bool store_save(struct store_dir dir, size_t index, enum record_kind kind, const json_t *record,
                struct podsim_error *err)
{
    char *path = record_path(dir, index, kind);
    struct atomic_files files = {.skips_sync = true}; /* a sync takes longer than a small run */
    FILE *stream = atomic_files_add(&files, NULL, path, err);
    free(path);
    if (stream)
        document_write(record, stream);
    return stream && atomic_files_commit(&files, err);
}

/* Not document_load, whose limit on size is for users' files. */
json_t *store_load(struct store_dir dir, size_t index, enum record_kind kind)
{
    char *path = record_path(dir, index, kind);
    json_t *record = json_load_file(path, 0, NULL);
    free(path);
    return record;
}

static DIR *open_folder(const char *folder, const char *dir)
{
    char *path = format_text("%s/runs/%s", folder, dir);
    DIR *listing = opendir(path);
    free(path);
    return listing;
}

void store_forget_failures(struct store_dir dir)
{
    DIR *listing = open_folder(dir.folder, show_hash(dir.key).text);
    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        const char *dot = strrchr(entry->d_name, '.');
        if (dot && strcmp(dot, suffixes[RECORD_FAILURE]) == 0)
            unlinkat(dirfd(listing), entry->d_name, 0);
    }
    closedir(listing);
}

size_t store_count_others(const char *folder, const struct table *keys)
{
    DIR *listing = open_folder(folder, "");
    if (!listing)
        return 0;
    size_t others = 0;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        uint64_t key = strtoull(entry->d_name, NULL, 16);
        others +=
            strcmp(show_hash(key).text, entry->d_name) == 0 && !table_find(keys, &key, sizeof key);
    }
    closedir(listing);
    return others;
}

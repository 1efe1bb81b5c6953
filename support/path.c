#include "support/path.h"

#include "support/memory.h"

#include <string.h>

const char *path_file_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

struct sanitized_text path_stem(const char *path)
{
    struct sanitized_text stem = sanitize(path_file_name(path));
    char *dot = strrchr(stem.text, '.');
    if (dot && dot > stem.text)
        *dot = '\0';
    return stem;
}

char *path_within(const char *folder, const char *name)
{
    if (!folder || !*folder || *name == '/')
        return duplicate_text(name);
    return format_text("%s%s%s", folder, folder[strlen(folder) - 1] == '/' ? "" : "/", name);
}

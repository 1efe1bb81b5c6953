/* The parts of a file's path. */
#ifndef SUPPORT_PATH_H
#define SUPPORT_PATH_H

#include "support/sanitize.h"

/* What follows the last slash. */
const char *path_file_name(const char *path);

/* The same without its ending, fit to be shown. */
struct sanitized_text path_stem(const char *path);

/* `name` itself if it starts at the root, or if `folder` is NULL or empty. The caller frees it. */
char *path_within(const char *folder, const char *name);

#endif

/* Words as a POSIX shell reads them. */
#ifndef ANALYSIS_STUDY_SHELL_H
#define ANALYSIS_STUDY_SHELL_H

#include <glib.h>

/* Adds a space and the word, quoted if it needs that. */
void shell_append_word(GString *line, const char *word);

/* The plain files that a command's words name, also after an '=', and its program if PATH finds
 * that outside the system's folders. Files after a '>' are left out. Runs nothing. */
GPtrArray *shell_named_files(const char *command);

#endif

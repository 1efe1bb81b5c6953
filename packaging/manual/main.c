/* Writes the files into the current folder. */
#include "packaging/manual/manual.h"
#include "support/atomic_file.h"

const struct option *option_at(const struct command *command, size_t index)
{
    size_t own = 0;
    while (command->options && command->options[own].name)
        own++;
    const struct option *option =
        index < own ? &command->options[index] : &common_options[index - own];
    return option->name ? option : NULL;
}

static bool write_all(struct podsim_error *err)
{
    static const struct {
        const char *name;
        void (*write)(FILE *stream);
    } outputs[] = {{"podsim.1", write_man_page},
                   {"podsim.bash", write_bash},
                   {"podsim.zsh", write_zsh},
                   {"podsim.fish", write_fish},
                   {"reference.md", write_reference}};
    struct atomic_files files = {0};
    for (size_t i = 0; i < LENGTH(outputs); i++) {
        FILE *stream = atomic_files_add(&files, NULL, outputs[i].name, err);
        if (!stream)
            return false;
        outputs[i].write(stream);
    }
    return atomic_files_commit(&files, err);
}

int main(void)
{
    struct podsim_error err = {0};
    if (write_all(&err))
        return EXIT_DONE;
    fprintf(stderr, "%s\n", err.message);
    return EXIT_INTERNAL_ERROR;
}

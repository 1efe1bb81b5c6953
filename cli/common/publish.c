#include "cli/common/publish.h"

#include "support/atomic_file.h"
#include "support/document.h"

bool publish_stream(const struct arguments *arguments, void (*write)(void *context, FILE *stream),
                    void *context, struct podsim_error *err)
{
    const char *path = option_value(arguments, "out");
    if (option_given(arguments, "json"))
        write(context, stdout);
    if (!path)
        return true;
    struct atomic_files files = {0};
    FILE *stream = atomic_files_add(&files, NULL, path, err);
    if (!stream)
        return false;
    write(context, stream);
    return atomic_files_commit(&files, err);
}

static void write_document(void *document, FILE *stream)
{
    document_write(document, stream);
}

void print_document(json_t *document)
{
    document_write(checked(document), stdout);
    json_decref(document);
}

bool publish(const struct arguments *arguments, json_t *document, struct podsim_error *err)
{
    bool published = publish_stream(arguments, write_document, document, err);
    json_decref(document);
    return published;
}

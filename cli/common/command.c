#include "cli/common/command.h"

#include <stdarg.h>
#include <stdio.h>

enum exit_status exit_status_of(bool succeeded, const struct podsim_error *err)
{
    if (succeeded)
        return EXIT_DONE;
    switch (err->status) {
    case PODSIM_NO_USABLE_DEVICE:
    case PODSIM_INSUFFICIENT_MEMORY:
    case PODSIM_UNREACHABLE:
        return EXIT_ANSWER_IS_NO;
    case PODSIM_INVALID:
    case PODSIM_OVERFLOW:
    case PODSIM_INVALID_LENGTH:
    case PODSIM_INVALID_BUFFER:
    case PODSIM_INVALID_CONFIGURATION:
    case PODSIM_UNSUPPORTED_TYPE:
    case PODSIM_DEVICE_MISMATCH:
        return EXIT_BAD_INPUT;
    case PODSIM_ILLEGAL_DECISION:
        return EXIT_POLICY_FAILED;
    case PODSIM_OK:
    case PODSIM_NO_MEMORY:
    case PODSIM_IO:
    case PODSIM_INTERNAL:
    case PODSIM_TIMEOUT:
    case PODSIM_MISMATCH:
    case PODSIM_REMOTE_ABORT:
        break;
    }
    return EXIT_INTERNAL_ERROR;
}

void warn(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("podsim: warning: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
}

#include "sim/scenario/warnings.h"

#include "support/sanitize.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_WARNINGS = 20 };

__attribute__((format(printf, 4, 0))) static void add_warning(struct scenario *scenario,
                                                              struct field field, bool is_idle,
                                                              const char *format, va_list arguments)
{
    if (scenario->warnings.count > MAX_WARNINGS)
        return;
    char text[sizeof field.err->message];
    vsnprintf(text, sizeof text, format, arguments);
    struct scenario_warning warning = {field_remark(field, text), is_idle};
    for (size_t i = 0; i < scenario->warnings.count; i++) {
        if (strcmp(scenario->warnings.items[i].text, warning.text) == 0) {
            free(warning.text);
            return;
        }
    }
    if (scenario->warnings.count == MAX_WARNINGS) {
        free(warning.text);
        warning = (struct scenario_warning){
            .text = format_text("%s: has more warnings than these %d",
                                sanitize_path(scenario->file).text, MAX_WARNINGS)};
    }
    APPEND(scenario->warnings, warning);
}

void scenario_warn(struct scenario *scenario, struct field field, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_warning(scenario, field, false, format, arguments);
    va_end(arguments);
}

void scenario_warn_idle(struct scenario *scenario, struct field field, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_warning(scenario, field, true, format, arguments);
    va_end(arguments);
}

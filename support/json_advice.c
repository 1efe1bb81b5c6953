#include "support/json_advice.h"

#include "support/names.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>
#include <strings.h>

static bool is_word(const char *text, const char *word)
{
    return strncasecmp(text, word, strlen(word)) == 0 &&
           !isalpha((unsigned char)text[strlen(word)]);
}

/* The last character before `offset` that is no space, or NUL. */
static char mark_before(const char *text, size_t offset)
{
    while (offset > 0 && strchr(JSON_SPACE, text[offset - 1]))
        offset--;
    return *(offset > 0 ? text + offset - 1 : "");
}

/* What people bring from other languages, or NULL. */
static const char *name_habit(const char *text, size_t offset)
{
    const char *found = text + offset;
    if (*found == '`')
        return "this is a Markdown code fence; remove the lines of backticks";
    if (*found == '/' || *found == '#')
        return "JSON has no comments; put the remark in a \"note\" key instead";
    if ((*found == '}' || *found == ']') && mark_before(text, offset) == ',')
        return "JSON has no trailing commas; remove the comma before this bracket";
    if (*found == '\'' || starts_with(found, "“") || starts_with(found, "”"))
        return "JSON puts text in straight double quotes, as in \"text\"";
    return NULL;
}

/* `offset` is the last of some letters outside quotes, or a percent sign. NULL if the word itself
 * may be right. */
static const char *explain_bare_word(const char *text, size_t offset)
{
    while (offset > 0 && isalpha((unsigned char)text[offset - 1]))
        offset--;
    const char *word = text + offset;
    if (!mark_before(text, offset))
        return "this is not JSON, which starts with a {";
    if (offset > 0 && word[-1] == '"')
        return "a double quote is missing, or is one too many, before this word";
    if (is_word(word, "true") || is_word(word, "false") || is_word(word, "null") ||
        is_word(word, "none"))
        return isupper((unsigned char)*word) ? "JSON writes true, false and null, in small letters"
                                             : NULL;
    if (starts_with(word, "Infinity") || starts_with(word, "NaN"))
        return "JSON has no Infinity or NaN";
    return "keys and text need double quotes, as in \"duration\": \"1h\"";
}

static const char *explain_syntax(const char *cause, const char *text, size_t offset)
{
    if (starts_with(cause, "invalid escape"))
        return "a backslash in text must be doubled, as in \"a\\\\b\"";
    if (starts_with(cause, "unexpected newline") || starts_with(cause, "control character 0xd"))
        return "text must end on its own line; a closing quote is missing";
    const char *habit = name_habit(text, offset);
    if (habit)
        return habit;
    char found = text[offset];
    bool wants_end = starts_with(cause, "'}' expected") || starts_with(cause, "']' expected");
    bool wants_value = starts_with(cause, "invalid token") || starts_with(cause, "string or");
    bool is_bare = (wants_end || wants_value) && (isalpha((unsigned char)found) || found == '%');
    const char *advice = is_bare ? explain_bare_word(text, offset) : NULL;
    if (advice)
        return advice;
    if (wants_end && (is_bare || found == '"' || found == '{' || found == '['))
        return cause[1] == '}' ? "a comma is missing before this, or a } and a comma"
                               : "a comma is missing before this, or a ] and a comma";
    return cause;
}

const char *json_advice(const json_error_t *error, const char *text, size_t offset)
{
    switch (json_error_code(error)) {
    case json_error_null_character:
    case json_error_null_byte_in_key:
        return "text cannot hold \\u0000";
    case json_error_premature_end_of_input:
        return "the JSON stops short; a closing bracket or quote is missing";
    case json_error_invalid_syntax:
    case json_error_end_of_input_expected:
        return explain_syntax(error->text, text, offset);
    default:
        return error->text;
    }
}

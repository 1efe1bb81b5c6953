/* ICU's best match misread 18 of 40 valid UTF-8 test files, and uchardet 28. So ICU is asked only
 * whether a file is UTF-16 or UTF-8, and a log that is neither is Latin-1. */
#include "support/decoder.h"

#include "support/memory.h"
#include "support/names.h"

#include <glib.h>
#include <stdlib.h>
#include <unicode/ucnv.h>
#include <unicode/ucsdet.h>

enum {
    LEAST_CONFIDENCE = 25, /* one stray NUL makes ASCII 20 as UTF-16 */
    UTF16_SAMPLE = 32,     /* ICU looks at no more */
    UTF8_SAMPLE = 2048,    /* detection takes some 2,000 instructions a byte */
    LOOKAHEAD = 4,         /* so that a sample holds a whole character */
};

struct decoder {
    enum encodings accepted;
    bool is_detected; /* which may take many blocks, since ASCII shows no encoding */
    UConverter *source;
    UConverter *utf8;
    UChar pivot[1024];
    UChar *pivot_read;
    UChar *pivot_written;
};

/* ICU's best match in a family, or NULL. Its best of all is often wrong, even for valid UTF-8. */
static const char *detect(const char *family, const char *sample, ptrdiff_t length)
{
    UErrorCode status = U_ZERO_ERROR;
    UCharsetDetector *detector = checked(ucsdet_open(&status));
    ucsdet_setText(detector, sample, (int32_t)length, &status);
    int32_t count = 0;
    const UCharsetMatch **matches = ucsdet_detectAll(detector, &count, &status);
    const char *name = NULL;
    for (int32_t i = 0; i < count && !name; i++)
        if (starts_with(ucsdet_getName(matches[i], &status), family) &&
            ucsdet_getConfidence(matches[i], &status) >= LEAST_CONFIDENCE)
            name = ucsdet_getName(matches[i], &status);
    ucsdet_close(detector);
    return name;
}

static void set_source(struct decoder *decoder, const char *name, bool is_detected)
{
    UErrorCode status = U_ZERO_ERROR;
    ucnv_close(decoder->source);
    decoder->source = checked(ucnv_open(name, &status));
    decoder->is_detected = is_detected;
    ucnv_setToUCallBack(decoder->source,
                        decoder->accepted == UNICODE_ONLY ? UCNV_TO_U_CALLBACK_STOP
                                                          : UCNV_TO_U_CALLBACK_ESCAPE,
                        UCNV_ESCAPE_C, NULL, NULL, &status);
}

/* Returns the length of the byte-order mark. */
static int32_t detect_at_start(struct decoder *decoder, const char *bytes, ptrdiff_t length)
{
    int32_t mark = 0;
    int32_t sample = (int32_t)MIN(length, UTF16_SAMPLE);
    const char *name =
        ucnv_detectUnicodeSignature(bytes, sample, &mark, &(UErrorCode){U_ZERO_ERROR});
    name = name ? name : detect("UTF-16", bytes, sample);
    set_source(decoder, name ? name : "UTF-8", name || decoder->accepted == UNICODE_ONLY);
    return mark;
}

static void detect_after_ascii(struct decoder *decoder, const char *bytes, const char *stop,
                               const char *end)
{
    while (bytes < stop && !(*bytes & 0x80))
        bytes++;
    if (bytes < stop) {
        const char *name = detect("UTF-8", bytes, MIN(end - bytes, UTF8_SAMPLE));
        set_source(decoder, name ? name : "ISO-8859-1", true);
    }
}

struct decoder *decoder_open(enum encodings accepted)
{
    struct decoder *decoder = allocate(1, sizeof *decoder);
    decoder->accepted = accepted;
    decoder->utf8 = checked(ucnv_open("UTF-8", &(UErrorCode){U_ZERO_ERROR}));
    decoder->pivot_read = decoder->pivot_written = decoder->pivot;
    return decoder;
}

void decoder_close(struct decoder *decoder)
{
    ucnv_close(decoder->source);
    ucnv_close(decoder->utf8);
    free(decoder);
}

bool decode(struct decoder *decoder, const char **bytes, const char *end, bool is_last, char **out)
{
    const char *out_end = *out + DECODED_SIZE(end - *bytes);
    const char *stop = is_last ? end : end - LOOKAHEAD;
    if (!decoder->source)
        *bytes += detect_at_start(decoder, *bytes, end - *bytes);
    if (!decoder->is_detected)
        detect_after_ascii(decoder, *bytes, stop, end);
    UErrorCode status = U_ZERO_ERROR;
    ucnv_convertEx(decoder->utf8, decoder->source, out, out_end, bytes, stop, decoder->pivot,
                   &decoder->pivot_read, &decoder->pivot_written,
                   decoder->pivot + LENGTH(decoder->pivot), false, (UBool)is_last, &status);
    return U_SUCCESS(status);
}

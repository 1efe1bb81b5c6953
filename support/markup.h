/* A user's text made fit for HTML, XML or Markdown. */
#ifndef SUPPORT_MARKUP_H
#define SUPPORT_MARKUP_H

#include <stdio.h>

/* Writes each of `marks` as an entity, and '?' for what XML cannot hold or would end a line. */
void write_with_entities(const char *text, const char *marks, FILE *stream);

/* For an element or a quoted attribute, of HTML too. */
void write_xml_text(const char *text, FILE *stream);

#endif

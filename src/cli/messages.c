#include "cli/messages.h"

#include <stdio.h>

#include "base/text.h"

void message_add(struct buffer *lines, const char *format, ...)
{
    AUTO_VECTOR struct buffer line = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&line, format, arguments);
    va_end(arguments);
    text_put_printable(lines, buffer_string(&line));
    buffer_byte(lines, '\n');
}

void message_print(struct buffer *lines)
{
    fputs(buffer_string(lines), stderr);
}

void message_print_error(struct error *error)
{
    AUTO_VECTOR struct buffer lines = {0};
    message_add(&lines, "pgen: %s", error->message);
    vector_each (hint, &error->hints)
        message_add(&lines, "  %s", *hint);
    message_print(&lines);
    error_free(error);
}

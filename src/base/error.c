#include "base/error.h"

#include <errno.h>

#include "base/buffer.h"

struct error *error_new(const char *path, const char *format, ...)
{
    struct buffer message = {0};
    if (path)
        buffer_printf(&message, "%s: ", path);
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&message, format, arguments);
    va_end(arguments);
    struct error *error = memory_zeroed(1, sizeof *error);
    error->message = buffer_string(&message);
    return error;
}

struct error *error_from_errno(const char *path, const char *action)
{
    return error_new(path, "cannot %s: %s", action, strerror(errno));
}

struct error *error_hint(struct error *error, const char *format, ...)
{
    struct buffer hint = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&hint, format, arguments);
    va_end(arguments);
    vector_push(&error->hints, buffer_string(&hint));
    return error;
}

void error_free(struct error *error)
{
    if (!error)
        return;
    vector_each (hint, &error->hints)
        free(*hint);
    vector_free(&error->hints);
    free(error->message);
    free(error);
}

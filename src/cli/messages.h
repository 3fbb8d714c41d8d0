/* What pgen says on standard error. Names from inputs are escaped, so they cannot steer a terminal. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

/* Appends one line to `lines`. */
__attribute__((format(printf, 2, 3))) void message_add(struct buffer *lines, const char *format, ...);
void message_print(struct buffer *lines);
/* Prints and frees the error. */
void message_print_error(struct error *error);

/* A fallible function returns NULL on success, or an error that its caller owns. */
#pragma once

#include "base/vector.h"

struct error {
    char *message;        /* "FILE: what is wrong" */
    VECTOR(char *) hints; /* what to do about it, a line each */
    bool is_usage;        /* the command line is at fault, not a file */
};

#define MUST_USE __attribute__((warn_unused_result))

/* Passes a failure on to the caller. */
#define TRY(call) \
    do { \
        struct error *failure_ = (call); \
        if (failure_) \
            return failure_; \
    } while (0)

/* `path` is the file at fault, or NULL. */
MUST_USE __attribute__((returns_nonnull, format(printf, 2, 3))) struct error *error_new(const char *path,
                                                                                        const char *format, ...);
/* Describes errno, as in "FILE: cannot ACTION: reason". */
MUST_USE __attribute__((returns_nonnull)) struct error *error_from_errno(const char *path, const char *action);
/* Adds a line of advice and returns the same error. */
__attribute__((returns_nonnull, format(printf, 2, 3))) struct error *error_hint(struct error *error, const char *format,
                                                                                ...);

static inline struct error *error_usage(struct error *error)
{
    error->is_usage = true;
    return error;
}

void error_free(struct error *error);

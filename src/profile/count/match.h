/* Deciding which of the things that a recording saw mapped are a given binary. */
#pragma once

#include "elf/binary.h"
#include "perfdata/recording.h"

struct match {
    VECTOR(uint32_t) objects; /* indexes into the recording's */
    bool is_certain;          /* build ids say so, and not merely names */
};

/* Finding none is no error, but finding only another build of the binary is. */
MUST_USE struct error *match_binary(struct match *match, const struct binary *binary,
                                    const struct recording *recording);

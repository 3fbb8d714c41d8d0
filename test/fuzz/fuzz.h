/* What the libFuzzer targets share. */
#pragma once

#include "cli/formats.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Whether the call succeeded. */
static inline bool succeeds(struct error *error)
{
    error_free(error);
    return !error;
}

static inline void make_profile(struct program *program, const struct counts *counts, const char *format)
{
    struct product product = {0};
    succeeds(
        format_find(format)->make(&product, &(struct order){&(struct options){.llvm = default_llvm_settings}, program,
                                                            .choice = &(struct choice){.counts = *counts}}));
    product_free(&product);
}

static inline struct program *open_toy(void)
{
    static struct program toy;
    struct input_file file;
    if (!toy.workers && (!input_file_try(&file, "toy") || program_open(&toy, &file, NULL, &one_worker)))
        abort();
    return &toy;
}

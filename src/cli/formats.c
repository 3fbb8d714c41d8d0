#include "cli/formats.h"

const struct format formats[] = {
    {"extbinary", "prof", "for clang and rustc", FORMAT_HAS_CONTEXTS, make_llvm_extbinary},
    {"text", "prof", "the same, readable", FORMAT_HAS_CONTEXTS | FORMAT_IS_TEXT, make_llvm_text},
    {"binary", "prof", "the same, in LLVM's older format", FORMAT_HAS_CONTEXTS, make_llvm_binary},
    {"gcc", "afdo", "for gcc -fauto-profile", 0, make_gcc},
    {"bolt", "fdata", "for llvm-bolt -data", FORMAT_IS_TEXT | FORMAT_HAS_MISPREDICTIONS, make_bolt},
    {"bolt-preagg", "preagg", "for perf2bolt -pa, if BOLT has rewritten the binary",
     FORMAT_IS_TEXT | FORMAT_HAS_MISPREDICTIONS, make_bolt_preaggregated},
    {"order", "order", "for lld --symbol-ordering-file", FORMAT_IS_TEXT, make_symbol_order},
    {"memprof", "memprofdata", "heap contexts and hot data, for clang -fmemory-profile-use", FORMAT_IS_MEMPROF,
     make_memprof},
    {"memprof-yaml", "memprof.yaml", "the same, readable", FORMAT_IS_MEMPROF | FORMAT_IS_TEXT, make_memprof_yaml},
    {"fleet", "fleet", "one host's share, for pgen to add up later",
     FORMAT_HAS_CONTEXTS | FORMAT_IS_TEXT | FORMAT_IS_RAW | FORMAT_HAS_MISPREDICTIONS, make_fleet_file},
    {"counts", "counts", "llvm-profgen's unsymbolized profile", FORMAT_HAS_CONTEXTS | FORMAT_IS_TEXT, make_counts_file},
};

const size_t format_count = COUNT_OF(formats);

const struct format *format_find(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (strcmp(formats[i].name, name) == 0)
            return &formats[i];
    return NULL;
}

struct error *format_unknown(const char *name)
{
    AUTO_VECTOR struct buffer names = {0};
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        buffer_printf(&names, "%s%s", i ? ", " : "", formats[i].name);
    return error_new(NULL, "unknown format '%s'; there are: %s", name, buffer_string(&names));
}

void product_free(struct product *product)
{
    vector_free(&product->contents);
    vector_free(&product->notes);
    vector_free(&product->report);
    vector_free(&product->consumer);
}

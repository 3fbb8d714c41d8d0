/* What shapes an LLVM sample profile. Each is one of llvm-profgen's options, with the same default. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define UNSET UINT64_MAX

/* A switch whose default depends on others. */
enum choice_of_three { LEFT_OPEN, TURNED_OFF, TURNED_ON };

struct context_limits {
    uint64_t longest_recursion; /* the longest run of frames whose repeats are dropped */
    uint64_t depth;             /* how many of the innermost callers are kept */
};

struct preinliner_settings {
    bool is_on, replays, uses_code_size;
    uint64_t hot_size_limit, cold_size_limit, bonus_if_inlined;
    uint64_t growth_limit, least_size_limit, most_size_limit;
};

struct llvm_settings {
    bool ignores_call_chains, ignores_probes, infers_tail_calls, uses_symbols;
    bool fills_all_functions, updates_totals, trims_cold, marks_preinlined;
    bool nests_contexts, duplicates_inlinees;
    enum choice_of_three merges_cold;
    struct context_limits contexts;
    uint64_t address_depth, cold_context_depth, tail_call_depth;
    struct preinliner_settings preinliner;
    uint64_t hot_count, cold_count, hot_cutoff, cold_cutoff;
    bool hashes_names, lists_symbols, compresses, writes_vtables;
};

static const struct llvm_settings default_llvm_settings = {
    .infers_tail_calls = true,
    .uses_symbols = true,
    .nests_contexts = true,
    .contexts = {UNSET, UNSET},
    .address_depth = UNSET,
    .cold_context_depth = 1,
    .tail_call_depth = UNSET,
    .preinliner = {.is_on = true,
                   .uses_code_size = true,
                   .hot_size_limit = 1500,
                   .bonus_if_inlined = 100,
                   .growth_limit = 12,
                   .least_size_limit = 100,
                   .most_size_limit = 50000},
    .hot_count = UNSET,
    .cold_count = UNSET,
    .hot_cutoff = 990000,
    .cold_cutoff = 999999,
};

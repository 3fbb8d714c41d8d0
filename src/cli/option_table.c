#include "cli/option_table.h"

#include "cli/options.h"

#define FIELD(name) offsetof(struct options, name)
#define SWITCH(option, name, text, ...) \
    {option, OPTION_SWITCH, FIELD(name), .help = text, .commands = (__VA_ARGS__ + 0)}
#define VALUE(option, kind, name, placeholder, text, ...) \
    {option, OPTION_##kind, FIELD(name), placeholder, .help = text, .commands = (__VA_ARGS__ + 0)}
#define ALIAS(option) {option, .type = OPTION_ALIAS}
#define REFUSED(option, reason) {option, OPTION_REFUSED, .help = reason}
#define DUMPS_INTERNALS "only dumps llvm-profgen's internals"

const char *const command_names[COMMAND_COUNT] = {"", "show", "report"};
const size_t common_option_count = 21;

/* clang-format off */
const struct option_spec option_specs[] = {
    {"output", OPTION_TEXT, FIELD(output), "FILE", "where to write: - is standard output; a folder for several binaries", 'o',
     FOR_CONVERT | FOR_REPORT},
    ALIAS("o"),
    VALUE("format", TEXT, format, "FORMAT", "what to write (default: what the binary's compiler reads)", FOR_CONVERT),
    VALUE("event", TEXT, event, "NAME", "use this event's samples (default: the best one recorded)", (FOR_CONVERT | FOR_REPORT)),
    VALUE("pid", NUMBERS, pids, "PID,...", "use only the samples of these processes"),
    VALUE("debug-binary", TEXTS, debug_binaries, "FILE", "the file with a stripped binary's debug info"),
    VALUE("debug-dir", TEXT, debug_folder, "DIR", "look for debug files here, not in /usr/lib/debug"),
    VALUE("gcov-version", NUMBER, gcov_version, "N", "write GCC's format 1, 2 or 3 (default: what the binary's GCC reads)",
          FOR_CONVERT),
    SWITCH("show-density", density.is_shown, "print the density on standard output", FOR_CONVERT),
    VALUE("profile-density-cutoff-hot", NUMBER, density.cutoff, "N", "millionths of all counts to judge by (990000)"),
    VALUE("profile-density-threshold", REAL, density.threshold, "D", "the density that is enough (50 by line, 60 by block)"),
    VALUE("function", TEXT, function, "NAME", "with report: list this function's blocks", FOR_REPORT),
    VALUE("html", TEXT, page, "FILE", "with report: also write a web page", FOR_REPORT),
    VALUE("against", TEXTS, rivals, "FILE", "with report: compare with this recording", FOR_REPORT),
    VALUE("min-density", REAL, least_density, "D", "with report: fail if the density is lower", FOR_REPORT),
    SWITCH("json", json, "with report or show: print JSON", (FOR_SHOW | FOR_REPORT)),
    {"jobs", OPTION_NUMBER, FIELD(threads), "N", "use N threads (default: one for each CPU)", 'j', 0},
    {"quiet", OPTION_SWITCH, FIELD(quiet), NULL, "print no progress and no closing lines", 'q', 0},
    {"help", OPTION_SWITCH, FIELD(help), NULL, "print the help", 'h', 0},
    SWITCH("version", version, "print the version"),
    SWITCH("help-hidden", help_hidden, "list llvm-profgen's options too, which pgen also takes"),

    ALIAS("help-list"),
    ALIAS("help-list-hidden"),
    VALUE("binary", TEXTS, binaries, "FILE", "a binary; the default format is then extbinary"),
    VALUE("perfdata", TEXTS, operands, "FILE", "a recording"),
    ALIAS("pd"),
    VALUE("perfscript", TEXTS, operands, "FILE", "the text of `perf script`"),
    ALIAS("ps"),
    VALUE("unsymbolized-profile", TEXTS, operands, "FILE", "a counts file"),
    ALIAS("up"),
    VALUE("data-access-perftrace", TEXTS, operands, "FILE", "samples of loads: a recording, or `perf report -D` text"),
    VALUE("dwp", TEXT, package, "FILE", "the package of split debug info (default: BINARY.dwp)"),
    SWITCH("kernel", expects_kernel, "fail unless the binary is a kernel, which pgen sees for itself"),
    SWITCH("skip-symbolization", skips_symbolization, "write a counts file"),
    SWITCH("use-offset", base.is_offset, "a counts file has offsets, not addresses (on)"),
    SWITCH("use-first-loadable-segment-as-base", base.is_first_segment, "offsets are not from the first code segment"),

    SWITCH("ignore-stack-samples", llvm.ignores_call_chains, "make no calling contexts"),
    SWITCH("use-dwarf-correlation", llvm.ignores_probes, "count lines even if there are pseudo probes"),
    SWITCH("load-function-from-symbol", llvm.uses_symbols, "with probes, use functions that have no debug info (on)"),
    SWITCH("fill-zero-for-all-funcs", llvm.fills_all_functions, "give unsampled functions a profile of zeros"),
    SWITCH("update-total-samples", llvm.updates_totals, "make each total the sum of its counts"),
    SWITCH("mark-all-context-preinlined", llvm.marks_preinlined, "ask the compiler to inline as it did before"),
    SWITCH("trim-cold-profile", llvm.trims_cold, "leave out cold functions"),
    VALUE("profile-summary-hot-count", NUMBER, llvm.hot_count, "N", "the count from which code is hot"),
    VALUE("profile-summary-cold-count", NUMBER, llvm.cold_count, "N", "the count up to which code is cold"),
    VALUE("profile-summary-cutoff-hot", NUMBER, llvm.hot_cutoff, "N", "millionths of all counts that are hot (990000)"),
    VALUE("profile-summary-cutoff-cold", NUMBER, llvm.cold_cutoff, "N", "millionths that are not cold (999999)"),

    VALUE("compress-recursion", LIMIT, llvm.contexts.longest_recursion, "N", "fold repeats of up to N frames (-1)"),
    VALUE("csprof-max-context-depth", LIMIT, llvm.contexts.depth, "N", "keep the innermost N callers (-1)"),
    VALUE("csprof-max-unsymbolized-context-depth", LIMIT, llvm.address_depth, "N", "the same for call addresses (-1)"),
    SWITCH("infer-missing-frames", llvm.infers_tail_calls, "with probes, restore frames lost to tail calls (on)"),
    VALUE("max-search-depth", LIMIT, llvm.tail_call_depth, "N", "restore at most N in a row (-1)"),
    VALUE("csprof-merge-cold-context", CHOICE, llvm.merges_cold, NULL, "merge cold contexts (on without the pre-inliner)"),
    VALUE("csprof-max-cold-context-depth", NUMBER, llvm.cold_context_depth, "N", "keep their last N frames (1)"),
    SWITCH("gen-cs-nested-profile", llvm.nests_contexts, "write contexts as inlinees (on)"),
    SWITCH("generate-merged-base-profiles", llvm.duplicates_inlinees, "add those to their functions' profiles too"),
    SWITCH("csspgo-preinliner", llvm.preinliner.is_on, "choose the calls to inline, and merge the rest (on)"),
    SWITCH("csspgo-replay-preinline", llvm.preinliner.replays, "choose the calls that were inlined before"),
    SWITCH("use-context-cost-for-preinliner", llvm.preinliner.uses_code_size, "sizes are bytes, not records (on)"),
    VALUE("csspgo-preinliner-multiplier-for-previous-inlining", NUMBER, llvm.preinliner.bonus_if_inlined, "N",
          "a callee that was inlined before may be N times as large (100)"),
    VALUE("sample-profile-hot-inline-threshold", NUMBER, llvm.preinliner.hot_size_limit, "N",
          "a hundredth of the size limit for the hottest callees (1500)"),
    VALUE("sample-profile-cold-inline-threshold", NUMBER, llvm.preinliner.cold_size_limit, "N",
          "the size limit for cold callees (0)"),
    VALUE("sample-profile-inline-growth-limit", NUMBER, llvm.preinliner.growth_limit, "N",
          "a function may grow to N times its size (12)"),
    VALUE("sample-profile-inline-limit-min", NUMBER, llvm.preinliner.least_size_limit, "N", "but always to N (100)"),
    VALUE("sample-profile-inline-limit-max", NUMBER, llvm.preinliner.most_size_limit, "N", "and never past N (50000)"),

    SWITCH("use-md5", llvm.hashes_names, "extbinary: store hashes of the names"),
    SWITCH("populate-profile-symbol-list", llvm.lists_symbols, "extbinary: list every function, sampled or not"),
    SWITCH("compress-all-sections", llvm.compresses, "extbinary: compress with zlib"),
    SWITCH("extbinary-write-vtable-type-prof", llvm.writes_vtables, "extbinary: include vtable types"),
    SWITCH("memprof-full-schema", keeps_all_heap_fields, "memprof: store all 27 fields, not the 4 that compilers use"),

    REFUSED("llvm-sample-profile", "re-reads a finished profile; give pgen the recording or a counts file"),
    REFUSED("show-mmap-events", DUMPS_INTERNALS "; `pgen show` lists the binaries"),
    REFUSED("show-detailed-warning", DUMPS_INTERNALS),
    REFUSED("show-disassembly-only", DUMPS_INTERNALS),
    REFUSED("disassemble-functions", DUMPS_INTERNALS),
    REFUSED("show-canonical-fname", DUMPS_INTERNALS),
    REFUSED("show-pseudo-probe", DUMPS_INTERNALS),
    REFUSED("show-source-locations", DUMPS_INTERNALS),
    REFUSED("print-options", DUMPS_INTERNALS),
    REFUSED("print-all-options", DUMPS_INTERNALS),
    REFUSED("color", "colours llvm-profgen's messages; pgen's have none"),
};
/* clang-format on */

const size_t option_count = COUNT_OF(option_specs);

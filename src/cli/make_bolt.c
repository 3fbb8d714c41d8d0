/* From counts to the profiles of machine code: BOLT's, and the linker's order of functions. */
#include <elf.h>

#include "cli/closing.h"
#include "cli/messages.h"
#include "profile/build/machine/bolt_profile.h"
#include "profile/build/machine/symbol_order.h"
#include "profile/format/bolt.h"

static struct error *check_symbols(const struct binary *binary, const struct image *image)
{
    if (symbols_are_present(image))
        return NULL;
    return error_hint(error_new(binary->path, "has no symbol table, so its functions have no names"),
                      "give the unstripped binary; a recording of the stripped one fits it");
}

static struct error *nothing_ran(const struct binary *binary)
{
    return error_hint(error_new(binary->path, "its few samples are in none of its functions"),
                      "record a longer run that spends its time in this binary");
}

static struct error *check_for_bolt(const struct order *order, bool is_preaggregated)
{
    const struct binary *binary = &order->program->binary;
    if (binary->image.machine == EM_386 || binary->image.is_relocatable)
        return error_hint(error_new(binary->path, "is %s, which BOLT cannot rewrite",
                                    binary->image.is_relocatable ? "a kernel module" : "32-bit code"),
                          "leave out --format, for its compiler's profile");
    if (binary_is_rewritten(binary) && !binary_has_bolt_map(binary))
        return error_hint(error_new(binary->path, "was rewritten by BOLT, and has no map back to the original"),
                          "record the original binary, or rewrite it with llvm-bolt --enable-bat");
    if (binary_is_rewritten(binary) && !is_preaggregated)
        return error_hint(error_new(binary->path, "was rewritten by BOLT, so its offsets are not the original's"),
                          "use --format=bolt-preagg, which perf2bolt translates back");
    vector_each (trace, &order->choice->counts.traces)
        if (trace->source == NO_ADDRESS)
            return error_hint(error_new(binary->path, "counts files lack branches that BOLT needs"),
                              "give the recordings, or reduce them with --format=fleet");
    return is_preaggregated ? NULL : check_symbols(binary, binary_symbol_image(binary));
}

static void describe(struct product *product, const struct order *order, const struct traffic *traffic,
                     struct traffic_rules rules, const char *detail)
{
    AUTO_VECTOR struct densities densities = traffic_densities(traffic, rules);
    AUTO_FREE char *contents = memory_printf("%s%s", text_counted(traffic->routines.count, "function").text, detail);
    /* BOLT's figure leaves out what BOLT leaves alone. If that is most, it says nothing about the recording. */
    uint64_t counted = 0, left_out = 0;
    AUTO_VECTOR struct densities of_all = traffic_densities(traffic, rules);
    for (size_t i = 0; i < traffic->routines.count; i++) {
        *(traffic->loads[i].standing == ROUTINE_COUNTS ? &counted : &left_out) += traffic->loads[i].weight;
        of_all.items[i].weight = traffic->loads[i].weight;
    }
    closing_add_density(product, contents, left_out > counted ? &of_all : &densities, &order->options->density);
    closing_show_density(product, &densities, &order->options->density);
}

static void add_bolt_advice(struct product *product, const struct order *order, const struct traffic *traffic)
{
    const struct binary *binary = &order->program->binary;
    size_t left_out = 0;
    for (size_t i = 0; i < traffic->routines.count; i++)
        left_out += traffic->loads[i].standing != ROUTINE_COUNTS;
    if (!binary_has_relocations(binary) && !binary_is_rewritten(binary))
        message_add(&product->notes,
                    "without relocations BOLT can move no function, and will leave %s of these alone; link with "
                    "-Wl,--emit-relocs",
                    text_grouped(left_out).text);
}

static struct error *make(struct product *product, const struct order *order, bool is_preaggregated)
{
    const struct choice *choice = order->choice;
    TRY(check_for_bolt(order, is_preaggregated));
    struct traffic_rules rules = bolt_traffic_rules(order->program);
    CLEANUP(traffic_free) struct traffic traffic = traffic_measure(order->program, &choice->counts, rules);
    if (traffic.routines.count == 0)
        return nothing_ran(&order->program->binary);
    CLEANUP(bolt_profile_free) struct bolt_profile profile = {.event_name =
                                                                  choice->event ? choice->event->event.name : ""};
    if (is_preaggregated)
        bolt_profile_preaggregate(&profile, &choice->counts);
    else
        bolt_profile_build(&profile, order->program, &traffic, &choice->counts, &choice->access_counts.accesses);
    if (profile.branches.count + profile.samples.count == 0)
        return nothing_ran(&order->program->binary);
    (is_preaggregated ? bolt_preaggregated_write : bolt_fdata_write)(&product->contents, &profile);
    product->uses_accesses = profile.accesses.count > 0;
    describe(product, order, &traffic, rules, choice->counts.has_runs ? "" : ", by plain sample");
    add_bolt_advice(product, order, &traffic);
    return NULL;
}

struct error *make_bolt(struct product *product, const struct order *order)
{
    const char *path = order->program->binary.path;
    buffer_printf(&product->consumer,
                  "llvm-bolt %s -o OUT -reorder-blocks=ext-tsp %s-data=", text_shell_word(path).text,
                  binary_has_relocations(&order->program->binary) ? "-reorder-functions=cdsort -split-functions " : "");
    return make(product, order, false);
}

struct error *make_bolt_preaggregated(struct product *product, const struct order *order)
{
    buffer_printf(&product->consumer, "perf2bolt %s -o OUT.fdata %s-pa -p ",
                  text_shell_word(order->program->binary.path).text, order->choice->counts.has_runs ? "" : "-ba ");
    return make(product, order, true);
}

struct error *make_symbol_order(struct product *product, const struct order *order)
{
    const struct binary *binary = &order->program->binary;
    TRY(check_symbols(binary, binary_symbol_image(binary)));
    const struct counts *counts = &order->choice->counts;
    CLEANUP(traffic_free) struct traffic traffic = traffic_measure(order->program, counts, (struct traffic_rules){0});
    CLEANUP(flow_free) struct flow inferred =
        counts->has_runs ? (struct flow){0} : traffic_infer(&traffic, order->program, counts);
    AUTO_VECTOR struct string_vector names = symbol_order_build(&traffic);
    if (names.count == 0)
        return nothing_ran(binary);
    vector_each (name, &names) {
        text_put_on_one_line(&product->contents, *name);
        buffer_byte(&product->contents, '\n');
    }
    describe(product, order, &traffic, (struct traffic_rules){0}, "");
    buffer_text(&product->consumer,
                "cc -ffunction-sections -fuse-ld=lld -Wl,--no-warn-symbol-ordering,--symbol-ordering-file=");
    return NULL;
}

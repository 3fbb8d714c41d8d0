/* From counts to a sample profile for clang and rustc. */
#include "cli/closing.h"
#include "cli/messages.h"
#include "profile/build/source/llvm_profile.h"
#include "profile/format/llvm_binary.h"
#include "profile/format/llvm_text.h"

enum llvm_format { EXTBINARY, BINARY, TEXT };

/* The recipe that gains most in docs/gains.md. */
static const char *consumer_of(const struct study *study)
{
    if (study->uses_probes)
        return "clang -flto=thin -fuse-ld=lld -fpseudo-probe-for-profiling -fprofile-sample-use=";
    return strstr(study->provenance.producer, "rustc") ? "rustc -Zprofile-sample-use="
                                                       : "clang -flto=thin -fuse-ld=lld -fprofile-sample-use=";
}

static void describe_vtables(struct product *product, const struct study *study, bool can_hold_them)
{
    uint64_t count = 0;
    vector_each (load, &study->vtable_loads)
        count += load->count;
    product->uses_accesses = count > 0;
    struct short_text loads = text_counted(count, "vtable load");
    if (count > 0 && (study->uses_probes || study->counts->has_contexts))
        message_add(
            &product->notes,
            "left out %s, which need a flat profile by line: add --ignore-stack-samples --use-dwarf-correlation",
            loads.text);
    else if (count > 0 && !can_hold_them)
        message_add(&product->notes,
                    "left out %s, which older compilers misread; for clang 22, add --extbinary-write-vtable-type-prof",
                    loads.text);
    else if (count > 0)
        message_add(&product->notes, "attributed %s to source lines", loads.text);
}

static void describe(struct product *product, const struct study *study, const struct sample_profile *profile,
                     const struct density_settings *density)
{
    AUTO_FREE char *contents = memory_printf(
        "%s%s%s", text_counted(profile->functions.count, profile->has_contexts ? "context" : "function").text,
        study->counts->has_contexts && !profile->has_contexts ? " with calling contexts" : "",
        profile->has_probes ? ", by pseudo probe" : "");
    closing_add_study(product, contents, study, profile, density);
    const char *producer = study->provenance.producer;
    if (strstr(producer, "rustc") && !strstr(producer, "nightly"))
        message_add(&product->notes, "a stable rustc needs RUSTC_BOOTSTRAP=1 to use a profile; set it for the recorded "
                                     "build too, as it can change the symbols");
    buffer_text(&product->consumer, consumer_of(study));
}

static struct error *make(struct product *product, const struct order *order, enum llvm_format format)
{
    const struct llvm_settings *settings = &order->options->llvm;
    CLEANUP(study_free) struct study study;
    study_begin(&study, order->program, &order->choice->counts, settings);
    if (order->choice->access_event)
        study_add_accesses(&study, &order->choice->access_counts.accesses);
    TRY(study_read_source(&study));
    CLEANUP(sample_profile_free) struct sample_profile profile;
    TRY(llvm_profile_build(&profile, &study));
    TRY(study_check_profile(&study, &profile));
    if (format == BINARY && (profile.has_probes || profile.has_contexts))
        return error_hint(error_new(order->program->binary.path,
                                    "its profile has %s, which --format=binary cannot hold",
                                    profile.has_probes ? "pseudo probes" : "contexts"),
                          "use --format=extbinary");
    if (format == EXTBINARY)
        llvm_extbinary_write(&product->contents, &profile, settings);
    else
        (format == TEXT ? llvm_text_write : llvm_binary_write)(&product->contents, &profile);
    describe_vtables(product, &study, format == TEXT || (format == EXTBINARY && settings->writes_vtables));
    describe(product, &study, &profile, &order->options->density);
    return NULL;
}

struct error *make_llvm_extbinary(struct product *product, const struct order *order)
{
    return make(product, order, EXTBINARY);
}

struct error *make_llvm_binary(struct product *product, const struct order *order)
{
    return make(product, order, BINARY);
}

struct error *make_llvm_text(struct product *product, const struct order *order)
{
    return make(product, order, TEXT);
}

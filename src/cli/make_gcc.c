/* From counts to a profile for GCC's -fauto-profile. */
#include "cli/closing.h"
#include "cli/messages.h"
#include "profile/build/compiler.h"
#include "profile/build/source/line_profile.h"
#include "profile/format/gcov.h"

/* The first GCC to read each version, and to look at discriminators. Before that, a line's last record won. */
enum { FIRST_OF_VERSION_2 = 12, FIRST_WITH_DISCRIMINATORS = 13, FIRST_OF_VERSION_3 = 16 };

static unsigned version_read_by(unsigned gcc)
{
    return gcc >= FIRST_OF_VERSION_3 ? 3 : gcc >= FIRST_OF_VERSION_2 || gcc == 0 ? 2 : 1;
}

struct error *make_gcc(struct product *product, const struct order *order)
{
    const struct counts *counts = &order->choice->counts;
    unsigned gcc;
    TRY(compiler_find_gcc(&gcc, order->program, counts));
    unsigned version = (unsigned)order->options->gcov_version ?: version_read_by(gcc);
    bool has_discriminators = gcc > 0 && (version >= 3 || (version == 2 && gcc >= FIRST_WITH_DISCRIMINATORS));

    struct llvm_settings settings = default_llvm_settings;
    settings.ignores_probes = true;
    CLEANUP(study_free) struct study study;
    study_begin(&study, order->program, counts, &settings);
    study.dialect = has_discriminators ? FOR_GCC : FOR_GCC_WITHOUT_DISCRIMINATORS;
    TRY(study_read_source(&study));
    CLEANUP(sample_profile_free) struct sample_profile profile = {0};
    line_profile_build(&profile, &study);
    sample_profile_freeze(&profile);
    TRY(study_check_profile(&study, &profile));
    gcov_write(&product->contents, &profile, version);

    if (gcc == 0)
        message_add(&product->notes,
                    "GCC did not compile this code, so only whole lines are counted; if your GCC "
                    "refuses version %u, choose another with --gcov-version",
                    version);
    AUTO_FREE char *contents =
        memory_printf("%s, in version %u", text_counted(profile.functions.count, "function").text, version);
    closing_add_study(product, contents, &study, &profile, &order->options->density);
    buffer_text(&product->consumer, "gcc -fauto-profile=");
    return NULL;
}

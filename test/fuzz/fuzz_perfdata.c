/* Any bytes as a recording of ./toy, binary or text: through `show`, and on to a profile. */
#include "cli/closing.h"
#include "cli/show_recording.h"
#include "fuzz.h"
#include "profile/build/fit.h"
#include "profile/count/choice.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct workers workers = {.count = 1};
    struct input_file file = input_file_from_memory("input", (struct bytes){data, size});
    CLEANUP(recording_close) struct recording recording;
    if (!succeeds(recording_open(&recording, &file, &workers, SURVEYS_ALL)))
        return 0;
    AUTO_VECTOR struct buffer text = {0};
    CLEANUP(inventory_free) struct inventory inventory;
    if (succeeds(inventory_take(&inventory, &recording, &(struct u64_vector){0}, &workers))) {
        show_recording_text(&text, &inventory);
        show_recording_json(&text, &inventory);
    }
    struct program *toy = open_toy();
    bool is_for_flames = size % 2;
    CLEANUP(census_free) struct census census = {
        .wants = {.contexts = !is_for_flames, .mispredictions = true, .stacks = is_for_flames}};
    CLEANUP(choice_free) struct choice choice = {0};
    succeeds(choice_check_trace(&recording, NULL));
    if (succeeds(targets_add(&census.targets, toy)) && succeeds(census_add(&census, &recording, &workers)) &&
        succeeds(choice_make(&choice, &census, 0, NULL, "input"))) {
        closing_add_shortfall(&text, &census);
        fit_mend_fused_branches(&choice.counts, toy);
        succeeds(fit_check(&choice.counts, toy));
        make_profile(toy, &choice.counts, "extbinary");
    }
    return 0;
}

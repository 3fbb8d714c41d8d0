/* Any bytes as a counts file or a fleet file for ./toy, and on to a profile. */
#include "fuzz.h"
#include "profile/build/fit.h"
#include "profile/count/choice.h"
#include "profile/count/fleet_file.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct program *toy = open_toy();
    CLEANUP(input_file_close) struct input_file file = input_file_from_memory("input", (struct bytes){data, size});
    CLEANUP(census_free) struct census census = {0};
    CLEANUP(choice_free) struct choice choice = {0};
    bool is_read;
    if (fleet_file_recognizes(&file))
        is_read = succeeds(targets_add(&census.targets, toy)) && succeeds(fleet_file_read(&census, &file)) &&
                  succeeds(choice_make(&choice, &census, 0, NULL, "input"));
    else
        is_read = counts_file_recognizes(&file) &&
                  succeeds(counts_file_read(&choice.counts, &file, toy, (struct address_base){true, false}));
    if (!is_read)
        return 0;
    counts_merge(&choice.counts);
    counts_apply_weights(&choice.counts);
    fit_mend_fused_branches(&choice.counts, toy);
    succeeds(fit_check(&choice.counts, toy));
    make_profile(toy, &choice.counts, "text");
    make_profile(toy, &choice.counts, "counts");
    return 0;
}

/* Any bytes as a raw, indexed or YAML MemProf profile of ./heap, shown and written again. */
#include "cli/memory_file.h"
#include "fuzz.h"
#include "profile/format/memprof_indexed.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct program heap;
    struct input_file binary;
    if (!heap.workers && (!input_file_try(&binary, "heap") || program_open(&heap, &binary, NULL, &one_worker)))
        abort();
    CLEANUP(input_file_close) struct input_file file = input_file_from_memory("input", (struct bytes){data, size});
    AUTO_VECTOR struct buffer shown = {0};
    if (!memory_file_recognizes(&file) || !succeeds(memory_file_show(&shown, &file, &heap)))
        return 0;
    CLEANUP(memory_profile_free) struct memory_profile profile = {.schema = FULL_SCHEMA};
    if (succeeds(memory_file_add(&profile, &file, &heap))) {
        memory_profile_freeze(&profile);
        memprof_indexed_write(&shown, &profile);
    }
    return 0;
}

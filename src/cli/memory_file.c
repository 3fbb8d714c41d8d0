#include "cli/memory_file.h"

#include "profile/build/memory/heap_profile.h"
#include "profile/format/memprof_indexed.h"
#include "profile/format/memprof_raw.h"
#include "profile/format/memprof_yaml.h"

bool memory_file_recognizes(const struct input_file *file)
{
    return memprof_raw_recognizes(file) || memprof_indexed_recognizes(file) || memprof_yaml_recognizes(file);
}

/* If `shown` is not NULL, a raw profile is also printed there. */
static struct error *add(struct memory_profile *profile, const struct input_file *file, struct program *program,
                         struct buffer *shown)
{
    if (!memprof_raw_recognizes(file))
        return (memprof_indexed_recognizes(file) ? memprof_indexed_read : memprof_yaml_read)(profile, file);
    if (!program)
        return error_usage(error_new(file->path, "is a raw heap profile, so give the binary that wrote it too"));
    CLEANUP(memprof_raw_free) struct raw_heap raw;
    size_t kept;
    TRY(memprof_raw_read(&raw, file, &profile->arena));
    TRY(heap_profile_add(profile, &kept, &raw, file->path, program));
    if (shown)
        memprof_raw_show(shown, &raw, profile, kept);
    return NULL;
}

struct error *memory_file_add(struct memory_profile *profile, const struct input_file *file, struct program *program)
{
    return add(profile, file, program, NULL);
}

struct error *memory_file_show(struct buffer *out, const struct input_file *file, struct program *program)
{
    CLEANUP(memory_profile_free) struct memory_profile profile = {0};
    TRY(add(&profile, file, program, out));
    if (memprof_raw_recognizes(file))
        return NULL;
    if (program)
        TRY(heap_profile_name_functions(&profile, program));
    memory_profile_freeze(&profile);
    memprof_yaml_write(out, &profile, program);
    return NULL;
}

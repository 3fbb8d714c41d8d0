#include "profile/count/match.h"

#include <sys/utsname.h>
#include <unistd.h>

#include "base/sort.h"
#include "perfdata/object.h"

static bool is_named(const struct object *object, const struct binary *binary, const char *real_path)
{
    if (binary->is_kernel || object->kind == OBJECT_KERNEL)
        return binary->is_kernel && object->kind == OBJECT_KERNEL;
    return object_is_named(object, binary->path) || (real_path && object_is_named(object, real_path));
}

enum likeness { NOT_ON_DISK, DIFFERENT, SAME };

/* What is at the object's path now is only a clue to what was there, so a match by this is never certain. */
static enum likeness compare_with_disk(const struct object *object, const struct binary *binary)
{
    CLEANUP(image_close) struct image image = {0};
    if (object->kind != OBJECT_FILE || !image_try(&image, object->path))
        return NOT_ON_DISK;
    struct bytes theirs = image.file.bytes, ours = binary->image.file.bytes;
    bool is_same = build_id_matches(&image.build_id, &binary->image.build_id) ||
                   (theirs.size == ours.size && memcmp(theirs.data, ours.data, ours.size) == 0);
    return is_same ? SAME : DIFFERENT;
}

static void match_by_id(struct match *match, const struct binary *binary, const struct recording *recording)
{
    const char *path = NULL;
    vector_each (object, &recording->objects)
        if (build_id_matches(&object->build_id, &binary->image.build_id))
            path = object->path;
    /* The kernel cannot always read the id, so the same file may also be there without one. */
    vector_each (object, &recording->objects)
        if (build_id_matches(&object->build_id, &binary->image.build_id) ||
            (object->path == path && !object->build_id.size && !object->was_replaced))
            vector_push(&match->objects, (uint32_t)(object - recording->objects.items));
}

/* Two programs may share a name. If the files are still there, they tell which is this one. */
static void drop_namesakes(struct match *match, const struct binary *binary, const struct recording *recording)
{
    AUTO_VECTOR typeof(match->objects) kept = {0};
    bool found_same = false;
    vector_each (index, &match->objects) {
        enum likeness likeness = compare_with_disk(&recording->objects.items[*index], binary);
        found_same |= likeness == SAME;
        if (likeness != DIFFERENT)
            vector_push(&kept, *index);
    }
    if (found_same) {
        match->objects.count = 0;
        vector_append(&match->objects, kept.items, kept.count);
    }
}

/* A recording made with -z or through a pipe has no ids, but a renamed file keeps its inode and a copy its contents. */
static void match_renamed(struct match *match, const struct binary *binary, const struct recording *recording)
{
    const struct stat *status = &binary->image.file.status;
    vector_each (object, &recording->objects) {
        if (build_id_conflicts(&object->build_id, &binary->image.build_id))
            continue;
        bool is_same_file = object->inode && object->inode == status->st_ino && object->device == status->st_dev;
        if (is_same_file || compare_with_disk(object, binary) == SAME)
            vector_push(&match->objects, (uint32_t)(object - recording->objects.items));
    }
}

static struct error *another_build(const struct binary *binary, const struct recording *recording,
                                   const struct object *object)
{
    struct error *error = error_new(binary->path, "is not the build that %s recorded", recording->path);
    error_hint(error, "its build id is %s, but the recorded %s has %s", build_id_hex(&binary->image.build_id).text,
               object->path, build_id_hex(&object->build_id).text);
    AUTO_FREE char *cached = build_id_cache_path(&object->build_id, "/elf");
    if (access(cached, R_OK) == 0)
        return error_hint(error, "perf kept a copy of the recorded build; give pgen that: %s",
                          text_shell_word(cached).text);
    return error_hint(error, "give pgen the binary that ran, or record this one");
}

static bool is_later(struct timespec a, struct timespec b)
{
    return (COMPARE(a.tv_sec, b.tv_sec) ?: COMPARE(a.tv_nsec, b.tv_nsec)) > 0;
}

/* With no id in the recording, the file at the recorded path may still tell, if this is the machine that made it. */
static struct error *check_on_disk(const struct binary *binary, const struct recording *recording,
                                   const struct object *object)
{
    const struct stat *recorded = &recording->streams.items[0].file.status, *ours = &binary->image.file.status;
    struct utsname machine;
    CLEANUP(image_close) struct image image = {0};
    if (!object->inode || !S_ISREG(recorded->st_mode) || !recording->host || uname(&machine) != 0 ||
        strcmp(machine.nodename, recording->host) != 0 || !image_try(&image, object->path))
        return NULL;
    const struct stat *theirs = &image.file.status;
    bool is_newer = is_later(theirs->st_mtim, recorded->st_mtim);
    if (is_newer && theirs->st_ino == ours->st_ino && theirs->st_dev == ours->st_dev)
        return error_hint(error_new(binary->path,
                                    "is not the build that %s recorded: it was written after the recording, which has "
                                    "no build id to compare",
                                    recording->path),
                          "record again; or, if it is the same build after all: touch %s",
                          text_shell_word(recording->path).text);
    if (is_newer || theirs->st_ino != object->inode || !build_id_conflicts(&image.build_id, &binary->image.build_id))
        return NULL;
    return another_build(binary, recording, &(struct object){.path = object->path, .build_id = image.build_id});
}

struct error *match_binary(struct match *match, const struct binary *binary, const struct recording *recording)
{
    match->objects.count = 0;
    match_by_id(match, binary, recording);
    match->is_certain = match->objects.count > 0;
    if (match->is_certain)
        return NULL;

    AUTO_FREE char *real_path = realpath(binary->path, NULL);
    const struct object *other_build = NULL;
    vector_each (object, &recording->objects) {
        if (!is_named(object, binary, real_path))
            continue;
        if (build_id_conflicts(&object->build_id, &binary->image.build_id))
            other_build = object;
        else
            vector_push(&match->objects, (uint32_t)(object - recording->objects.items));
    }
    /* Of a file and its replacement, the one on disk now is the later. */
    bool has_current = false;
    vector_each (index, &match->objects)
        has_current |= !recording->objects.items[*index].was_replaced;
    vector_keep_if(index, &match->objects, !has_current || !recording->objects.items[*index].was_replaced);
    if (match->objects.count > 1)
        drop_namesakes(match, binary, recording);
    if (match->objects.count == 1)
        TRY(check_on_disk(binary, recording, &recording->objects.items[match->objects.items[0]]));
    if (match->objects.count == 0 && other_build)
        return another_build(binary, recording, other_build);
    if (match->objects.count == 0)
        match_renamed(match, binary, recording);
    return NULL;
}

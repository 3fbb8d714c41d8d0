#include "perfdata/object.h"

struct object_slot {
    struct object_key {
        const char *path;
        uint64_t device, inode;
        uint8_t build_id[24];
    } key;
    uint32_t index;
};

static bool is_anonymous(const char *path)
{
    static const char *const prefixes[] = {"//anon", "/anon_hugepage", "/dev/zero", "/dev/hugepages/",
                                           "[anon",  "[heap]",         "[stack",    "/SYSV"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (text_starts_with(path, prefixes[i]))
            return true;
    return !*path || strstr(path, "libhugetlbfs.tmp") ||
           (text_starts_with(path, "/memfd:") && strcasestr(path, "huge"));
}

struct object object_from_name(struct recording *recording, const char *name, bool in_kernel)
{
    static const char deleted[] = " (deleted)";
    size_t length = strlen(name) - (text_ends_with(name, deleted) ? strlen(deleted) : 0);
    struct object object = {.path = names_intern(&recording->strings, name, length)};
    if (text_starts_with(name, KERNEL_PATH) || (in_kernel && text_starts_with(text_base_name(name), "vmlinu"))) {
        const char *anchor = text_starts_with(name, KERNEL_PATH "_") ? name + strlen(KERNEL_PATH) : "_text";
        object.kind = OBJECT_KERNEL;
        object.path = KERNEL_PATH;
        object.anchor = names_intern(&recording->strings, anchor, strlen(anchor));
    } else if (in_kernel) {
        object.kind = OBJECT_MODULE;
    } else {
        object.kind = is_anonymous(object.path) ? OBJECT_ANONYMOUS : OBJECT_FILE;
    }
    return object;
}

void object_add_mapping(struct recording *recording, struct change *mapping, struct object object)
{
    struct object_key key = {.path = object.path, .device = object.device, .inode = object.inode};
    memcpy(key.build_id, object.build_id.bytes, sizeof key.build_id);
    struct object_slot *slot = table_slot(&recording->object_indexes, struct object_slot, key);
    if (recording->object_indexes.count > recording->objects.count) {
        slot->index = (uint32_t)recording->objects.count;
        vector_push(&recording->objects, object);
    }
    mapping->object = slot->index;
    if (object.kind == OBJECT_KERNEL && mapping->start == 0 && mapping->offset == 0)
        recording->losses.has_hidden_kernel = true;
    if (mapping->pid != KERNEL_PID && !recording->first_pid)
        recording->first_pid = mapping->pid;
}

/* "[nf_nat]", "nf-nat.ko" and "nf_nat.ko.xz" are one module. */
static bool is_same_module(const char *a, const char *b)
{
    a += *a == '[';
    size_t length = strcspn(a, ".]");
    for (size_t i = 0; i < length; i++)
        if ((a[i] == '-' ? '_' : a[i]) != (b[i] == '-' ? '_' : b[i]))
            return false;
    return text_starts_with(b + length, ".ko");
}

bool object_is_named(const struct object *object, const char *path)
{
    const char *own = text_base_name(object->path), *name = text_base_name(path);
    if (object->kind == OBJECT_MODULE)
        return is_same_module(own, name);
    if (text_starts_with(object->path, "/memfd:"))
        own = object->path + strlen("/memfd:");
    return object->kind == OBJECT_FILE && strcmp(own, name) == 0;
}

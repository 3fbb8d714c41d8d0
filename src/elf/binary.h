/* A program, library, kernel or module to profile: its own file, and the one with its debug info if that is another. */
#pragma once

#include "elf/image.h"
#include "elf/symbols.h"

/* Bytes that the processor runs. */
struct code_section {
    uint64_t start, end;
    const uint8_t *bytes;
    bool is_plt; /* stubs that the linker made for calls to other objects */
};

struct binary {
    const char *path, *name;
    struct image image;
    struct image separate; /* has no `elf` unless there is a separate debug file */
    const char *debug_folder;
    const char *package_path;                            /* its .dwp file, if the user named one */
    VECTOR(struct code_section) code;                    /* by address */
    struct symbols symbols;                              /* in code */
    const struct section *unwind_index, *unwind_entries; /* or NULL */
    bool has_separate_dwarf;
    bool is_kernel; /* vmlinux */
};

/* Takes over `file`. `debug_folder` may be NULL, for the system's. Close the binary even if this fails. */
MUST_USE struct error *binary_open(struct binary *binary, struct input_file *file, const char *debug_folder);
/* Uses the debug info and symbols of `debug`, which it takes over. */
MUST_USE struct error *binary_set_debug_file(struct binary *binary, struct image *debug);
void binary_close(struct binary *binary);

const struct image *binary_debug_image(const struct binary *binary);
const struct image *binary_symbol_image(const struct binary *binary);

/* Whether it was linked with --emit-relocs, which lets BOLT move its functions. */
bool binary_has_relocations(const struct binary *binary);
/* Whether BOLT wrote it, and whether that left a map back to the original's addresses. */
bool binary_is_rewritten(const struct binary *binary);
bool binary_has_bolt_map(const struct binary *binary);

/* The kernel rewrites its own code and its modules' at load time, so the file does not say what ran. */
static inline bool binary_is_patched(const struct binary *binary)
{
    return binary->is_kernel || binary->image.is_relocatable;
}

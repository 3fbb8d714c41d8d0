#include "elf/binary.h"

#include <elf.h>

#include "base/sort.h"
#include "elf/debug_file.h"

static void list_code(struct binary *binary)
{
    const struct image *image = &binary->image;
    vector_each (section, &image->sections) {
        bool is_plt = text_starts_with(section->name, ".plt") || strcmp(section->name, ".iplt") == 0;
        if ((section->flags & SHF_EXECINSTR) && (section->flags & SHF_ALLOC) && section->bytes.size > 0)
            vector_push(&binary->code,
                        (struct code_section){section->start, section->end, section->bytes.data, is_plt});
    }
    vector_each (segment, &image->segments) {
        struct cursor bytes =
            cursor_slice(cursor_over(image->file.bytes), segment->offset, segment->end - segment->start);
        if (image->sections.count == 0 && segment->is_code && !bytes.failed)
            vector_push(&binary->code, (struct code_section){segment->start, segment->end, bytes.at, false});
    }
    vector_sort_by(&binary->code, start);
}

static struct error *check_kind(const struct binary *binary)
{
    const struct image *image = &binary->image;
    if (binary->code.count == 0 && debug_file_has_dwarf(image))
        return error_hint(error_new(binary->path, "holds debug info but no code"),
                          "give the program itself, and this file as --debug-binary=%s",
                          text_shell_word(binary->path).text);
    if (binary->code.count == 0)
        return error_hint(error_new(binary->path, "holds no code"), "give the program or library that was recorded");
    if (image->is_relocatable && !image_section(image, ".modinfo") && !strstr(binary->name, ".ko"))
        return error_hint(error_new(binary->path, "is an object file"), "give the linked program that was recorded");
    return NULL;
}

struct error *binary_open(struct binary *binary, struct input_file *file, const char *debug_folder)
{
    *binary = (struct binary){
        .path = file->path,
        .name = text_base_name(file->path),
        .debug_folder = debug_folder ?: SYSTEM_DEBUG_FOLDER,
    };
    TRY(image_open(&binary->image, file));
    list_code(binary);
    TRY(check_kind(binary));
    binary->unwind_index = image_section(&binary->image, ".eh_frame_hdr");
    binary->unwind_entries = image_section(&binary->image, ".eh_frame");
    binary->is_kernel = vector_last(&binary->code)->start >> 63 ||
                        (!binary->image.is_relocatable && image_section(&binary->image, "__ksymtab"));
    if (!debug_file_has_dwarf(&binary->image))
        binary->has_separate_dwarf = debug_file_find(&binary->separate, &binary->image, binary->debug_folder);
    binary->symbols = symbols_read(binary_symbol_image(binary), SYMBOLS_IN_CODE);
    return NULL;
}

/* Splitting off debug info keeps every section's address and size. */
static bool has_same_layout(const struct image *image, const struct image *debug)
{
    const struct section *text = image_section(image, ".text");
    vector_each (section, &debug->sections)
        if (text && strcmp(section->name, ".text") == 0)
            return section->start == text->start && section->end == text->end;
    return true;
}

struct error *binary_set_debug_file(struct binary *binary, struct image *debug)
{
    image_close(&binary->separate);
    binary->separate = *debug;
    *debug = (struct image){0};
    vector_free(&binary->symbols);
    const struct image *image = &binary->image, *separate = &binary->separate;
    if (build_id_conflicts(&image->build_id, &separate->build_id) || !has_same_layout(image, separate)) {
        struct error *error =
            error_new(separate->file.path, "is the debug info of another build than %s", binary->path);
        if (build_id_conflicts(&image->build_id, &separate->build_id))
            error_hint(error, "its build id is %s, and the binary's is %s", build_id_hex(&separate->build_id).text,
                       build_id_hex(&image->build_id).text);
        return error_hint(error, "give the debug file that was split from this binary");
    }
    binary->has_separate_dwarf = debug_file_has_dwarf(separate);
    if (!binary->has_separate_dwarf && !symbols_are_present(separate))
        return error_hint(error_new(separate->file.path, "has no debug info and no symbols"),
                          "give --debug-binary the unstripped binary, or what `objcopy --only-keep-debug` made of it");
    binary->symbols = symbols_read(binary_symbol_image(binary), SYMBOLS_IN_CODE);
    return NULL;
}

void binary_close(struct binary *binary)
{
    image_close(&binary->image);
    image_close(&binary->separate);
    vector_free(&binary->code);
    vector_free(&binary->symbols);
}

const struct image *binary_debug_image(const struct binary *binary)
{
    return binary->has_separate_dwarf ? &binary->separate : &binary->image;
}

const struct image *binary_symbol_image(const struct binary *binary)
{
    return symbols_are_present(&binary->separate) ? &binary->separate : &binary->image;
}

bool binary_has_relocations(const struct binary *binary)
{
    return image_section(&binary->image, ".rela.text") || image_section(&binary->image, ".crel.text");
}

bool binary_is_rewritten(const struct binary *binary)
{
    return image_section(&binary->image, ".note.bolt_info") || image_section(&binary->image, ".bolt.org.text") ||
           binary_has_bolt_map(binary);
}

bool binary_has_bolt_map(const struct binary *binary)
{
    return image_section(&binary->image, ".note.bolt_bat");
}

#include "base/input_file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/output_file.h"
#include "base/text.h"

static struct error *copy_stream(int from, int to, const char *path, const char *folder)
{
    enum { BLOCK_SIZE = 1 << 18 };
    AUTO_FREE uint8_t *block = memory_resize(NULL, BLOCK_SIZE, 1);
    for (ssize_t size; (size = read(from, block, BLOCK_SIZE)) != 0;) {
        if (size < 0)
            return error_from_errno(path, "read");
        if (!descriptor_write(to, (struct bytes){block, (size_t)size}))
            return error_hint(error_from_errno(folder, "keep a copy of the piped input"),
                              "set TMPDIR to a folder with room for the whole recording");
    }
    return NULL;
}

/* Replaces `*descriptor` with that of a temporary copy. /tmp is often memory; /var/tmp is a disk. */
static struct error *spool(int *descriptor, const char *path)
{
    const char *folder = getenv("TMPDIR") ?: "/var/tmp";
    AUTO_FREE char *name = memory_printf("%s/pgen.XXXXXX", folder);
    int copy = mkostemp(name, O_CLOEXEC);
    if (copy < 0)
        return error_hint(error_from_errno(folder, "keep a copy of the piped input"),
                          "set TMPDIR to a writable folder");
    unlink(name);
    AUTO_CLOSE int stream = *descriptor;
    *descriptor = copy;
    return copy_stream(stream, copy, path, folder);
}

static struct error *open_failure(const char *path)
{
    bool denied = errno == EACCES, is_missing = errno == ENOENT;
    struct error *error = error_from_errno(path, "open");
    if (denied)
        error_hint(error, "perf run as root keeps its file private; to make it yours: sudo chown \"$USER\" %s",
                   text_shell_word(path).text);
    if (is_missing && strcmp(text_base_name(path), "perf.data") == 0)
        error_hint(error,
                   "make it with `perf record -o perf.data`; without -o, perf writes to its output if that is a pipe");
    return error;
}

struct error *input_file_open(struct input_file *file, const char *path)
{
    bool is_stdin = strcmp(path, "-") == 0;
    *file = (struct input_file){.path = memory_printf("%s", is_stdin ? "standard input" : path)};
    AUTO_CLOSE int descriptor = is_stdin ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0 || fstat(descriptor, &file->status) != 0)
        return open_failure(file->path);
    mode_t mode = file->status.st_mode;
    if (S_ISDIR(mode))
        return NULL;
    if (S_ISCHR(mode) || S_ISBLK(mode))
        return error_hint(error_new(file->path, "is a terminal or a device"), "give a file or a pipe");
    if (!S_ISREG(mode))
        TRY(spool(&descriptor, file->path));
    off_t size = lseek(descriptor, 0, SEEK_END);
    if (size <= 0)
        return NULL;
    void *data = mmap(NULL, (size_t)size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (data == MAP_FAILED && errno == ENOMEM)
        return error_hint(error_from_errno(file->path, "map"),
                          "allow more address space than the file's size: ulimit -v");
    if (data == MAP_FAILED)
        return error_from_errno(file->path, "map");
    file->bytes = (struct bytes){data, (size_t)size};
    file->is_mapped = true;
    return NULL;
}

bool input_file_try(struct input_file *file, const char *path)
{
    struct stat status;
    *file = (struct input_file){0};
    if (strcmp(path, "-") == 0 || stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    struct error *error = input_file_open(file, path);
    if (!error)
        return true;
    error_free(error);
    input_file_close(file);
    return false;
}

struct input_file input_file_from_memory(const char *path, struct bytes bytes)
{
    return (struct input_file){.path = memory_printf("%s", path), .bytes = bytes};
}

void input_file_close(struct input_file *file)
{
    if (file->is_mapped)
        munmap((void *)file->bytes.data, file->bytes.size);
    free(file->path);
    *file = (struct input_file){0};
}

bool input_file_starts_with(const struct input_file *file, const char *magic)
{
    return file->bytes.size >= strlen(magic) && memcmp(file->bytes.data, magic, strlen(magic)) == 0;
}

/* On each fault Linux maps the pages around it too. That is quicker than MADV_POPULATE_READ, which visits every one. */
void input_file_prefetch(struct bytes part)
{
    enum { FAULT_AROUND_SIZE = 64 << 10 };
    for (size_t offset = 0; offset < part.size; offset += FAULT_AROUND_SIZE)
        (void)*(const volatile uint8_t *)(part.data + offset);
}

void input_file_release(const struct input_file *file, struct bytes part)
{
    uintptr_t offset = (uintptr_t)part.data - (uintptr_t)file->bytes.data;
    if (!file->is_mapped || part.size == 0 || offset >= file->bytes.size)
        return;
    size_t slack = offset % (size_t)getpagesize();
    madvise((void *)(part.data - slack), MIN(part.size, file->bytes.size - offset) + slack, MADV_DONTNEED);
}

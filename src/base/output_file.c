#include "base/output_file.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"

/* A complete file that waits to be renamed. */
struct staged {
    char *temporary, *destination;
    char *place; /* the destination, however it was spelled */
};

bool descriptor_write(int descriptor, struct bytes bytes)
{
    for (size_t done = 0; done < bytes.size;) {
        ssize_t written = write(descriptor, bytes.data + done, bytes.size - done);
        if (written < 0)
            return false;
        done += (size_t)written;
    }
    return true;
}

void descriptor_close(const int *descriptor)
{
    if (*descriptor >= 0)
        close(*descriptor);
}

static struct error *write_failure(const char *path)
{
    return error_hint(error_from_errno(path, "write"), "choose another place with -o");
}

/* Standard output, devices and pipes: renaming over one would destroy it. */
static bool is_stream(const char *path)
{
    struct stat status;
    return strcmp(path, "-") == 0 || (stat(path, &status) == 0 && !S_ISREG(status.st_mode));
}

static struct error *write_stream(const struct output_file *file)
{
    bool is_stdout = strcmp(file->path, "-") == 0;
    AUTO_CLOSE int descriptor = is_stdout ? dup(STDOUT_FILENO) : open(file->path, O_WRONLY | O_CLOEXEC);
    if (descriptor < 0 || !descriptor_write(descriptor, buffer_contents(&file->contents)))
        return write_failure(is_stdout ? "standard output" : file->path);
    return NULL;
}

static struct error *stage(const struct output_file *file, struct staged *staged)
{
    staged->destination = realpath(file->path, NULL) ?: memory_printf("%s", file->path); /* a symlink stays one */
    int folder_length = (int)(text_base_name(staged->destination) - staged->destination);
    char *temporary = memory_printf("%.*s.pgen.XXXXXX", folder_length, staged->destination);
    AUTO_CLOSE int descriptor = mkostemp(temporary, O_CLOEXEC);
    if (descriptor < 0) {
        struct error *error = write_failure(file->path);
        free(temporary);
        return error;
    }
    staged->temporary = temporary;
    AUTO_FREE char *real = realpath(temporary, NULL);
    if (real)
        staged->place =
            memory_printf("%.*s%s", (int)(text_base_name(real) - real), real, text_base_name(staged->destination));
    mode_t mask = umask(0);
    umask(mask);
    fchmod(descriptor, 0666 & ~mask);
    /* Network file systems report a full disk only when a descriptor is closed. */
    if (!descriptor_write(descriptor, buffer_contents(&file->contents)) || close(dup(descriptor)) != 0)
        return write_failure(file->path);
    return NULL;
}

static struct error *replace_files(const struct output_file *files, struct staged *staged, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!is_stream(files[i].path))
            TRY(stage(&files[i], &staged[i]));
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; k < i && staged[i].place; k++)
            if (staged[k].place && strcmp(staged[k].place, staged[i].place) == 0)
                return error_hint(error_new(files[i].path, "would be written twice"), "give each output its own name");
    for (size_t i = 0; i < count; i++)
        if (staged[i].temporary && rename(staged[i].temporary, staged[i].destination) != 0)
            return write_failure(files[i].path);
    return NULL;
}

struct error *output_files_write(const struct output_file *files, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (is_stream(files[i].path))
            TRY(write_stream(&files[i]));

    /* Ctrl-C waits the few milliseconds until no temporary file is left. */
    sigset_t all, previous;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &previous);
    AUTO_FREE struct staged *staged = memory_zeroed(count, sizeof *staged);
    struct error *error = replace_files(files, staged, count);
    for (size_t i = 0; i < count; i++) {
        if (error && staged[i].temporary)
            unlink(staged[i].temporary);
        free(staged[i].temporary);
        free(staged[i].destination);
        free(staged[i].place);
    }
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    return error;
}

#include "recording.h"

#include <elf.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_CALLCHAIN = 127, MAX_FILES = 512, PAGE = 4096 };
enum { RECORD_FINISHED_ROUND = 68, FEATURE_BUILD_ID = 2, FEATURE_ARCH = 6, FEATURE_BRANCH_STACK = 15 };

struct mapped_file {
    uint64_t start, end;
    char path[1024];
    uint8_t build_id[20], build_id_size;
};

static struct options options;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static FILE *out;
static pid_t pid;
static bool forked;
static uint64_t now = 1000000000, sample_count, data_offset;
static struct mapped_file files[MAX_FILES];
static unsigned file_count;

/* ---- Records ---- */

struct record {
    uint64_t words[512];
    unsigned count;
};

static void put(struct record *r, uint64_t word)
{
    r->words[r->count++] = word;
}
static uint64_t pair(uint32_t low, uint32_t high)
{
    return (uint64_t)high << 32 | low;
}
static bool two_events(void)
{
    return options.branch_period && options.load_period;
}

static void put_string(struct record *r, const char *text)
{
    unsigned words = strlen(text) / 8 + 1;
    r->words[r->count + words - 1] = 0;
    memcpy(&r->words[r->count], text, strlen(text) + 1);
    r->count += words;
}

static void emit(uint32_t type, uint16_t misc, const struct record *r)
{
    struct perf_event_header header = {type, misc, sizeof header + sizeof *r->words * r->count};
    fwrite(&header, sizeof header, 1, out);
    fwrite(r->words, sizeof *r->words, r->count, out);
}

/* Records other than samples end in the sample_id trailer. */
static void emit_with_id(uint32_t type, uint16_t misc, struct record *r)
{
    put(r, pair(pid, pid));
    put(r, now += 1000);
    if (two_events())
        put(r, EVENT_BRANCHES);
    emit(type, misc, r);
}

static void put_callchain(struct record *r, const struct history *t, uint64_t ip)
{
    unsigned callers = t->depth < MAX_CALLCHAIN - 1 ? t->depth : MAX_CALLCHAIN - 1;
    put(r, callers + 2);
    put(r, PERF_CONTEXT_USER);
    put(r, ip);
    for (unsigned i = 1; i <= callers; i++)
        put(r, t->return_addresses[t->depth - i]);
}

static void put_branch_stack(struct record *r, const struct history *t)
{
    const uint64_t predicted = 2;
    uint64_t entries = t->branch_count < LBR_DEPTH ? t->branch_count : LBR_DEPTH;
    put(r, entries);
    for (uint64_t i = 1; i <= entries; i++) {
        put(r, t->lbr[(t->branch_count - i) % LBR_DEPTH].from);
        put(r, t->lbr[(t->branch_count - i) % LBR_DEPTH].to);
        put(r, predicted);
    }
}

void recording_add_sample(enum event event, unsigned vcpu, const struct history *history, uint64_t ip,
                          uint64_t data_address)
{
    if (forked || sample_count >= options.max_samples)
        return;
    pthread_mutex_lock(&lock);
    struct record r;
    r.count = 0;
    if (two_events())
        put(&r, event);
    put(&r, ip);
    put(&r, pair(pid, pid + vcpu));
    put(&r, now += 250000);
    if (event == EVENT_LOADS) {
        put(&r, data_address);
        put(&r, options.load_period);
    } else {
        put(&r, options.branch_period);
        if (options.callchain)
            put_callchain(&r, history, ip);
        put_branch_stack(&r, history);
    }
    emit(PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER | PERF_RECORD_MISC_EXACT_IP, &r);
    if (++sample_count % 512 == 0) {
        r.count = 0;
        emit(RECORD_FINISHED_ROUND, 0, &r);
    }
    pthread_mutex_unlock(&lock);
}

/* ---- Mappings ---- */

static void read_build_id(struct mapped_file *file, const uint8_t *note, const uint8_t *end)
{
    while (note + sizeof(Elf64_Nhdr) <= end) {
        const Elf64_Nhdr *header = (const void *)note;
        const uint8_t *payload = note + sizeof *header + ((header->n_namesz + 3) & ~3u);
        if (header->n_type == NT_GNU_BUILD_ID && header->n_descsz <= sizeof file->build_id) {
            memcpy(file->build_id, payload, header->n_descsz);
            file->build_id_size = header->n_descsz;
        }
        note = payload + ((header->n_descsz + 3) & ~3u);
    }
}

static void emit_segment(struct mapped_file *file, const Elf64_Phdr *segment, uint64_t bias, uint64_t inode)
{
    uint64_t start = (bias + segment->p_vaddr) & -PAGE;
    uint64_t end = (bias + segment->p_vaddr + segment->p_filesz + PAGE - 1) & -PAGE;
    bool code = segment->p_flags & PF_X;
    file->start = file->start ? file->start : start;
    file->end = end;
    if (!code && !options.load_period) /* perf records data mappings only with -d */
        return;
    struct record r = {.count = 0};
    put(&r, pair(pid, pid));
    put(&r, start);
    put(&r, end - start);
    put(&r, segment->p_offset & -PAGE);
    put(&r, pair(8, 1));
    put(&r, inode);
    put(&r, 0);
    put(&r, pair(PROT_READ | (code ? PROT_EXEC : 0) | (segment->p_flags & PF_W ? PROT_WRITE : 0), MAP_PRIVATE));
    put_string(&r, file->path);
    emit_with_id(PERF_RECORD_MMAP2, PERF_RECORD_MISC_USER | (code ? 0 : PERF_RECORD_MISC_MMAP_DATA), &r);
}

/* Emits every segment of the ELF file whose byte `offset` is loaded at `address`. */
static void emit_file(struct mapped_file *file, uint64_t address, uint64_t offset)
{
    struct stat status;
    int fd = open(file->path, O_RDONLY);
    if (fd < 0 || fstat(fd, &status))
        abort();
    const uint8_t *image = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
    const Elf64_Ehdr *elf = (const void *)image;
    const Elf64_Phdr *first = (const void *)(image + elf->e_phoff), *end = first + elf->e_phnum;
    uint64_t bias = 0;
    for (const Elf64_Phdr *p = first; p < end; p++)
        if (p->p_type == PT_LOAD && offset - p->p_offset < p->p_filesz)
            bias = address - (p->p_vaddr + offset - p->p_offset);
    for (const Elf64_Phdr *p = first; p < end; p++) {
        if (p->p_type == PT_LOAD)
            emit_segment(file, p, bias, status.st_ino);
        else if (p->p_type == PT_NOTE)
            read_build_id(file, image + p->p_offset, image + p->p_offset + p->p_filesz);
    }
    munmap((void *)image, status.st_size);
    close(fd);
}

/* Guest and host share addresses, so the host's map names the guest's files. */
static void announce_code(uint64_t address)
{
    for (unsigned i = 0; i < file_count; i++)
        if (address >= files[i].start && address < files[i].end)
            return;
    FILE *maps = fopen("/proc/self/maps", "r");
    if (!maps)
        abort();
    char line[1200];
    while (file_count < MAX_FILES && fgets(line, sizeof line, maps)) {
        struct mapped_file *file = &files[file_count];
        uint64_t start, end, offset;
        if (sscanf(line, "%lx-%lx %*s %lx %*s %*s %1023[^\n]", &start, &end, &offset, file->path) != 4 ||
            file->path[0] != '/' || address < start || address >= end)
            continue;
        if (file_count++ == 0) {
            struct record r = {.count = 0};
            put(&r, pair(pid, pid));
            put_string(&r, "guest");
            emit_with_id(PERF_RECORD_COMM, PERF_RECORD_MISC_COMM_EXEC, &r);
        }
        emit_file(file, address, offset + address - start);
        break;
    }
    fclose(maps);
}

void recording_add_code(uint64_t address)
{
    if (forked)
        return;
    pthread_mutex_lock(&lock);
    announce_code(address);
    pthread_mutex_unlock(&lock);
}

/* ---- The file's header and feature sections ---- */

struct section {
    uint64_t offset, size;
};

struct file_attr {
    struct perf_event_attr attr;
    struct section ids;
};

struct file_header {
    char magic[8];
    uint64_t size, attr_size;
    struct section attrs, data, event_types;
    uint64_t features[4];
};

static const uint64_t event_ids[] = {EVENT_BRANCHES, EVENT_LOADS};
enum { IDS_OFFSET = sizeof(struct file_header), ATTRS_OFFSET = IDS_OFFSET + sizeof event_ids };

static void write_attr(enum event event)
{
    struct file_attr entry = {
        .attr = {.type = PERF_TYPE_RAW,
                 .size = sizeof entry.attr,
                 .exclude_kernel = 1,
                 .exclude_hv = 1,
                 .mmap = 1,
                 .mmap2 = 1,
                 .comm = 1,
                 .sample_id_all = 1,
                 .precise_ip = 2,
                 .sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_PERIOD},
        .ids = {IDS_OFFSET + 8 * (event - 1), 8}};
    struct perf_event_attr *attr = &entry.attr;
    attr->sample_type |= two_events() ? PERF_SAMPLE_IDENTIFIER : 0;
    if (event == EVENT_LOADS) {
        attr->config = 0x81d0; /* Intel MEM_INST_RETIRED.ALL_LOADS */
        attr->sample_period = options.load_period;
        attr->sample_type |= PERF_SAMPLE_ADDR;
        attr->mmap_data = 1;
    } else {
        attr->config = 0x20c4; /* Intel BR_INST_RETIRED.NEAR_TAKEN */
        attr->sample_period = options.branch_period;
        attr->sample_type |= PERF_SAMPLE_BRANCH_STACK | (options.callchain ? PERF_SAMPLE_CALLCHAIN : 0);
        attr->branch_sample_type = PERF_SAMPLE_BRANCH_ANY | PERF_SAMPLE_BRANCH_USER;
    }
    fwrite(&entry, sizeof entry, 1, out);
}

static void write_build_ids(void)
{
    const uint16_t has_size = 1 << 15;
    for (const struct mapped_file *file = files; file < files + file_count; file++) {
        struct {
            struct perf_event_header header;
            int32_t pid;
            uint8_t id[20], id_size, reserved[3];
            char path[sizeof file->path];
        } entry = {.pid = -1, .id_size = file->build_id_size};
        entry.header.misc = PERF_RECORD_MISC_USER | has_size;
        entry.header.size = sizeof entry - sizeof entry.path + (strlen(file->path) / 64 + 1) * 64;
        memcpy(entry.id, file->build_id, sizeof entry.id);
        memcpy(entry.path, file->path, strlen(file->path) + 1);
        if (file->build_id_size)
            fwrite(&entry, entry.header.size, 1, out);
    }
}

static void write_arch(void)
{
    struct {
        uint32_t size;
        char name[64];
    } arch = {64, ""};
    snprintf(arch.name, sizeof arch.name, "%s", options.aarch64 ? "aarch64" : "x86_64");
    fwrite(&arch, sizeof arch, 1, out);
}

void recording_end(void)
{
    if (forked)
        return;
    pthread_mutex_lock(&lock);
    uint64_t data_end = ftell(out);
    struct section features[3] = {{data_end + sizeof features, 0}};
    fseek(out, (long)features[0].offset, SEEK_SET);
    write_build_ids();
    features[1].offset = ftell(out);
    write_arch();
    features[2].offset = ftell(out);
    features[0].size = features[1].offset - features[0].offset;
    features[1].size = features[2].offset - features[1].offset;
    fseek(out, (long)data_end, SEEK_SET);
    fwrite(features, sizeof features, 1, out);

    struct file_header header = {
        .magic = "PERFILE2",
        .size = sizeof header,
        .attr_size = sizeof(struct file_attr),
        .attrs = {ATTRS_OFFSET, data_offset - ATTRS_OFFSET},
        .data = {data_offset, data_end - data_offset},
        .features = {1 << FEATURE_BUILD_ID | 1 << FEATURE_ARCH | !!options.branch_period << FEATURE_BRANCH_STACK}};
    fseek(out, 0, SEEK_SET);
    fwrite(&header, sizeof header, 1, out);
    if (fflush(out) || ferror(out))
        perror("simpmu: writing the recording");
    fprintf(stderr, "simpmu: %lu samples, %.1f MB\n", sample_count, (double)data_end / 1e6);
    options.max_samples = 0;
    pthread_mutex_unlock(&lock);
}

/* A child must not flush its copy of the parent's buffer into the file. */
static void on_fork_child(void)
{
    forked = true;
    close(fileno(out));
}

bool recording_begin(const struct options *given)
{
    options = *given;
    out = fopen(options.path, "we");
    if (!out) {
        perror(options.path);
        return false;
    }
    pid = getpid();
    fseek(out, IDS_OFFSET, SEEK_SET);
    fwrite(event_ids, sizeof event_ids, 1, out);
    if (options.branch_period)
        write_attr(EVENT_BRANCHES);
    if (options.load_period)
        write_attr(EVENT_LOADS);
    data_offset = ftell(out);
    pthread_atfork(NULL, NULL, on_fork_child);
    return true;
}

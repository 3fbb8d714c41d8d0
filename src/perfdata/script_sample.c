/* A sample in the text of `perf script -F ip,brstack`, with the additions that llvm-profgen reads:
 *
 *     3                                          how many times it occurred, if more than once
 *         4005d8                                 its call chain, innermost first, if it has one
 *         400684
 *     4005d8 0x4005c8/0x4005d8/P/-/-/0 ...       its address, unless the chain gave that; branches, newest first
 *
 * Other fields are passed over, but for a pid.
 */
#include "base/scanner.h"
#include "perfdata/script.h"

enum { NEAR = 4096, ADDRESS_WIDTH = 16 };

struct parse {
    struct u64_vector restarts; /* the offsets of frames that follow a blank line; first, for AUTO_VECTOR */
    const struct recording *recording;
    struct sample *sample;
    struct buffer *space; /* frames, and then branches */
    bool has_pid, is_after_blank;
};

static const struct change *owner_of(const struct parse *parse, uint64_t address)
{
    const struct recording *recording = parse->recording;
    const struct region *region = region_find(timeline_at(&recording->owners, 0, parse->sample->time).regions, address);
    return region ? &recording->changes.items[region->value] : NULL;
}

static bool read_whole(struct cursor word, unsigned base, uint64_t *number)
{
    *number = scanner_number(&word, base);
    return scanner_is_done(&word);
}

/* "7" or "7/8", of a process that has mapped something. */
static bool read_pid(struct parse *parse, struct cursor word)
{
    uint64_t pid = scanner_number(&word, 10);
    if (scanner_accept(&word, "/"))
        scanner_number(&word, 10);
    if (parse->has_pid || !scanner_is_done(&word) || pid >= KERNEL_PID ||
        !timeline_at(&parse->recording->mappings, (uint32_t)pid, parse->sample->time).regions)
        return false;
    parse->sample->pid = (uint32_t)pid;
    parse->has_pid = true;
    return true;
}

/* "400540" could be either. perf pads an address to 16 columns, but that does not survive every editor. */
static bool is_address_not_count(const struct parse *parse, uint64_t address, size_t width, bool is_indented)
{
    if (width >= ADDRESS_WIDTH || address >> 32)
        return true;
    bool has_mappings = timeline_at(&parse->recording->owners, 0, parse->sample->time).regions;
    return has_mappings ? owner_of(parse, address) != NULL : is_indented && address >= NEAR;
}

static void read_other_line(struct parse *parse, struct cursor line)
{
    const uint8_t *start = line.at;
    bool is_indented = scanner_is_space(*line.at), is_first = parse->space->count == 0;
    struct cursor word = scanner_word(&line), marked = line;
    bool has_more = cursor_left(&line) > 0;
    uint64_t address, count;
    if (scanner_accept(&word, "#") || scanner_accept(&word, "PERF_RECORD_") || scanner_find(&marked, "PERF_RECORD_"))
        return;
    if (is_first && has_more && read_pid(parse, word))
        return;
    marked = line;
    if (!read_whole(word, 16, &address) || (scanner_find(&marked, ": ") && is_first)) { /* a header with more fields */
        while (cursor_left(&line) > 0 && !read_pid(parse, scanner_word(&line)))
            ;
    } else if (is_first && read_whole(word, 10, &count) && scanner_is_done(&line) &&
               !is_address_not_count(parse, address, (size_t)(word.end - start), is_indented)) {
        parse->sample->repeats = count;
    } else {
        if (parse->is_after_blank && !is_first)
            vector_push(&parse->restarts, parse->space->count);
        buffer_u64(parse->space, address);
    }
}

/* "0x4005c8/", or "0x4005c8(/bin/app)/" if the dso field was asked for. */
static inline __attribute__((always_inline)) uint64_t read_branch_end(struct cursor *line)
{
    uint64_t address = scanner_number(line, 16);
    uint8_t next = cursor_u8(line);
    if (next == '(') {
        struct cursor escaping = *line; /* lets the caller's cursor stay in registers */
        scanner_find(&escaping, ")/");
        *line = escaping;
    } else if (next != '/') {
        cursor_fail(line);
    }
    return address;
}

static inline bool starts_with_0x(struct cursor text)
{
    return cursor_left(&text) >= 2 && text.at[0] == '0' && (text.at[1] | 0x20) == 'x';
}

/* Returns whether all of it could be read. */
static bool read_branch_line(struct parse *parse, struct cursor line, const uint8_t *first_branch)
{
    struct cursor fields = cursor_take(&line, (size_t)(first_branch - line.at));
    bool has_chain = parse->space->count > 0;
    for (struct cursor word; (word = scanner_word(&fields)), cursor_left(&word) > 0;) {
        uint64_t address;
        scanner_skip_spaces(&fields);
        if (!((has_chain || cursor_left(&fields) > 0) && read_pid(parse, word)) && read_whole(word, 16, &address))
            parse->sample->ip = address;
    }
    for (; starts_with_0x(line); scanner_skip_spaces(&line)) { /* other fields may follow */
        struct branch_entry entry = {.source = read_branch_end(&line)};
        entry.target = read_branch_end(&line);
        if (line.failed)
            return false;
        entry.flags = cursor_left(&line) > 0 && *line.at == 'M' ? BRANCH_MISPREDICTED : 0;
        line.at--; /* back to the slash, as the flags may be empty */
        struct cursor flags = scanner_word(&line);
        if (cursor_left(&flags) > strlen("SPEC_WRONG_PATH") && scanner_find(&flags, "SPEC_WRONG_PATH"))
            entry.flags |= BRANCH_WRONG_PATH;
        buffer_bytes(parse->space, &entry, sizeof entry);
    }
    return true;
}

/* A blank line may end a sample that had no branches, or may mean nothing. The true leaf follows the newest branch. */
static struct cursor choose_chain(const struct parse *parse, struct cursor frames, uint64_t newest_target)
{
    size_t best = 0;
    uint64_t least = MIN(cursor_u64_at(frames, 0) - newest_target, NEAR);
    vector_each (restart, &parse->restarts) {
        uint64_t distance = cursor_u64_at(frames, *restart) - newest_target;
        best = distance < least ? *restart : best;
        least = MIN(least, distance);
    }
    return cursor_ahead(frames, best);
}

static void finish(struct parse *parse, size_t chain_size)
{
    struct sample *sample = parse->sample;
    struct cursor all = cursor_over(buffer_contents(parse->space)), frames = cursor_take(&all, chain_size);
    sample->branches = (struct branch_stack){all.at, cursor_left(&all) / sizeof(struct branch_entry)};
    uint64_t newest_target = branch_stack_at(sample->branches, 0).target;
    /* If it has an address of its own, the lines before it were samples with no branches. */
    bool has_chain = chain_size > 0 && !sample->ip;
    if (has_chain)
        sample->callchain = choose_chain(parse, frames, newest_target);
    sample->event += has_chain;
    sample->ip = sample->ip ?: newest_target;
    sample->mode = sample->ip >> 63 ? MODE_KERNEL : MODE_USER;
    sample->is_unowned = !parse->has_pid;
    for (size_t i = 0; !parse->has_pid && i < 2 * sample->branches.count; i++) {
        struct branch_entry entry = branch_stack_at(sample->branches, i / 2);
        const struct change *owner = owner_of(parse, i % 2 ? entry.source : entry.target);
        if (owner) {
            sample->pid = owner->pid;
            break;
        }
    }
}

/* Where the first "0xSOURCE/0xTARGET" of the line starts, or NULL. */
static const uint8_t *find_first_branch(struct cursor line)
{
    for (struct cursor rest = line; cursor_left(&rest) > 0;) {
        struct cursor word = scanner_word(&rest), first = word;
        if (cursor_left(&word) < strlen("0x0/") || !starts_with_0x(word))
            continue;
        first.end = line.end;
        read_branch_end(&first);
        if (scanner_accept(&first, "0x") || scanner_accept(&first, "0X"))
            return word.at;
        if (memchr(word.at, '(', cursor_left(&word)))
            return NULL; /* searching on for ")/" from every word would take quadratic time */
    }
    return NULL;
}

/* "PERF_RECORD_SAMPLE(IP, 0x4002): 7/7: 0x4005d8 period: 233 addr: 0x601020" */
static enum script_result next_in_dump(struct sample *sample, struct batch *batch)
{
    const uint8_t *start = batch->records.at;
    if (!scanner_find(&batch->records, "PERF_RECORD_SAMPLE("))
        return SCRIPT_END;
    struct cursor line = scanner_line(&batch->records);
    sample->time = batch->position + (uint64_t)(line.at - start);
    batch->position += (uint64_t)(batch->records.at - start);
    scanner_find(&line, ",");
    sample->mode = (enum cpu_mode)(scanner_number(&line, 16) & 7);
    scanner_find(&line, ":");
    sample->pid = scanner_accept(&line, "-1") ? KERNEL_PID : (uint32_t)scanner_number(&line, 10);
    scanner_find(&line, ":");
    sample->ip = scanner_number(&line, 16);
    scanner_find(&line, "addr:");
    sample->data_address = scanner_number(&line, 16);
    return line.failed ? SCRIPT_DAMAGED : SCRIPT_SAMPLE;
}

enum script_result script_next_sample(struct sample *sample, struct batch *batch, const struct recording *recording,
                                      struct buffer *space)
{
    *sample = (struct sample){.event = recording->events.items, .period = 1, .repeats = 1};
    if (recording->is_dump)
        return next_in_dump(sample, batch);
    space->count = 0;
    AUTO_VECTOR struct parse parse = {.recording = recording, .sample = sample, .space = space};
    while (cursor_left(&batch->records) > 0) {
        sample->time = batch->position;
        struct cursor line = scanner_line(&batch->records), content = line;
        batch->position += (uint64_t)(batch->records.at - line.at);
        bool is_half_of_line_end = line.at == line.end && *line.at == '\n' && sample->time > 0 && line.at[-1] == '\r';
        if (scanner_is_done(&content)) {
            parse.is_after_blank |= !is_half_of_line_end;
            continue;
        }
        const uint8_t *first_branch = *content.at == '#' ? NULL : find_first_branch(line);
        if (first_branch) {
            size_t chain_size = space->count;
            if (!read_branch_line(&parse, line, first_branch))
                return SCRIPT_DAMAGED;
            finish(&parse, chain_size);
            return SCRIPT_SAMPLE;
        }
        read_other_line(&parse, line);
        parse.is_after_blank = false;
    }
    return SCRIPT_END;
}

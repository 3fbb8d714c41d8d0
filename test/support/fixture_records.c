/* The bytes of events and records. */
#include <sys/mman.h>

#include "support/fixture_state.h"

#define FILLER UINT64_C(0xdeadbeefdeadbeef)
enum { FIRST_OF_PERF = 64, FIRST_OF_SIMPLEPERF = 32768, REGISTER_MASK = 0x7 };

void encode(struct encoder *out, uint64_t value, size_t size)
{
    for (size_t i = 0; i < size; i++)
        buffer_byte(&out->bytes, (uint8_t)(value >> 8 * (out->storage.is_big_endian ? size - 1 - i : i)));
}

void encode_text(struct encoder *out, const char *text, size_t alignment)
{
    buffer_text(&out->bytes, text);
    buffer_repeat(&out->bytes, 0, alignment - strlen(text) % alignment);
}

void encode_framed(struct encoder *out, uint32_t type, uint16_t misc, struct encoder *body)
{
    size_t size = 8 + body->bytes.count;
    encode(out, type, 4);
    encode(out, type >= FIRST_OF_SIMPLEPERF ? size >> 16 : misc, 2);
    encode(out, size, 2);
    buffer_bytes(&out->bytes, body->bytes.items, body->bytes.count);
    body->bytes.count = 0;
}

/* `value` as a C bit field. */
static uint64_t bit_field(const struct encoder *out, uint64_t value, unsigned first, unsigned width)
{
    return value << (out->storage.is_big_endian ? 64 - first - width : first);
}

static uint64_t fields_of(const struct encoder *out, const struct given_event *event)
{
    uint64_t fields = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_PERIOD | event->extra_fields |
                      out->storage.extra_fields | (event->branch_filter ? PERF_SAMPLE_BRANCH_STACK : 0);
    if (given.events.count > 1 && !(out->storage.extra_fields & PERF_SAMPLE_ID))
        fields |= PERF_SAMPLE_IDENTIFIER;
    return fields & ~event->missing_fields;
}

void encode_attr(struct encoder *out, const struct given_event *event)
{
    size_t start = out->bytes.count, size = out->storage.attr_size;
    encode(out, event->type, 4);
    encode(out, size, 4);
    const uint64_t words[] = {event->config,
                              event->period,
                              fields_of(out, event),
                              event->read_format,
                              bit_field(out, !out->storage.has_no_trailers, 18, 1),
                              0,
                              0,
                              0,
                              event->branch_filter,
                              REGISTER_MASK};
    for (size_t i = 0; out->bytes.count - start < size; i++)
        encode(out, i < COUNT_OF(words) ? words[i] : 0, 8);
}

static void encode_if(struct encoder *out, bool is_present, uint64_t value)
{
    if (is_present)
        encode(out, value, 8);
}

static void encode_pair_if(struct encoder *out, bool is_present, int first, int second)
{
    if (is_present) {
        encode(out, (uint32_t)first, 4);
        encode(out, (uint32_t)second, 4);
    }
}

static void encode_counters(struct encoder *out, uint64_t format)
{
    size_t members = format & PERF_FORMAT_GROUP ? 3 : 1;
    encode_if(out, format & PERF_FORMAT_GROUP, members);
    encode_if(out, format & PERF_FORMAT_TOTAL_TIME_ENABLED, FILLER);
    encode_if(out, format & PERF_FORMAT_TOTAL_TIME_RUNNING, FILLER);
    for (size_t i = 0; i < members; i++) {
        encode(out, FILLER, 8);
        encode_if(out, format & PERF_FORMAT_ID, FILLER);
        encode_if(out, format & PERF_FORMAT_LOST, FILLER);
    }
}

static void encode_branches(struct encoder *out, const struct given_sample *sample, uint64_t filter)
{
    encode(out, sample->branch_count, 8);
    encode_if(out, filter & PERF_SAMPLE_BRANCH_HW_INDEX, FILLER);
    for (const struct given_branch *branch = sample->branches; branch < sample->branches + sample->branch_count;
         branch++) {
        encode(out, branch->source, 8);
        encode(out, branch->target, 8);
        encode(out, bit_field(out, branch->flags & 1, 0, 1) | bit_field(out, branch->flags >> 24 & 3, 24, 2), 8);
    }
    for (size_t i = 0; i < sample->branch_count; i++)
        encode_if(out, filter & BRANCH_COUNTERS, FILLER);
}

static void encode_sample(struct encoder *out, const struct given_record *record)
{
    const struct given_sample *sample = &record->sample;
    const struct given_event *event = &given.events.items[sample->event];
    uint64_t fields = fields_of(out, event);
    encode_if(out, fields & PERF_SAMPLE_IDENTIFIER, event_id(sample->event));
    encode_if(out, fields & PERF_SAMPLE_IP, sample->ip);
    encode_pair_if(out, fields & PERF_SAMPLE_TID, record->pid, record->pid + 1);
    encode_if(out, fields & PERF_SAMPLE_TIME, record->time);
    encode_if(out, fields & PERF_SAMPLE_ADDR, sample->data_address);
    encode_if(out, fields & PERF_SAMPLE_ID, event_id(sample->event));
    encode_if(out, fields & PERF_SAMPLE_STREAM_ID, FILLER);
    encode_pair_if(out, fields & PERF_SAMPLE_CPU, 3, 0);
    encode_if(out, fields & PERF_SAMPLE_PERIOD, sample->period ?: event->period);
    if (fields & PERF_SAMPLE_READ)
        encode_counters(out, event->read_format);
    if (fields & PERF_SAMPLE_CALLCHAIN) {
        size_t depth = 0;
        while (depth < MOST_FRAMES && sample->callchain[depth])
            depth++;
        encode(out, depth, 8);
        for (size_t i = 0; i < depth; i++)
            encode(out, sample->callchain[i], 8);
    }
    if (fields & PERF_SAMPLE_RAW) {
        encode(out, 4 + sample->raw.size, 4);
        encode(out, FILLER, 4);
        buffer_bytes(&out->bytes, sample->raw.data, sample->raw.size);
    }
    if (fields & PERF_SAMPLE_BRANCH_STACK)
        encode_branches(out, sample, event->branch_filter);
    for (int i = 0; i <= __builtin_popcount(REGISTER_MASK); i++)
        encode_if(out, fields & PERF_SAMPLE_REGS_USER, i == 0 ? PERF_SAMPLE_REGS_ABI_64 : FILLER);
    encode_if(out, fields & PERF_SAMPLE_STACK_USER, 0);
    encode_if(out, fields & PERF_SAMPLE_WEIGHT, FILLER);
    encode_if(out, fields & PERF_SAMPLE_DATA_SRC, FILLER);
}

static uint16_t encode_mapping(struct encoder *out, const struct given_record *record)
{
    const struct given_mapping *mapping = &record->mapping;
    encode_pair_if(out, true, record->pid, record->thread);
    encode(out, mapping->start, 8);
    encode(out, mapping->size, 8);
    encode(out, mapping->offset, 8);
    bool has_id = mapping->build_id && !out->storage.has_old_mmaps;
    if (!out->storage.has_old_mmaps) {
        char identity[24] = {0};
        memcpy(identity + 8, &mapping->inode, 8);
        if (has_id) {
            identity[0] = (char)strlen(mapping->build_id);
            memcpy(identity + 4, mapping->build_id, (size_t)identity[0]);
        }
        buffer_bytes(&out->bytes, identity, sizeof identity);
        encode_pair_if(out, true, mapping->is_data ? PROT_READ : PROT_READ | PROT_EXEC, MAP_PRIVATE);
    }
    encode_text(out, mapping->path, 8);
    return (mapping->is_data ? PERF_RECORD_MISC_MMAP_DATA : 0) | (has_id ? PERF_RECORD_MISC_MMAP_BUILD_ID : 0);
}

/* As perf does, the last event tracks the processes. */
static void encode_trailer(struct encoder *out, const struct given_record *record)
{
    uint64_t fields = fields_of(out, vector_last(&given.events)), id = event_id(given.events.count - 1);
    encode_pair_if(out, fields & PERF_SAMPLE_TID, record->pid, record->thread);
    encode_if(out, fields & PERF_SAMPLE_TIME, record->time);
    encode_if(out, fields & PERF_SAMPLE_ID, id);
    encode_if(out, fields & PERF_SAMPLE_STREAM_ID, FILLER);
    encode_pair_if(out, fields & PERF_SAMPLE_CPU, 3, 0);
    encode_if(out, fields & PERF_SAMPLE_IDENTIFIER, id);
}

void encode_record(struct encoder *out, const struct given_record *record)
{
    AUTO_VECTOR struct encoder body = {.storage = out->storage};
    uint32_t type = record->type;
    uint16_t misc = record->misc;
    if (type == PERF_RECORD_SAMPLE && record->word_count == 0) {
        encode_sample(&body, record);
    } else if (type == PERF_RECORD_MMAP2) {
        misc |= encode_mapping(&body, record);
        type = out->storage.has_old_mmaps ? PERF_RECORD_MMAP : type;
    } else if (type == PERF_RECORD_COMM) {
        encode_pair_if(&body, true, record->pid, record->thread);
        encode_text(&body, record->command, 8);
    } else if (type == PERF_RECORD_FORK || type == PERF_RECORD_EXIT) {
        encode_pair_if(&body, true, record->pid, record->parent);
        encode_pair_if(&body, true, record->thread, record->parent);
        encode(&body, record->time, 8);
    }
    for (size_t i = 0; i < record->word_count; i++)
        encode(&body, record->words[i], 8);
    if (type != PERF_RECORD_SAMPLE && type < FIRST_OF_PERF && !out->storage.has_no_trailers)
        encode_trailer(&body, record);
    if (type >= FIRST_OF_SIMPLEPERF)
        buffer_repeat(&body.bytes, 0xee, record->payload_size);
    encode_framed(out, type, misc, &body);
    if (type < FIRST_OF_SIMPLEPERF)
        buffer_repeat(&out->bytes, 0xee, record->payload_size);
}

/* The containers around the records. */
#include <sys/stat.h>
#include <zstd.h>

#include "support/check.h"
#include "support/fixture_state.h"

enum { ATTR = 64, BUILD_ID = 67, ROUND = 68, FEATURE = 80, COMPRESSED2 = 83 };
enum { FEATURE_BUILD_IDS = 2, FEATURE_HOST = 3, FEATURE_NAMES = 12, FEATURE_FOLDER = 24 };
enum { HEADER_SIZE = 104, THREAD_FILES = 3 };

/* One zstd stream, flushed after each payload and never ended, with plain records in between. */
static void compress(struct encoder *records)
{
    struct storage storage = records->storage;
    AUTO_VECTOR struct encoder packed = {.storage = storage}, body = {.storage = storage};
    ZSTD_CCtx *context = ZSTD_createCCtx();
    for (size_t done = 0, size; done < records->bytes.count; done += size) {
        size = MIN(storage.payload_size ?: 60000, records->bytes.count - done);
        static char space[1 << 16];
        ZSTD_outBuffer output = {space, sizeof space, 0};
        assert_int_equal(ZSTD_compressStream2(context, &output, &(ZSTD_inBuffer){records->bytes.items + done, size, 0},
                                              ZSTD_e_flush),
                         0);
        if (storage.compression == COMPRESSED2)
            encode(&body, output.pos, 8);
        buffer_bytes(&body.bytes, space, output.pos);
        if (storage.compression == COMPRESSED2)
            buffer_repeat(&body.bytes, 0xff, -output.pos % 8);
        encode_framed(&packed, storage.compression, 0, &body);
        encode_framed(&packed, ROUND, 0, &body);
    }
    ZSTD_freeCCtx(context);
    records->bytes.count = 0;
    buffer_bytes(&records->bytes, packed.bytes.items, packed.bytes.count);
}

/* Deals the records out to `count` streams. */
static void encode_streams(struct encoder *streams, size_t count)
{
    struct storage storage = streams[0].storage;
    AUTO_VECTOR VECTOR(const struct given_record *) order = {0};
    vector_each (record, &given.records)
        vector_push(&order, record);
    uint64_t random = storage.shuffle_seed;
    for (size_t i = order.count; storage.shuffle_seed && i > 1; i--) {
        size_t other = random_below(&random, i);
        const struct given_record *moved = order.items[other];
        order.items[other] = order.items[i - 1];
        order.items[i - 1] = moved;
    }
    for (size_t i = 0; i < order.count; i++) {
        AUTO_VECTOR struct encoder once = {.storage = storage};
        encode_record(&once, order.items[i]);
        for (size_t repeat = 0; repeat < order.items[i]->repeats; repeat++)
            buffer_bytes(&streams[i % count].bytes, once.bytes.items, once.bytes.count);
    }
    for (size_t i = 0; storage.compression && i < count; i++)
        compress(&streams[i]);
}

static void encode_build_ids(struct encoder *out, uint32_t type)
{
    vector_each (entry, &given.build_ids) {
        AUTO_VECTOR struct encoder body = {.storage = out->storage};
        char id[24] = {[20] = (char)(out->storage.has_unsized_ids ? 0 : strlen(entry->build_id))};
        memcpy(id, entry->build_id, MIN(strlen(entry->build_id), 20));
        encode(&body, UINT32_MAX, 4);
        buffer_bytes(&body.bytes, id, sizeof id);
        encode_text(&body, entry->path, 64);
        bool in_kernel = entry->path[0] == '[' || strstr(entry->path, "vmlinux");
        encode_framed(out, type,
                      (in_kernel ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER) |
                          (out->storage.has_unsized_ids ? 0 : 1 << 15),
                      &body);
        buffer_repeat(&out->bytes, 0, out->storage.has_stray_zeros && type == 0 ? 12 : 0);
    }
}

static void encode_string(struct encoder *out, const char *text)
{
    encode(out, (strlen(text) / 64 + 1) * 64, 4);
    encode_text(out, text, 64);
}

static void encode_feature(struct encoder *out, unsigned feature)
{
    if (feature == FEATURE_BUILD_IDS)
        encode_build_ids(out, 0);
    if (feature == FEATURE_HOST)
        encode_string(out, "testhost");
    if (feature == FEATURE_FOLDER)
        encode(out, 1, 8);
    if (feature != FEATURE_NAMES)
        return;
    encode(out, out->storage.has_no_names ? 0 : given.events.count, 4);
    encode(out, out->storage.attr_size, 4);
    for (size_t i = 0; i < given.events.count; i++) {
        encode_attr(out, &given.events.items[i]);
        encode(out, 1, 4);
        encode_string(out, given.events.items[i].name ?: "");
        encode(out, event_id(i), 8);
    }
}

static void encode_pipe(struct encoder *out, const struct buffer *records)
{
    AUTO_VECTOR struct encoder body = {.storage = out->storage};
    encode(out, 16, 8);
    for (size_t i = 0; i < given.events.count; i++) {
        encode_attr(&body, &given.events.items[i]);
        encode(&body, event_id(i), 8);
        encode_framed(out, ATTR, 0, &body);
    }
    encode(&body, FEATURE_NAMES, 8);
    encode_feature(&body, FEATURE_NAMES); /* its size leaves all later records unaligned */
    encode_framed(out, FEATURE, 0, &body);
    encode_build_ids(out, BUILD_ID);
    buffer_bytes(&out->bytes, records->items, records->count);
}

static void encode_file(struct encoder *out, const struct buffer *records)
{
    static const unsigned features[] = {FEATURE_BUILD_IDS, FEATURE_HOST, FEATURE_NAMES, FEATURE_FOLDER};
    struct storage storage = out->storage;
    size_t feature_count = COUNT_OF(features) - (storage.container != FOLDER), events = given.events.count;
    uint64_t bitmap = 0, entry_size = storage.attr_size + 16, attrs = HEADER_SIZE + 8 * events,
             data = attrs + events * entry_size;
    for (size_t i = 0; i < feature_count; i++)
        bitmap |= UINT64_C(1) << features[i];
    const uint64_t header[] = {
        HEADER_SIZE, entry_size, attrs, data - attrs, data, storage.is_killed ? 0 : records->count, 0, 0};
    for (size_t i = 0; i < COUNT_OF(header); i++)
        encode(out, header[i], 8);
    encode(out, bitmap, storage.is_32_bit ? 4 : 8);
    buffer_repeat(&out->bytes, 0, HEADER_SIZE - out->bytes.count);
    for (size_t i = 0; i < events; i++)
        encode(out, event_id(i), 8);
    for (size_t i = 0; i < events; i++) {
        encode_attr(out, &given.events.items[i]);
        encode(out, HEADER_SIZE + 8 * i, 8);
        encode(out, 8, 8);
    }
    buffer_bytes(&out->bytes, records->items, records->count);
    AUTO_VECTOR struct encoder payloads = {.storage = storage};
    for (size_t i = 0, first = out->bytes.count + 16 * feature_count; !storage.is_killed && i < feature_count; i++) {
        size_t before = payloads.bytes.count;
        encode_feature(&payloads, features[i]);
        encode(out, first + before, 8);
        encode(out, payloads.bytes.count - before, 8);
    }
    buffer_bytes(&out->bytes, payloads.bytes.items, payloads.bytes.count);
}

void write_recording(const char *path, struct storage storage)
{
    storage.attr_size = storage.attr_size ?: 128;
    struct encoder streams[1 + THREAD_FILES];
    size_t count = storage.container == FOLDER ? COUNT_OF(streams) : 1;
    for (size_t i = 0; i < count; i++)
        streams[i] = (struct encoder){.storage = storage};
    encode_streams(streams, count);
    AUTO_VECTOR struct encoder file = {.storage = storage};
    encode(&file, UINT64_C(0x32454c4946524550), 8);
    (storage.container == PIPE ? encode_pipe : encode_file)(&file, &streams[0].bytes);
    if (storage.container == FOLDER)
        mkdir(path, 0777);
    for (size_t i = 0; i < count; i++) {
        AUTO_FREE char *name =
            i > 0 ? memory_printf("%s/data.%zu", path, i - 1) : memory_printf("%s%s", path, count > 1 ? "/data" : "");
        write_file(name, i > 0 ? &streams[i].bytes : &file.bytes);
        vector_free(&streams[i].bytes);
    }
}

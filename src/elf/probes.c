/* The format is described in llvm/include/llvm/MC/MCPseudoProbe.h.
 *
 * .pseudo_probe_desc is a run of {u64 GUID, u64 checksum, ULEB length, name}. .pseudo_probe is a run of nodes:
 *
 *     node     u64 GUID, ULEB probe count, ULEB inlinee count, the probes, the inlinees
 *     inlinee  ULEB id of the call probe, a node
 *     probe    ULEB id, a byte of flags, an address, perhaps a ULEB discriminator
 *
 * Addresses are distances from the previous probe, starting at the symbol that has the outermost node's GUID. Code
 * under another symbol, such as f.cold, starts with a sentinel that holds that symbol's GUID.
 */
#include "elf/probes.h"

#include <inttypes.h>

#include "base/guid.h"
#include "base/table.h"
#include "elf/dwarf/source_map.h"

enum { FLAG_KIND = 0xf, FLAG_SENTINEL = 0x20, FLAG_DISCRIMINATOR = 0x40, FLAG_DISTANCE = 0x80 };

/* Static functions may share a name. Their nodes then come in the order of their code. */
struct start_slot {
    uint64_t key;
    ARENA_LIST(uint64_t) addresses;
    size_t used;
};

struct description {
    uint64_t key, checksum;
    const char *name;
};

struct probe_reader {
    struct probes *probes;
    struct table starts, functions;
    uint64_t address;
};

static const struct section *find_section(const struct binary *binary, const char *name)
{
    return image_section(&binary->image, name) ?: image_section(binary_debug_image(binary), name);
}

bool probes_are_present(const struct binary *binary)
{
    return find_section(binary, ".pseudo_probe") && find_section(binary, ".pseudo_probe_desc");
}

struct stored_probe {
    uint64_t id, address, discriminator;
    uint8_t flags;
};

ALWAYS_INLINE struct stored_probe read_stored(struct cursor *cursor)
{
    struct stored_probe probe = {.id = cursor_uleb(cursor)};
    probe.flags = cursor_u8(cursor);
    probe.address = probe.flags & FLAG_DISTANCE ? (uint64_t)cursor_sleb(cursor) : cursor_u64(cursor);
    probe.discriminator = probe.flags & FLAG_DISCRIMINATOR ? cursor_uleb(cursor) : 0;
    return probe;
}

/* There is no index and no length, so the nodes of other functions must be stepped through. */
static struct cursor skip_node(struct cursor cursor)
{
    for (uint64_t nodes_left = 1; !cursor.failed;) {
        cursor_skip(&cursor, 8);
        uint64_t probe_count = cursor_uleb(&cursor);
        nodes_left += cursor_uleb(&cursor);
        for (; probe_count > 0 && !cursor.failed; probe_count--)
            read_stored(&cursor);
        if (--nodes_left == 0)
            break;
        cursor_uleb(&cursor);
    }
    return cursor;
}

static void read_node(struct probe_reader *reader, struct cursor *cursor, struct probe_node node, unsigned depth)
{
    struct probes *probes = reader->probes;
    uint32_t index = (uint32_t)probes->nodes.count;
    node.guid = cursor_u64(cursor);
    node.first_probe = (uint32_t)probes->by_node.count;
    uint64_t probe_count = cursor_uleb(cursor), inlinee_count = cursor_uleb(cursor);
    for (; probe_count > 0 && !cursor->failed; probe_count--) {
        struct stored_probe stored = read_stored(cursor);
        if (stored.flags & FLAG_SENTINEL)
            continue;
        reader->address = stored.address + (stored.flags & FLAG_DISTANCE ? reader->address : 0);
        vector_push(&probes->by_node, (struct probe){reader->address, index, (uint32_t)stored.id,
                                                     (uint32_t)stored.discriminator, stored.flags & FLAG_KIND});
        node.probe_count++;
    }
    vector_push(&probes->nodes, node);
    if (depth > MAX_INLINE_DEPTH)
        cursor_fail(cursor);
    for (; inlinee_count > 0 && !cursor->failed; inlinee_count--)
        read_node(reader, cursor, (struct probe_node){.parent = index, .call_id = (uint32_t)cursor_uleb(cursor)},
                  depth + 1);
}

/* Whether the outermost node at `cursor` is wanted; if so, sets where its code starts. */
static bool find_start(struct probe_reader *reader, struct cursor cursor)
{
    uint64_t guid = cursor_u64(&cursor), probe_count = cursor_uleb(&cursor);
    cursor_uleb(&cursor);
    struct stored_probe first = probe_count > 0 ? read_stored(&cursor) : (struct stored_probe){0};
    struct start_slot *start =
        table_find(&reader->starts, struct start_slot, first.flags & FLAG_SENTINEL ? first.address : guid);
    if (!start || !table_find(&reader->functions, struct start_slot, guid))
        return false;
    reader->address = start->addresses.items[MIN(start->used, start->addresses.count - 1)];
    start->used++;
    return true;
}

/* False if the section is damaged. */
static bool name_nodes(struct probes *probes, struct cursor cursor)
{
    CLEANUP(table_free) struct table descriptions = {0};
    vector_each (node, &probes->nodes)
        table_slot(&descriptions, struct description, node->guid);
    while (cursor_left(&cursor) > 0) {
        struct description *wanted = table_find(&descriptions, struct description, cursor_u64(&cursor));
        uint64_t checksum = cursor_u64(&cursor);
        struct cursor name = cursor_take(&cursor, cursor_uleb(&cursor));
        if (wanted && !wanted->name)
            *wanted = (struct description){wanted->key, checksum,
                                           arena_string(&probes->names, (const char *)name.at, cursor_left(&name))};
    }
    vector_each (node, &probes->nodes) {
        struct description *description = table_slot(&descriptions, struct description, node->guid);
        if (!description->name) { /* code that was outlined after the probes were made has no description */
            AUTO_FREE char *number = memory_printf("%" PRIu64, node->guid);
            description->name = arena_string(&probes->names, number, strlen(number));
        }
        node->name = description->name;
        node->checksum = description->checksum;
    }
    return !cursor.failed;
}

struct error *probes_read(struct probes *probes, const struct binary *binary, const struct string_vector *names,
                          const struct symbols *symbols)
{
    *probes = (struct probes){0};
    struct probe_reader reader = {.probes = probes};
    vector_each (name, names)
        table_slot(&reader.functions, struct start_slot, guid_of(*name, strlen(*name)));
    vector_each (symbol, symbols) {
        struct start_slot *start =
            table_slot(&reader.starts, struct start_slot, guid_of(symbol->name, strlen(symbol->name)));
        arena_list_insert(&probes->names, &start->addresses, start->addresses.count, symbol->start);
    }
    struct bytes nodes = find_section(binary, ".pseudo_probe")->bytes,
                 descriptions = find_section(binary, ".pseudo_probe_desc")->bytes;
    struct cursor cursor = cursor_over(nodes);
    while (cursor_left(&cursor) > 0) {
        if (find_start(&reader, cursor))
            read_node(&reader, &cursor, (struct probe_node){.parent = NO_NODE}, 0);
        else
            cursor = skip_node(cursor);
    }
    table_free(&reader.starts);
    table_free(&reader.functions);
    input_file_release(&binary->image.file, nodes);
    if (cursor.failed || !name_nodes(probes, cursor_over(descriptions)))
        return image_damaged(&binary->image, "pseudo probes");
    input_file_release(&binary->image.file, descriptions);
    vector_append(&probes->by_address, probes->by_node.items, probes->by_node.count);
    vector_sort_by(&probes->by_address, address);
    return NULL;
}

const struct probe *probes_call_at(const struct probes *probes, uint64_t address)
{
    const struct probe *call = NULL;
    for (size_t i = vector_count_up_to(&probes->by_address, address, address);
         i > 0 && probes->by_address.items[i - 1].address == address; i--)
        if (probes->by_address.items[i - 1].is_call)
            call = &probes->by_address.items[i - 1];
    return call;
}

void probes_free(struct probes *probes)
{
    vector_free(&probes->nodes);
    vector_free(&probes->by_node);
    vector_free(&probes->by_address);
    arena_free(&probes->names);
}

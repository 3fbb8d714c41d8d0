#include "profile/count/placement.h"

#include "base/sort.h"
#include "perfdata/address_space.h"
#include "profile/count/match.h"

struct error *targets_add(struct targets *targets, const struct program *program)
{
    const struct binary *binary = &program->binary;
    struct interval extent = {UINT64_MAX, 0};
    vector_each (segment, &binary->image.segments)
        extent = (struct interval){MIN(extent.start, segment->start), MAX(extent.end, segment->memory_end)};
    vector_each (segment, &binary->image.segments) {
        uint64_t start = targets->segments.count ? vector_last(&targets->segments)->end : OUTSIDE + 1;
        uint64_t size = segment->end - segment->start;
        if (!segment->is_code || size == 0)
            continue;
        if (size > UINT32_MAX - start)
            return error_hint(
                error_new(binary->path, "brings the code in this run to over 4 GiB, which is pgen's limit"),
                "give fewer binaries at a time");
        vector_push(&targets->segments,
                    (struct numbered_segment){start, start + size, segment, (uint32_t)targets->count, extent});
    }
    vector_push(targets, (struct target){.program = program, .binary = binary});
    return NULL;
}

uint64_t targets_address(const struct targets *targets, uint32_t target, uint32_t position)
{
    const struct numbered_segment *numbered = vector_covering(&targets->segments, position);
    if (!numbered || numbered->target != target)
        return position == NO_ADDRESS ? NO_ADDRESS : OUTSIDE;
    return numbered->segment->start + (position - numbered->start);
}

void targets_free(struct targets *targets)
{
    vector_free(&targets->segments);
    vector_free(targets);
}

static struct region whole_window(const struct numbered_segment *numbered, uint64_t shift)
{
    uint64_t start = numbered->segment->start + shift;
    return (struct region){.start = start, .end = numbered->segment->end + shift, .value = numbered->start - start};
}

/* The part of the segment that the mapping holds, going by file offsets: that is right for any linker and page size. */
static struct region file_window(const struct change *mapping, uint64_t mapping_offset,
                                 const struct numbered_segment *numbered)
{
    uint64_t segment_offset = numbered->segment->offset;
    uint64_t first = MAX(mapping_offset, segment_offset);
    uint64_t into_mapping = first - mapping_offset, into_segment = first - segment_offset;
    uint64_t mapping_size = mapping->end - mapping->start, segment_size = numbered->end - numbered->start;
    if (into_mapping >= mapping_size || into_segment >= segment_size)
        return (struct region){0};
    uint64_t start = mapping->start + into_mapping;
    return (struct region){.start = start,
                           .end = start + MIN(mapping_size - into_mapping, segment_size - into_segment),
                           .value = numbered->start + into_segment - start};
}

/* The kernel's mapping has, for an offset, the run-time address of a symbol. Its start and size may be junk. */
static struct error *kernel_shift(uint64_t *shift, const struct binary *kernel, const struct recording *recording,
                                  const struct change *mapping)
{
    if (recording->losses.has_hidden_kernel)
        return error_hint(
            error_new(recording->path, "does not say where the kernel was: its addresses were hidden from perf"),
            "record as root, or after: sudo sysctl kernel.kptr_restrict=0 kernel.perf_event_paranoid=1");
    const char *anchor = recording->objects.items[mapping->object].anchor ?: "_text";
    uint64_t linked;
    if (!symbols_find(binary_symbol_image(kernel), anchor, &linked))
        return error_hint(error_new(kernel->path, "has no symbol %s, which tells where the kernel was loaded", anchor),
                          "give the unstripped vmlinux from the kernel's build or its debug package");
    *shift = (mapping->offset ?: mapping->start) - linked;
    return NULL;
}

static bool has_data_addresses(const struct recording *recording)
{
    vector_each (event, &recording->events)
        if (event->fields & FIELD_ADDR)
            return true;
    return false;
}

static struct error *place_mapping(struct placement *placement, const struct targets *targets,
                                   const struct recording *recording, const struct change *mapping)
{
    uint32_t target = placement->object_targets[mapping->object];
    enum object_kind kind = recording->objects.items[mapping->object].kind;
    uint64_t shift = 0;
    if (kind == OBJECT_KERNEL)
        TRY(kernel_shift(&shift, targets->items[target].binary, recording, mapping));
    vector_each (numbered, &targets->segments) {
        if (numbered->target != target)
            continue;
        struct region window = kind == OBJECT_KERNEL
                                   ? whole_window(numbered, shift)
                                   : file_window(mapping, kind == OBJECT_MODULE ? 0 : mapping->offset, numbered);
        timeline_assign(&placement->windows, mapping->pid, mapping->time, window);
        uint64_t bias = numbered->start - window.value - numbered->segment->start;
        struct region data = {numbered->extent.start + bias, numbered->extent.end + bias,
                              .value = ((uint64_t)target << DATA_ADDRESS_BITS) - bias};
        if (window.start < window.end && has_data_addresses(recording) &&
            numbered->extent.end >> DATA_ADDRESS_BITS == 0)
            timeline_assign(&placement->data, mapping->pid, mapping->time, data);
    }
    return NULL;
}

static struct error *match_targets(struct placement *placement, const struct targets *targets,
                                   const struct recording *recording)
{
    AUTO_VECTOR struct match match = {0};
    vector_each (target, targets) {
        TRY(match_binary(&match, target->binary, recording));
        placement->is_as_linked = recording->is_text && targets->count == 1 && match.objects.count == 0;
        vector_push(&placement->sightings,
                    (struct sighting){match.objects.count > 0,
                                      (match.objects.count > 0 || placement->is_as_linked) && !match.is_certain});
        vector_each (object, &match.objects) {
            uint32_t *owner = &placement->object_targets[*object];
            if (*owner != NO_TARGET)
                return error_hint(error_new(target->binary->path, "and %s both stand for the recorded %s",
                                            targets->items[*owner].binary->path,
                                            recording->objects.items[*object].path),
                                  "give only one of them; a file with debug info alone goes in --debug-binary");
            *owner = (uint32_t)(target - targets->items);
        }
    }
    return NULL;
}

struct error *placement_build(struct placement *placement, const struct targets *targets,
                              const struct recording *recording)
{
    *placement = (struct placement){.object_targets = memory_resize(NULL, recording->objects.count, sizeof(uint32_t))};
    for (size_t i = 0; i < recording->objects.count; i++)
        placement->object_targets[i] = NO_TARGET;
    TRY(match_targets(placement, targets, recording));
    vector_each (numbered, &targets->segments)
        if (placement->is_as_linked) /* every process sees the kernel's windows */
            timeline_assign(&placement->windows, KERNEL_PID, 0, whole_window(numbered, 0));
    vector_each (change, &recording->changes) {
        bool is_mapping = change->kind == CHANGE_MAP;
        if (!is_mapping || recording->objects.items[change->object].kind != OBJECT_KERNEL)
            address_space_apply(&placement->windows, change);
        address_space_apply(&placement->data, change);
        if (is_mapping && placement->object_targets[change->object] != NO_TARGET)
            TRY(place_mapping(placement, targets, recording, change));
    }
    return NULL;
}

void placement_free(struct placement *placement)
{
    timeline_free(&placement->windows);
    timeline_free(&placement->data);
    free(placement->object_targets);
    vector_free(&placement->sightings);
}

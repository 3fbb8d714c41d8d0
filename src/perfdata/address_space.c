#include "perfdata/address_space.h"

enum { HUGE_PAGE_SIZE = 2 << 20 };

/* The mapping that now holds `address` in the process of `change`, if its object is of this kind. */
static struct change *neighbour(struct recording *recording, const struct change *change, uint64_t address,
                                enum object_kind kind)
{
    const struct region *region =
        region_find(timeline_at(&recording->mappings, change->pid, UINT64_MAX).regions, address);
    struct change *mapping = region ? &recording->changes.items[region->value] : NULL;
    return mapping && recording->objects.items[mapping->object].kind == kind ? mapping : NULL;
}

/* Programs copy their code to huge pages and map the copy over the file. The copy has no name and no offset. */
static void mend_anonymous_code(struct recording *recording, struct change *anonymous)
{
    const struct change *first = neighbour(recording, anonymous, anonymous->start, OBJECT_FILE);
    const struct change *last = neighbour(recording, anonymous, anonymous->end - 1, OBJECT_FILE);
    const struct change *before = neighbour(recording, anonymous, anonymous->start - 1, OBJECT_FILE);
    bool is_aligned = (anonymous->start | anonymous->end) % HUGE_PAGE_SIZE == 0;
    /* Closing a library leaves no record, so what looks like a copy of one may be JIT code in the hole that it left. */
    bool may_be_hole = first && strstr(text_base_name(recording->objects.items[first->object].path), ".so");
    if ((first && first == last && !may_be_hole) || (is_aligned && (first || last))) {
        anonymous->kind = CHANGE_NOTHING;
    } else if (before && before->end == anonymous->start && !first && !last) {
        /* Recording began after the copy was made, and this piece of the file is what is left before it. */
        anonymous->object = before->object;
        anonymous->offset = before->offset + (before->end - before->start);
    }
}

/* The same, from the piece of the file that is left after the copy. */
static void mend_code_before(struct recording *recording, const struct change *piece)
{
    struct change *copy = neighbour(recording, piece, piece->start - 1, OBJECT_ANONYMOUS);
    if (copy && copy->end == piece->start && piece->offset >= copy->end - copy->start) {
        copy->object = piece->object;
        copy->offset = piece->offset - (copy->end - copy->start);
    }
}

void address_space_apply(struct timeline *timeline, const struct change *change)
{
    if (change->kind == CHANGE_FORK)
        timeline_copy(timeline, change->pid, change->time, change->parent);
    else if (change->kind == CHANGE_EXEC)
        timeline_clear(timeline, change->pid, change->time);
    else if (change->kind == CHANGE_MAP)
        timeline_erase(timeline, change->pid, change->time, change->start, change->end);
}

void address_space_build(struct recording *recording)
{
    vector_each (change, &recording->changes) {
        if (change->kind != CHANGE_MAP) {
            address_space_apply(&recording->mappings, change);
            continue;
        }
        enum object_kind kind = recording->objects.items[change->object].kind;
        if (kind == OBJECT_ANONYMOUS)
            mend_anonymous_code(recording, change);
        else if (kind == OBJECT_FILE)
            mend_code_before(recording, change);
        struct region region = {
            .start = change->start, .end = change->end, .value = (uint64_t)(change - recording->changes.items)};
        if (change->kind == CHANGE_MAP)
            timeline_assign(&recording->mappings, change->pid, change->time, region);
    }
}

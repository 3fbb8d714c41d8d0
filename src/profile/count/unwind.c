#include "profile/count/unwind.h"

#include "elf/unwind_table.h"
#include "perfdata/callchain.h"

/* Each look-up needs the result of the one before, so only those of different samples can overlap. */
enum { LANE_COUNT = 16 };

struct lane {
    VECTOR(struct trace_key) keys;
    uint64_t period, repeats;
    uint32_t context;
    size_t hash;
};

/* A frame of the last sample's chain. The next sample mostly shares the outer ones. */
struct known_frame {
    uint32_t return_position, context;
};

struct frame_slot {
    uint64_t key; /* a context, then a return position */
    uint32_t context;
};

struct kind_slot {
    uint32_t key;
    bool is_known, is_code;
    uint8_t kind;
};

struct call_slot {
    uint32_t key, call;
};

struct unwinder_state {
    struct unwind_setting setting;
    struct lane lanes[LANE_COUNT];
    size_t lane_count;
    struct u64_vector chain;
    VECTOR(struct known_frame) last_chain;
    struct table frames, kinds;
    struct table calls; /* by the position that they return to */
};

/* A position, as the instruction that it is. */
struct spot {
    const struct program *program; /* NULL unless it is in the code of one, outside its PLT */
    uint64_t address;
    struct code_reader reader;
};

static struct spot spot_at(const struct unwinder_state *state, uint32_t position)
{
    const struct targets *targets = state->setting.targets;
    const struct numbered_segment *numbered = vector_covering(&targets->segments, position);
    if (!numbered)
        return (struct spot){0};
    const struct program *program = targets->items[numbered->target].program;
    uint64_t address = numbered->segment->start + (position - numbered->start);
    if (!code_contains(&program->code, address))
        return (struct spot){0};
    return (struct spot){program, address, code_reader(&program->code, state->setting.worker)};
}

/* The call that returns to `position`: OUTSIDE if that is, and NO_ADDRESS if no call does. */
static uint32_t call_before(struct unwinder_state *state, uint32_t position)
{
    const struct call_slot *known = table_find(&state->calls, struct call_slot, position);
    if (known)
        return known->call;
    struct spot spot = spot_at(state, position);
    uint32_t call = OUTSIDE;
    if (spot.program) {
        struct instruction before = code_before(&spot.reader, spot.address);
        call = instruction_is_call(before.kind) ? position - before.length : NO_ADDRESS;
    }
    table_slot(&state->calls, struct call_slot, position)->call = call;
    return call;
}

static uint32_t innermost_call(const struct unwinder *unwinder, uint32_t context)
{
    return context == EMPTY_PATH ? OUTSIDE : (uint32_t)paths_at(&unwinder->contexts, context).frame.location;
}

static uint32_t enter(struct unwinder *unwinder, uint32_t context, uint32_t call)
{
    if (!is_inside(call) && context == EMPTY_PATH)
        return EMPTY_PATH;
    return paths_extend(&unwinder->contexts, context, (struct frame){NULL, MAX(call, OUTSIDE)});
}

/* The context of a trace's branch, given that of its run. */
static uint32_t undo(struct unwinder *unwinder, uint32_t context, struct trace positions)
{
    struct unwinder_state *state = unwinder->state;
    struct spot source = spot_at(state, (uint32_t)positions.source),
                target = spot_at(state, (uint32_t)positions.target);
    struct spot end = spot_at(state, (uint32_t)positions.end);
    bool has_gap = positions.end != NO_ADDRESS &&
                   (target.program != end.program ||
                    (end.program && !program_can_run(end.program, &end.reader, target.address, end.address)));
    if (context == LOST_CONTEXT || has_gap)
        return LOST_CONTEXT;
    if (!source.program && !target.program)
        return context;

    enum instruction_kind kind = source.program ? code_at(&source.reader, source.address).kind : INSTRUCTION_CALL;
    if (!source.program && call_before(state, (uint32_t)positions.target) != NO_ADDRESS)
        kind = INSTRUCTION_RETURN;
    if (kind == INSTRUCTION_RETURN)
        return enter(unwinder, context, call_before(state, (uint32_t)positions.target));
    bool is_open =
        context != EMPTY_PATH && innermost_call(unwinder, context) == (source.program ? positions.source : OUTSIDE);
    return instruction_is_call(kind) && is_open ? (uint32_t)paths_at(&unwinder->contexts, context).outer : context;
}

static struct step_slot *find_step(struct unwinder *unwinder, struct trace_key key)
{
    struct step_slot *slot = table_counter(&unwinder->steps, struct step_slot, key);
    struct trace positions = trace_key_positions(key);
    if (slot->count == 0)
        slot->branch_context = undo(unwinder, positions.run_context, positions);
    return slot;
}

static inline void aim(struct lane *lane, size_t index, const struct table *steps)
{
    if (index >= lane->keys.count)
        return;
    struct trace_key key = trace_key_in_context(lane->keys.items[index], lane->context);
    lane->hash = table_hash(steps, &key, sizeof key);
    table_prefetch(steps, lane->hash, sizeof(struct step_slot));
}

void unwinder_flush(struct unwinder *unwinder)
{
    if (!unwinder->state)
        return;
    struct lane *lanes = unwinder->state->lanes, *end = lanes + unwinder->state->lane_count;
    struct table steps = unwinder->steps; /* unlike the table itself, it can stay in registers */
    size_t longest = 0;
    for (struct lane *lane = lanes; lane < end; lane++) {
        longest = MAX(longest, lane->keys.count);
        aim(lane, 0, &steps);
    }
    for (size_t i = 0; i < longest; i++) {
        for (struct lane *lane = lanes; lane < end; lane++) {
            if (i >= lane->keys.count)
                continue;
            struct trace_key key = trace_key_in_context(lane->keys.items[i], lane->context);
            struct step_slot *slot = table_probe_home(&steps, &key, sizeof key, sizeof *slot, lane->hash);
            if (__builtin_expect(!slot, 0)) {
                slot = find_step(unwinder, key);
                steps = unwinder->steps;
            }
            slot->count += lane->repeats;
            slot->weight += lane->period;
            lane->context = slot->branch_context;
            aim(lane, i + 1, &steps);
        }
    }
    unwinder->state->lane_count = 0;
}

/* A return address that follows no call is junk, and so are those outside it. */
static uint32_t add_frame(struct unwinder *unwinder, uint32_t outer, uint32_t position)
{
    uint32_t call = call_before(unwinder->state, position), context = outer;
    if (call == NO_ADDRESS)
        context = EMPTY_PATH;
    else if (call != OUTSIDE || innermost_call(unwinder, outer) != OUTSIDE)
        context = enter(unwinder, outer, call);
    table_slot(&unwinder->state->frames, struct frame_slot, outer | (uint64_t)position << 32)->context = context;
    return context;
}

/* The chain holds return addresses, after the leaf. */
static uint32_t context_of_chain(struct unwinder *unwinder, struct view view)
{
    struct unwinder_state *state = unwinder->state;
    uint32_t context = EMPTY_PATH;
    size_t depth = 0;
    for (size_t i = MIN(state->chain.count, MAX_CHAIN_DEPTH); i-- > 1; depth++) {
        uint32_t position = view_position(view, state->chain.items[i]);
        if (depth < state->last_chain.count && state->last_chain.items[depth].return_position == position) {
            context = state->last_chain.items[depth].context;
            continue;
        }
        const struct frame_slot *known =
            table_find(&state->frames, struct frame_slot, context | (uint64_t)position << 32);
        context = known ? known->context : add_frame(unwinder, context, position);
        state->last_chain.count = depth;
        vector_push(&state->last_chain, (struct known_frame){position, context});
    }
    return context;
}

static struct kind_slot kind_at(struct unwinder_state *state, uint32_t position)
{
    struct kind_slot *slot = table_slot(&state->kinds, struct kind_slot, position);
    if (!slot->is_known) {
        struct spot spot = spot_at(state, position);
        *slot = (struct kind_slot){position, true, spot.program,
                                   spot.program ? (uint8_t)code_at(&spot.reader, spot.address).kind : 0};
    }
    return *slot;
}

/* While a function sets up or takes down its frame, following frame pointers skips its caller. */
static uint32_t mend_leaf(struct unwinder *unwinder, uint32_t context, uint32_t leaf_position, struct trace newest)
{
    enum { LONGEST_PROLOGUE = 8 }; /* endbr64, push, and the start of mov */
    struct unwinder_state *state = unwinder->state;
    struct kind_slot at_leaf = kind_at(state, leaf_position);
    uint32_t caller = innermost_call(unwinder, context);
    if (!at_leaf.is_code) /* the leaf is one of a run of frames elsewhere */
        return caller == OUTSIDE && context != EMPTY_PATH ? (uint32_t)paths_at(&unwinder->contexts, context).outer
                                                          : context;
    if (leaf_position - newest.target < LONGEST_PROLOGUE && caller != newest.source &&
        instruction_is_call(kind_at(state, (uint32_t)newest.source).kind))
        return enter(unwinder, context, (uint32_t)newest.source);
    if (at_leaf.kind != INSTRUCTION_RETURN || caller == OUTSIDE)
        return context;
    struct spot leaf = spot_at(state, leaf_position), call = spot_at(state, caller);
    struct instruction instruction = code_decode(&call.reader, call.address);
    if (!leaf.program || !call.program)
        return context;
    uint64_t start = unwind_table_find(&leaf.program->binary, leaf.address).start;
    bool calls_another = instruction.kind == INSTRUCTION_CALL && start != 0 && instruction.target != start;
    return calls_another ? EMPTY_PATH : context;
}

static struct unwinder_state *state_for(struct unwinder *unwinder, const struct unwind_setting *setting)
{
    if (!unwinder->state)
        unwinder->state = memory_zeroed(1, sizeof *unwinder->state);
    unwinder->state->setting = *setting;
    return unwinder->state;
}

void unwinder_add_stack(struct unwinder *unwinder, const struct unwind_setting *setting, const struct sample *sample,
                        struct view view)
{
    callchain_read(&state_for(unwinder, setting)->chain, sample, setting->recording, sample->mode == MODE_KERNEL);
    struct trace_key key = trace_key_make(NO_ADDRESS, view_position(view, sample->ip), NO_ADDRESS);
    struct step_slot *slot =
        table_slot(&unwinder->steps, struct step_slot, trace_key_in_context(key, context_of_chain(unwinder, view)));
    slot->count += sample->repeats;
    slot->weight += sample->period * sample->repeats;
}

void unwinder_add(struct unwinder *unwinder, const struct unwind_setting *setting, const struct branch_reading *reading)
{
    const struct sample *sample = reading->sample;
    struct view view = reading->view;
    struct unwinder_state *state = state_for(unwinder, setting);
    struct lane *lane = &state->lanes[state->lane_count];
    lane->keys.count = 0;
    vector_reserve(&lane->keys, sample->branches.count);
    lane->keys.count = branch_stack_translate(lane->keys.items, reading);
    if (lane->keys.count == 0)
        return;
    bool is_in_kernel =
        sample->mode == MODE_KERNEL && region_find(view.kernel, branch_stack_at(sample->branches, 0).target);
    callchain_read(&state->chain, sample, setting->recording, is_in_kernel);
    lane->context = context_of_chain(unwinder, view);
    if (state->chain.count > 0)
        lane->context = mend_leaf(unwinder, lane->context, view_position(view, state->chain.items[0]),
                                  trace_key_positions(lane->keys.items[0]));
    lane->repeats = sample->repeats;
    lane->period = sample->period * sample->repeats;
    if (++state->lane_count == LANE_COUNT)
        unwinder_flush(unwinder);
}

void unwinder_free(struct unwinder *unwinder)
{
    struct unwinder_state *state = unwinder->state;
    if (state) {
        for (size_t i = 0; i < LANE_COUNT; i++)
            vector_free(&state->lanes[i].keys);
        vector_free(&state->chain);
        vector_free(&state->last_chain);
        table_free(&state->frames);
        table_free(&state->kinds);
        table_free(&state->calls);
        free(state);
    }
    table_free(&unwinder->steps);
    paths_free(&unwinder->contexts);
    unwinder->state = NULL;
}

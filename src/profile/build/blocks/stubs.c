#include "profile/build/blocks/stubs.h"

#include "disasm/graph.h"

static void add_stub(struct symbols *stubs, struct symbol stub)
{
    if (stubs->count > 0 && vector_last(stubs)->start == stub.start)
        stubs->count--;
    else if (stubs->count > 0)
        vector_last(stubs)->end = MIN(vector_last(stubs)->end, stub.start);
    vector_push(stubs, stub);
}

/* A stub is a block that jumps through a slot which the dynamic linker fills. */
static void read_section(struct symbols *stubs, const struct program *program, const struct code_section *section,
                         const struct symbols *slots, struct arena *names)
{
    CLEANUP(code_close) struct code code;
    code_open(&code, program->code.machine, &one_worker);
    code_add_region(&code, section->start, (struct bytes){section->bytes, section->end - section->start});
    struct code_reader reader = code_reader(&code, 0);
    CLEANUP(graph_free) struct graph graph = {0};
    graph_build(&graph, &reader, &(struct graph_request){.extent = {section->start, section->end}});
    const struct section *named = image_section_at(&program->binary.image, section->start);
    add_stub(stubs, (struct symbol){section->start, section->end, .name = named ? named->name : ".plt"});
    vector_each (jump, &graph.indirect_jumps) {
        const struct symbol *slot = vector_covering(slots, jump->source.address);
        if (!slot || jump->source.kind != JUMP_FROM_SLOT)
            continue;
        const struct step *first = graph.steps.items + vector_floor(&graph.blocks, start, jump->address)->first_step;
        while (first->instruction.traits & INSTRUCTION_IS_PADDING)
            first++;
        AUTO_FREE char *name = memory_printf("%s@PLT", slot->name);
        add_stub(stubs, (struct symbol){first->address, section->end, arena_string(names, name, strlen(name)),
                                        .is_function = true});
    }
}

struct symbols stubs_find(const struct program *program, struct arena *names)
{
    struct symbols stubs = {0};
    AUTO_VECTOR struct symbols slots = symbols_read_slots(&program->binary.image, &program->binary.symbols);
    vector_each (section, &program->binary.code)
        if (section->is_plt)
            read_section(&stubs, program, section, &slots, names);
    return stubs;
}

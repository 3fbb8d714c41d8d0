#include "disasm/blocks.h"

static bool ends_block(enum instruction_kind kind)
{
    return kind != INSTRUCTION_PLAIN && !instruction_is_call(kind);
}

/* Cuts the function after each instruction that ends a block, and lists where its branches lead. */
static void cut_at_exits(struct blocks *pieces, struct u64_vector *targets, struct code_reader *reader,
                         struct interval function)
{
    struct block open = {.start = function.start, .end = function.start};
    while (open.end < function.end) {
        struct instruction instruction = code_decode(reader, open.end);
        if (instruction.length == 0)
            break;
        open = (struct block){open.start, open.end + instruction.length, open.end, instruction};
        if (!ends_block(instruction.kind))
            continue;
        if (instruction_is_direct(instruction.kind))
            vector_push(targets, instruction.target);
        vector_push(pieces, open);
        open.start = open.end;
    }
    if (open.start < open.end)
        vector_push(pieces, open);
}

void blocks_find(struct blocks *blocks, struct code_reader *reader, struct interval function)
{
    AUTO_VECTOR struct blocks pieces = {0};
    AUTO_VECTOR struct u64_vector targets = {0};
    cut_at_exits(&pieces, &targets, reader, function);
    sort_by_u64(targets.items, targets.count, sizeof(uint64_t), 0);

    blocks->count = 0;
    size_t next = 0;
    vector_each (piece, &pieces) {
        struct block head = {.start = piece->start, .end = piece->start};
        for (; next < targets.count && targets.items[next] <= piece->last; next++) {
            while (head.end < targets.items[next]) {
                head.last = head.end;
                head.exit = code_at(reader, head.last);
                head.end += head.exit.length;
            }
            if (head.end == targets.items[next] && head.start < head.end) { /* or it is inside an instruction */
                vector_push(blocks, head);
                piece->start = head.start = head.end;
            }
        }
        vector_push(blocks, *piece);
    }
}

/* decode BINARY: prints the length and kind of the instruction at each hex address on standard input. */
#include <stdio.h>

#include "elf/binary.h"
#include "profile/count/program.h"

int main(int count, char **arguments)
{
    static const char *const kinds[] = {"other", "conditional", "jump", "jump", "call", "call", "return", "other"};
    struct input_file file;
    CLEANUP(program_close) struct program program = {0};
    if (count != 2 || !input_file_try(&file, arguments[1]) || program_open(&program, &file, NULL, &one_worker))
        return 1;
    struct decoder *decoder = decoder_new(program.binary.image.machine);
    for (char line[32]; fgets(line, sizeof line, stdin);) {
        uint64_t address = strtoull(line, NULL, 16);
        const struct code_section *section = vector_covering(&program.binary.code, address);
        struct bytes bytes = {section->bytes + (address - section->start), section->end - address};
        struct instruction instruction = decoder_decode(decoder, bytes, address);
        printf("%d %s\n", instruction.length, kinds[instruction.kind]);
    }
    decoder_free(decoder);
    return 0;
}

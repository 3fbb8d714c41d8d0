/* Who may include whom. docs/architecture.md gives the reasons. */
#include "support/check.h"

/* Prints the includes under `folder` that match `pattern` and not `allowed`. */
static const char *offenders(const char *folder, const char *pattern, const char *allowed)
{
    struct outcome outcome =
        run("cd \"$SOURCES\" && test -d %s && grep -rE '^#include %s' %s | { grep -vE '%s' || true; }", folder, pattern,
            folder, allowed);
    assert_int_equal(outcome.status, 0);
    return outcome.out;
}

TEST(data_flows_one_way)
{
    static const char *const rules[][2] = {
        {"base", "\"base/"},
        {"perfdata", "\"(base|perfdata)/"},
        {"elf", "\"(base|elf)/"},
        {"disasm", "\"(base|disasm)/"},
        {"profile/model", "\"(base|profile/model)/"},
        {"profile/format", "\"((base|profile/model|profile/format)/|page\\.)"},
        {"profile/count", "\"(base|perfdata|elf|disasm|profile/count)/"},
        {"profile/build", "\"(base|elf|disasm|profile/count|profile/model|profile/build)/"},
    };
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        assert_string_equal(offenders(rules[i][0], "\"", rules[i][1]), "");
    assert_contains(offenders("cli", "\"", "\"cli/"), "base/");
}

TEST(each_library_stays_in_its_module)
{
    assert_string_equal(offenders(".", "<(gelf|libelf|dwarf)", "^./elf/"), "");
    assert_string_equal(offenders(".", "<yaml", "^./profile/format/memprof_yaml_read.c"), "");
    assert_string_equal(offenders(".", "<capstone", "^./disasm/"), "");
    assert_string_equal(offenders(".", "<md5", "^./base/guid.c"), "");
    assert_string_equal(offenders(".", "<xxhash", "^./base/table.h"), "");
    assert_string_equal(offenders(".", "<(zstd|libdeflate)", "^./base/compression.c"), "");
}

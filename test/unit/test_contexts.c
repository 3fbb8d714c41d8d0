/* Profiles by calling context. */
#include "profile/model/call_order.h"
#include "profile/model/finish.h"
#include "support/check.h"

#define PLAIN "a.data toy --csspgo-preinliner=0 --csprof-merge-cold-context=0 --gen-cs-nested-profile=0"
#define LATCH {CODE + TOY_LATCH, CODE + TOY_LOOP}
#define CALL {CODE + TOY_CALL, CODE + TOY_LEAF}
#define RETURN {CODE + TOY_LEAF_RETURN, CODE + TOY_RESUME}
#define IN_LIBC UINT64_C(0x7f0000000000)
#define DEFERRED ((uint64_t)-640)

static const char five_laps[] = "[main]:30:0\n 2: 5\n 3: 5 leaf:5\n 4: 5 square:5\n 5.1: 5\n"
                                "[main:3 @ leaf]:10:5\n 1: 5\n 2: 5\n"
                                "[main:4 @ square]:5:0\n 1: 5\n !Attributes: 1\n";

static const char *convert_five(struct given_sample sample)
{
    add_event((struct given_event){.branch_filter = ANY_BRANCH, .extra_fields = PERF_SAMPLE_CALLCHAIN});
    add_mapping((struct given_mapping){0});
    add_samples(5, sample);
    write_recording("a.data", (struct storage){0});
    return convert(PLAIN).out;
}

TEST(returns_and_calls_are_undone)
{
    struct given_sample sample = {.branches = {LATCH, RETURN, CALL, LATCH},
                                  .callchain = {PERF_CONTEXT_USER, CODE + TOY_LOOP, IN_LIBC}};
    assert_string_equal(convert_five(sample), five_laps);
    assert_laps(convert("a.data toy --ignore-stack-samples").out, 5);
    assert_string_equal(convert("a.data toy --profile-summary-cold-count=1").out,
                        "main:35:0\n 2: 5\n 5.1: 5\n"
                        " 3: leaf:10\n  1: 5\n  2: 5\n  !Attributes: 2\n"
                        " 4: square:5\n  1: 5\n  !Attributes: 3\n");
}

static const char called_by_main[] = "[main:3 @ leaf]:5:";

/* The branch stack stays inside leaf(), so only the call chain can say who called it. */
static void check_caller(const uint64_t chain[MOST_FRAMES], uint16_t mode, const char *expected)
{
    struct given_sample sample = {.mode = mode,
                                  .branches = {{CODE + TOY_LEAF, CODE + TOY_LEAF_RETURN}, {IN_LIBC, CODE + TOY_LEAF}}};
    toy_write("toy", (struct toy){.build_id = "12345678"}); /* vouches for the made-up branch */
    add_build_id("/usr/local/bin/toy", "12345678");
    memcpy(sample.callchain, chain, sizeof sample.callchain);
    assert_contains(convert_five(sample), expected);
}

TEST(the_call_chain_of_a_perf_data_file_gives_the_callers)
{
    check_caller((uint64_t[MOST_FRAMES]){PERF_CONTEXT_USER, CODE + TOY_LEAF_RETURN, CODE + TOY_RESUME}, 0,
                 called_by_main);
}

TEST(kernel_frames_above_the_users_are_passed_over)
{
    check_caller((uint64_t[MOST_FRAMES]){PERF_CONTEXT_KERNEL, 0xffffffff81000000, PERF_CONTEXT_USER,
                                         CODE + TOY_LEAF_RETURN, CODE + TOY_RESUME},
                 PERF_RECORD_MISC_KERNEL, called_by_main);
}

TEST(deferred_frames_count)
{
    add_record(22, 4, (uint64_t[]){77, 2, CODE + TOY_LEAF_RETURN, CODE + TOY_RESUME}, 0);
    check_caller((uint64_t[MOST_FRAMES]){PERF_CONTEXT_KERNEL, 0xffffffff81000000, DEFERRED, 77},
                 PERF_RECORD_MISC_KERNEL, called_by_main);
}

TEST(lost_deferred_frames_leave_no_callers)
{
    check_caller((uint64_t[MOST_FRAMES]){DEFERRED, CODE + TOY_RESUME}, 0, "[leaf]:5:");
}

TEST(a_return_address_that_follows_no_call_is_junk)
{
    check_caller((uint64_t[MOST_FRAMES]){PERF_CONTEXT_USER, CODE + TOY_LEAF, CODE + TOY_LATCH}, 0, "[leaf]:5:");
}

/* Frame pointers skip main() while leaf() has no frame yet. */
TEST(a_sample_in_a_prologue_counts_and_gets_its_caller_back)
{
    struct given_sample sample = {.branches = {CALL, LATCH},
                                  .callchain = {PERF_CONTEXT_USER, CODE + TOY_LEAF, IN_LIBC}};
    assert_string_equal(convert_five(sample), "[main]:15:0\n 2: 5\n 3: 5 leaf:5\n[main:3 @ leaf]:0:5\n");
    assert_contains(convert("a.data toy --ignore-stack-samples").out, "main:45:0\n");
}

TEST(a_head_count_goes_to_the_context_that_has_the_lines)
{
    toy_write("toy", (struct toy){.call_discriminator = 2});
    const char *profile = convert_five((struct given_sample){.branches = {LATCH, RETURN, CALL, LATCH}});
    assert_contains(profile, "[main:3.1 @ leaf]:10:5\n 1: 5\n 2: 5\n");
    assert_lacks(profile, "3.2");
}

TEST(after_a_gap_counts_go_on_without_callers)
{
    const char *profile = convert_five((struct given_sample){.branches = {LATCH, {0, 0}, RETURN, CALL, LATCH}});
    assert_contains(profile, "[leaf]:10:0\n 1: 5\n 2: 5\n");
}

static void check_shortened(const char *frames_text, struct context_limits limits, const char *expected)
{
    AUTO_VECTOR struct frames frames = {0};
    for (const char *letter = frames_text; *letter; letter++)
        vector_push(&frames, (struct frame){NULL, (uint8_t)*letter});
    frames_shorten(&frames, limits);
    AUTO_VECTOR struct buffer text = {0};
    vector_each (frame, &frames)
        buffer_byte(&text, (uint8_t)frame->location);
    assert_string_equal(buffer_string(&text), expected);
}

TEST(recursion_is_folded_and_depth_limited)
{
    check_shortened("abcbcd", (struct context_limits){UNSET, UNSET}, "abcd");
    check_shortened("aaabbabbab", (struct context_limits){UNSET, UNSET}, "ab");
    check_shortened("aabcbcd", (struct context_limits){1, UNSET}, "abcbcd");
    check_shortened("aabcbcd", (struct context_limits){0, 2}, "cd");
}

TEST(callers_come_first_and_the_heavier_call_breaks_a_cycle)
{
    struct weighted_call calls[] = {{0, 1, 1}, {1, 2, 5}, {2, 0, 1}, {2, 1, 9}, {3, 1, 1}};
    AUTO_VECTOR struct u64_vector order = call_order(4, &(struct weighted_calls){calls, COUNT_OF(calls), 0});
    assert_int_equal(order.count, 4);
    assert_memory_equal(order.items, ((uint64_t[]){3, 2, 0, 1}), 4 * sizeof(uint64_t));
}

TEST(recursion_that_is_not_inlined_loses_no_counts)
{
    const struct frame frames[] = {{"f", 3}, {"f", 3}, {"f", 3}, {"f", 0}};
    CLEANUP(context_tree_free) struct context_tree tree = {0};
    for (size_t depth = 1; depth <= COUNT_OF(frames); depth++) {
        struct function_profile *function = context_tree_profile(&tree, context_tree_at(&tree, frames, depth));
        function->head = function->total = function_profile_record(&tree.arena, function, 1)->count = 1U << depth;
    }
    CLEANUP(sample_profile_free) struct sample_profile profile = {0};
    finish_contexts(&profile, &tree, &(struct inline_sizes){0}, &default_llvm_settings);
    assert_int_equal(profile.functions.count, 1);
    assert_int_equal(profile.functions.items[0]->head, 2 + 4 + 8 + 16);
    assert_int_equal(profile.functions.items[0]->records.items[0].count, 2 + 4 + 8 + 16);
}

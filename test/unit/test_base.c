#include <signal.h>
#include <unistd.h>

#include "base/cursor.h"
#include "base/interval.h"
#include "base/names.h"
#include "base/parallel.h"
#include "base/text.h"
#include "support/check.h"

#define BYTES(text) cursor_over((struct bytes){(const uint8_t *)(text), sizeof(text) - 1})

TEST(a_cursor_reads_both_byte_orders_and_leb128)
{
    struct cursor cursor = BYTES("\x01\x02\x01\x02\xe5\x8e\x26\x7e");
    assert_int_equal(cursor_u16(&cursor), 0x201);
    cursor.big_endian = true;
    assert_int_equal(cursor_u16(&cursor), 0x102);
    assert_int_equal(cursor_uleb(&cursor), 624485);
    assert_int_equal(cursor_sleb(&cursor), -2);
    assert_false(cursor.failed);
}

TEST(a_cursor_fails_for_good_past_its_end)
{
    struct cursor cursor = BYTES("abc");
    assert_int_equal(cursor_u32(&cursor), 0);
    assert_int_equal(cursor_u8(&cursor), 0);
    assert_true(cursor.failed);
    cursor = BYTES("abc");
    assert_true(cursor_take_array(&cursor, UINT64_C(1) << 61, 8).failed);
    cursor = BYTES("abc");
    assert_string_equal(cursor_string(&cursor), "");
    assert_true(cursor.failed);
}

TEST(a_table_keeps_every_key_as_it_grows_and_zero_too)
{
    struct slot {
        uint64_t key, value;
    };
    enum { KEYS = 100000 };
    CLEANUP(table_free) struct table table = {0};
    for (uint64_t i = 0; i < UINT64_C(2) * KEYS; i++)
        table_slot(&table, struct slot, i % KEYS << 20)->value += i % KEYS;
    size_t seen = 0;
    table_each (struct slot, slot, &table)
        seen += slot->value == 2 * (slot->key >> 20);
    assert_int_equal(seen, KEYS);
    assert_non_null(table_find(&table, struct slot, 0));
    assert_null(table_find(&table, struct slot, 1));
}

TEST(counters_keep_their_counts_and_the_hottest_is_found_at_once)
{
    struct slot {
        uint64_t key, count;
    };
    enum { KEYS = 50000 };
    CLEANUP(table_free) struct table table = {0};
    for (uint64_t key = 1; key <= KEYS; key++)
        table_counter(&table, struct slot, key)->count++;
    size_t at_home = 0, right = 0;
    for (uint64_t key = 1; key <= KEYS; key++) {
        table_counter(&table, struct slot, key)->count += key;
        table_counter(&table, struct slot, key)->count++;
        at_home +=
            !!table_probe_home(&table, &key, sizeof key, sizeof(struct slot), table_hash(&table, &key, sizeof key));
    }
    for (uint64_t key = 1; key <= KEYS; key++)
        right += table_slot(&table, struct slot, key)->count == key + 2;
    assert_int_equal(at_home, KEYS);
    assert_int_equal(right, KEYS);
    assert_int_equal(table.count, KEYS);
}

TEST(sorting_is_stable_at_every_size)
{
    struct item {
        uint64_t arrival, key;
    };
    uint64_t random = 1;
    for (size_t count = 0; count < 5000; count = count * 3 + 1) {
        AUTO_VECTOR VECTOR(struct item) items = {0};
        for (size_t i = 0; i < count; i++)
            vector_push(&items, (struct item){i, random_below(&random, 9) << random_below(&random, 61)});
        vector_sort_by(&items, key);
        for (size_t i = 1; i < count; i++)
            assert_true((COMPARE(items.items[i - 1].key, items.items[i].key)
                             ?: COMPARE(items.items[i - 1].arrival, items.items[i].arrival)) < 0);
    }
}

TEST(intervals_join_and_overlap)
{
    AUTO_VECTOR struct intervals set = {0};
    intervals_add(&set, 30, 40);
    intervals_add(&set, 10, 20);
    intervals_add(&set, 12, 15);
    intervals_normalize(&set);
    assert_int_equal(set.count, 2);
    assert_true(intervals_overlap(&set, (struct interval){19, 25}));
    assert_false(intervals_overlap(&set, (struct interval){20, 30}));
}

TEST(names_are_numbered_once)
{
    CLEANUP(names_free) struct names names = {0};
    assert_int_equal(names_add(&names, "main.cold", 4), 0);
    assert_int_equal(names_add(&names, "", 0), 1);
    assert_int_equal(names_add(&names, "main", 4), 0);
    assert_int_equal(names_find(&names, "mai", 3), NO_NAME);
}

TEST(names_stay_text)
{
    AUTO_VECTOR struct buffer out = {0};
    text_put_printable(&out, "a\033[2J\xc2\x9b\xff\xc3\xa9 ");
    text_put_json(&out, "\"\\\n</script>");
    assert_string_equal(buffer_string(&out),
                        "a\\x1b[2J\\xc2\\x9b\\xff\xc3\xa9 \"\\u0022\\u005c\\u000a\\u003c/script>\"");
    assert_string_equal(text_shell_word("a/b.prof").text, "a/b.prof");
    assert_string_equal(text_shell_word("a b;$(c)").text, "'a b;$(c)'");
    assert_string_equal(text_shell_word("it's\n").text, "$'it\\x27s\\x0a'");
}

TEST(numbers_read_well)
{
    assert_string_equal(text_counted(1, "sample").text, "1 sample");
    assert_string_equal(text_counted(1234567, "branch").text, "1,234,567 branches");
    assert_string_equal(text_percent(1, 1000).text, "<1%");
    assert_string_equal(text_percent(999, 1000).text, ">99%");
    assert_string_equal(text_percent(1000, 1000).text, "100%");
}

static struct error *fail_from_500(void *job, size_t index, unsigned worker)
{
    (void)worker;
    ((bool *)job)[index] = true;
    return index >= 500 ? error_new(NULL, "%zu", index) : NULL;
}

TEST(a_parallel_loop_reports_its_first_error)
{
    bool visited[1000] = {0};
    struct error *error = parallel_for(&(struct workers){.count = 8}, COUNT_OF(visited), fail_from_500, visited);
    assert_string_equal(error->message, "500");
    assert_null(memchr(visited, false, 500));
    error_free(error);
}

/* Or else Ctrl-C would end the process while it has a temporary file. */
TEST(helper_threads_leave_a_blocked_signal_waiting)
{
    bool visited[500] = {0};
    assert_null(parallel_for(&(struct workers){.count = 8}, COUNT_OF(visited), fail_from_500, visited));
    sigset_t termination, previous;
    sigemptyset(&termination);
    sigaddset(&termination, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &termination, &previous);
    kill(getpid(), SIGTERM);
    assert_int_equal(sigtimedwait(&termination, NULL, &(struct timespec){.tv_sec = 10}), SIGTERM);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
}

#include "support/fixture_state.h"

struct given given;

static void add(struct given_record record)
{
    given.clock += 10;
    record.time = record.time == AT_START ? 0 : record.time ?: given.clock;
    record.pid = record.pid ?: PID;
    record.thread = record.thread ?: record.pid;
    record.repeats = record.repeats ?: 1;
    record.misc = record.misc ?: record.pid == KERNEL ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER;
    vector_push(&given.records, record);
}

void add_event(struct given_event event)
{
    event.period = event.period ?: PERIOD;
    vector_push(&given.events, event);
}

void add_mapping(struct given_mapping mapping)
{
    mapping.start = mapping.has_start_0 ? 0 : mapping.start ?: CODE;
    mapping.size = mapping.size ?: 0x1000;
    mapping.offset = mapping.has_offset_0 ? 0 : mapping.offset ?: TOY_OFFSET;
    mapping.path = mapping.path ?: "/usr/local/bin/toy";
    add((struct given_record){PERF_RECORD_MMAP2, .pid = mapping.pid, .time = mapping.time, .mapping = mapping});
}

void add_fork(int pid, int parent, uint64_t time)
{
    add((struct given_record){PERF_RECORD_FORK, .pid = pid, .parent = parent, .time = time});
}

void add_thread(int pid, int thread)
{
    add((struct given_record){PERF_RECORD_FORK, .pid = pid, .thread = thread, .parent = pid});
}

void add_exit(int pid)
{
    add((struct given_record){PERF_RECORD_EXIT, .pid = pid, .parent = 1});
}

void add_command(int pid, const char *command, bool is_exec)
{
    add((struct given_record){PERF_RECORD_COMM, is_exec ? PERF_RECORD_MISC_COMM_EXEC : 0, .pid = pid,
                              .command = command});
}

void add_samples(size_t count, struct given_sample sample)
{
    for (size_t i = sample.branch_count; i < MOST_BRANCHES; i++)
        if (sample.branches[i].source || sample.branches[i].target)
            sample.branch_count = i + 1;
    sample.ip = sample.ip ?: sample.branches[0].target;
    if (count > 0)
        add((struct given_record){PERF_RECORD_SAMPLE, sample.mode, count, sample.pid, .time = sample.time,
                                  .sample = sample});
}

void add_laps(size_t count, struct given_sample sample)
{
    uint64_t code = sample.code ?: CODE;
    const struct given_branch lap[] = {{code + TOY_LATCH, code + TOY_LOOP, 0},
                                       {code + TOY_LEAF_RETURN, code + TOY_RESUME, 0},
                                       {code + TOY_CALL, code + TOY_LEAF, 0},
                                       {code + TOY_LATCH, code + TOY_LOOP, 0}};
    memcpy(sample.branches, lap, sizeof lap);
    add_samples(count, sample);
}

void add_record(uint32_t type, size_t word_count, const uint64_t *words, size_t payload_size)
{
    struct given_record record = {type, .word_count = word_count, .payload_size = payload_size};
    for (size_t i = 0; i < word_count; i++)
        record.words[i] = words[i];
    add(record);
}

void add_build_id(const char *path, const char *build_id)
{
    vector_push(&given.build_ids, (struct given_mapping){.path = path, .build_id = build_id});
}

void add_usual_start(void)
{
    add_event((struct given_event){.branch_filter = ANY_BRANCH});
    add_mapping((struct given_mapping){0});
}

void fixture_reset(void)
{
    vector_free(&given.events);
    vector_free(&given.records);
    vector_free(&given.build_ids);
    given.clock = 0;
}

uint64_t random_below(uint64_t *state, uint64_t limit)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (*state >> 24) % limit;
}

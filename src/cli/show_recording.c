#include "cli/show_recording.h"

#include <inttypes.h>

#include "base/json.h"
#include "cli/messages.h"

enum { MOST_PROCESSES = 20, KIND_COUNT = 4 };

static const char *const trace_names[] = {NULL, "Intel PT", "Intel BTS", "CoreSight", "Arm SPE", "hardware"};

/* What an event's samples carry; returns how many. */
static size_t list_kinds(const char *kinds[KIND_COUNT], const struct event *event)
{
    static const char *const branches[] = {NULL, "call stacks", "filtered branches", "branch stacks"};
    const char *all[KIND_COUNT] = {
        event->fields & FIELD_IP ? "instruction addresses" : NULL,
        branches[event->branches],
        event->fields & FIELD_CALLCHAIN ? "call chains" : NULL,
        event->fields & FIELD_ADDR ? "data addresses" : NULL,
    };
    size_t count = 0;
    for (size_t i = 0; i < KIND_COUNT; i++)
        if (all[i])
            kinds[count++] = all[i];
    return count;
}

static void put_overview(struct buffer *out, const struct inventory *inventory)
{
    const struct recording *recording = inventory->recording;
    const struct losses *losses = &recording->losses;
    message_add(out, "%s: %s", recording->path, text_counted(inventory->all_samples, "sample").text);
    const char *const facts[][2] = {{"host", recording->host},
                                    {"architecture", recording->architecture},
                                    {"CPU", recording->cpu},
                                    {"perf", recording->perf_version},
                                    {"raw trace", trace_names[recording->raw_trace]}};
    for (size_t i = 0; i < COUNT_OF(facts); i++)
        if (facts[i][1] && *facts[i][1])
            message_add(out, "  %s: %s", facts[i][0], facts[i][1]);
    if (losses->is_cut_short)
        message_add(out, "  cut short: perf was killed, or the copy is truncated");
    if (losses->records || losses->samples)
        message_add(out, "  lost: %s, %s", text_counted(losses->records, "record").text,
                    text_counted(losses->samples, "sample").text);
    if (losses->throttles)
        message_add(out, "  throttled: %s", text_counted(losses->throttles, "time").text);
    if (inventory->damaged_samples)
        message_add(out, "  damaged: %s", text_counted(inventory->damaged_samples, "sample").text);
}

static void put_row(struct buffer *out, const struct inventory *inventory, uint64_t samples, const char *first,
                    const char *second)
{
    message_add(out, "  %13s %4s  %s%s%s", text_grouped(samples).text,
                text_percent(samples, inventory->counted_samples).text, first, *second ? "  " : "", second);
}

void show_recording_text(struct buffer *out, const struct inventory *inventory)
{
    const struct recording *recording = inventory->recording;
    put_overview(out, inventory);
    buffer_text(out, "\nEvents\n");
    for (size_t i = 0; i < recording->events.count; i++) {
        if (!inventory_lists_event(inventory, i))
            continue;
        const char *kinds[KIND_COUNT];
        AUTO_VECTOR struct buffer list = {0};
        for (size_t k = 0, count = list_kinds(kinds, &recording->events.items[i]); k < count; k++)
            buffer_printf(&list, "%s%s%s", k ? ", " : "(", kinds[k], k + 1 == count ? ")" : "");
        put_row(out, inventory, inventory->event_samples[i], recording->events.items[i].name, buffer_string(&list));
    }
    buffer_text(out, "\nProcesses\n");
    for (size_t i = 0; i < MIN(inventory->processes.count, MOST_PROCESSES); i++) {
        const struct listed_process *process = &inventory->processes.items[i];
        AUTO_FREE char *pid = memory_printf("%7" PRId32, (int32_t)process->key);
        put_row(out, inventory, process->samples, pid, process->command ?: "");
    }
    if (inventory->processes.count > MOST_PROCESSES)
        message_add(out, "  and %s more, which --json lists",
                    text_grouped(inventory->processes.count - MOST_PROCESSES).text);
    buffer_text(out, "\nBinaries\n");
    vector_each (binary, &inventory->binaries)
        put_row(out, inventory, binary->samples, binary->path, build_id_hex(&binary->build_id).text);
}

static void put_json_lists(struct json *json, const struct inventory *inventory)
{
    const struct events *events = &inventory->recording->events;
    json_open(json, "events", '[');
    for (size_t i = 0; i < events->count; i++) {
        if (!inventory_lists_event(inventory, i))
            continue;
        json_open(json, NULL, '{');
        json_string(json, "name", events->items[i].name);
        json_integer(json, "samples", inventory->event_samples[i]);
        json_open(json, "kinds", '[');
        const char *kinds[KIND_COUNT];
        for (size_t k = 0, count = list_kinds(kinds, &events->items[i]); k < count; k++)
            json_string(json, NULL, kinds[k]);
        json_close(json, ']');
        json_close(json, '}');
    }
    json_close(json, ']');
    json_open(json, "processes", '[');
    vector_each (process, &inventory->processes) {
        json_open(json, NULL, '{');
        json_integer(json, "pid", process->key);
        json_string(json, "command", process->command);
        json_integer(json, "samples", process->samples);
        json_close(json, '}');
    }
    json_close(json, ']');
    json_open(json, "binaries", '[');
    vector_each (binary, &inventory->binaries) {
        json_open(json, NULL, '{');
        json_string(json, "path", binary->path);
        json_string(json, "build_id", binary->build_id.size ? build_id_hex(&binary->build_id).text : NULL);
        json_integer(json, "samples", binary->samples);
        json_real(json, "share",
                  inventory->counted_samples ? (double)binary->samples / (double)inventory->counted_samples : 0);
        json_close(json, '}');
    }
    json_close(json, ']');
}

void show_recording_json(struct buffer *out, const struct inventory *inventory)
{
    const struct recording *recording = inventory->recording;
    struct json json = {.out = out};
    json_open(&json, NULL, '{');
    json_integer(&json, "samples", inventory->all_samples);
    json_integer(&json, "damaged_samples", inventory->damaged_samples);
    json_integer(&json, "lost_records", recording->losses.records);
    json_integer(&json, "lost_samples", recording->losses.samples);
    json_integer(&json, "throttles", recording->losses.throttles);
    json_boolean(&json, "cut_short", recording->losses.is_cut_short);
    json_string(&json, "raw_trace", trace_names[recording->raw_trace]);
    json_string(&json, "host", recording->host);
    json_string(&json, "architecture", recording->architecture);
    json_string(&json, "cpu", recording->cpu);
    json_string(&json, "perf_version", recording->perf_version);
    put_json_lists(&json, inventory);
    json_close(&json, '}');
}

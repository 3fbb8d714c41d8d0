#include "profile/count/choice.h"

#include "base/sort.h"
#include "perfdata/event_name.h"
#include "profile/count/extract.h"

enum { MOST_LISTED = 8 };

static int compare_events(const void *left, const void *right)
{
    const struct pooled_event *a = *(const struct pooled_event *const *)left,
                              *b = *(const struct pooled_event *const *)right;
    bool a_has_runs = a->event.branches == BRANCHES_ALL, b_has_runs = b->event.branches == BRANCHES_ALL;
    return COMPARE(b_has_runs, a_has_runs) ?: COMPARE(event_merit(&b->event), event_merit(&a->event)) ?:
           COMPARE(b->samples, a->samples) ?: strcmp(a->event.name, b->event.name);
}

struct error *choice_list_binaries(struct error *error, const struct census *census)
{
    AUTO_VECTOR struct shares shares = census_shares(census, NULL);
    uint64_t total = 0;
    vector_each (share, &shares)
        total += share->count;
    if (shares.count > 0)
        error_hint(error, "the samples are in:");
    for (size_t i = 0; i < MIN(shares.count, MOST_LISTED); i++)
        error_hint(error, "  %4s  %s", text_percent(shares.items[i].count, total).text, shares.items[i].path);
    if (shares.count > MOST_LISTED)
        error_hint(error, "  and %zu more, which `pgen show` lists", shares.count - MOST_LISTED);
    return error;
}

static struct error *no_samples(const struct census *census, const char *recordings)
{
    if (census->shortfall.other_pids > 0)
        return error_hint(error_new(recordings, "has no samples from the process that --pid names"),
                          "`pgen show` lists the processes");
    if (census->shortfall.damaged_samples > 0)
        return error_hint(error_new(recordings, "is damaged: none of its samples can be read"),
                          "copy it again, in binary mode, or record again");
    if (census->cut_short.count > 0)
        return error_hint(error_new(recordings, "has no samples: it is cut short before the first"),
                          "record again, and let perf finish");
    return error_hint(error_new(recordings, "has no samples"),
                      "let the program run longer, or sample more often: perf record -F 20000");
}

static struct error *no_such_event(const struct census *census, const char *name, const char *recordings)
{
    struct error *error = error_new(recordings, "has no samples of an event called %s", name);
    for (size_t i = 0; i < MIN(census->events.count, MOST_LISTED); i++)
        error_hint(error, "--event=%s has %s",
                   text_shell_word(event_plain_name(&census->events.items[i].event).text).text,
                   text_counted(census->events.items[i].samples, "sample").text);
    return error;
}

static struct error *none_in_target(const struct census *census, const struct target *target, const char *recordings)
{
    const struct binary *binary = target->binary;
    struct error *error =
        error_new(binary->path, target->is_recorded ? "has no samples in %s" : "is not in %s", recordings);
    if (binary_is_patched(binary))
        error_hint(error, "to sample the kernel, record as root, with no :u after the event");
    else if (!target->is_recorded)
        error_hint(error, "give a binary that ran, or record this one");
    else
        error_hint(error, "record a longer run that spends its time in this binary");
    return choice_list_binaries(error, census);
}

static struct choice consider(const struct census *census, const struct pooled_event *event, uint32_t target)
{
    struct choice choice = {event, .counts = extract_counts(census, event, target)};
    AUTO_VECTOR struct shares shares = census_shares(census, event);
    vector_each (share, &shares)
        choice.samples += share->target == target ? share->count : 0;
    choice.samples_astray = choice.samples - MIN(choice.samples, counts_sample_count(&choice.counts));
    return choice;
}

bool choice_has_only_data(const struct census *census)
{
    vector_each (pool, &census->events)
        if (pool->data_samples == 0 || pool->event.branches != BRANCHES_NONE || event_merit(&pool->event) > 1)
            return false;
    return census->events.count > 0;
}

void choice_add_accesses(struct choice *choice, const struct census *census, uint32_t target)
{
    uint64_t most = 0;
    vector_each (event, &census->events) {
        if (!extract_has_accesses(event, target))
            continue;
        struct counts counts = extract_counts(census, event, target);
        uint64_t count = 0;
        vector_each (access, &counts.accesses)
            count += access->count;
        counts_free(count > most ? &choice->access_counts : &counts);
        if (count > most) {
            most = count;
            choice->access_event = event;
            choice->access_counts = counts;
        }
    }
}

void choice_free(struct choice *choice)
{
    counts_free(&choice->access_counts);
    counts_free(&choice->counts);
}

struct error *choice_make(struct choice *choice, const struct census *census, uint32_t target, const char *name,
                          const char *recordings)
{
    *choice = (struct choice){0};
    if (census->events.count == 0)
        return no_samples(census, recordings);
    AUTO_VECTOR VECTOR(const struct pooled_event *) candidates = {0};
    vector_each (pool, &census->events)
        if (!name || event_is_called(&pool->event, name))
            vector_push(&candidates, pool);
    if (candidates.count == 0)
        return no_such_event(census, name, recordings);
    vector_sort(&candidates, compare_events);
    vector_each (candidate, &candidates) {
        *choice = consider(census, *candidate, target);
        if (choice->counts.has_runs || choice->samples > 0 || choice->counts.hits.count > 0)
            return NULL;
        counts_free(&choice->counts);
    }
    return none_in_target(census, &census->targets.items[target], recordings);
}

struct error *choice_check_trace(const struct recording *recording, const char *name)
{
    static const struct {
        const char *name, *itrace;
    } traces[] = {
        [TRACE_INTEL_PT] = {"Intel PT", "i100usle"},      [TRACE_INTEL_BTS] = {"Intel BTS", "b"},
        [TRACE_CORESIGHT] = {"CoreSight", "i100000il64"}, [TRACE_ARM_SPE] = {"Arm SPE", "i1i"},
        [TRACE_OTHER] = {"hardware", "i100usle"},
    };
    if (recording->raw_trace == TRACE_NONE || name)
        return NULL;
    vector_each (event, &recording->events)
        if (event->branches == BRANCHES_ALL && recording->sample_count > 0)
            return NULL;
    struct error *error = error_new(recording->path, "holds a raw %s trace, which perf must decode first",
                                    traces[recording->raw_trace].name);
    error_hint(error, "run: perf inject --itrace=%s --strip -i %s -o injected.data",
               traces[recording->raw_trace].itrace, text_shell_word(recording->path).text);
    error_hint(error, "then give pgen injected.data");
    if (recording->sample_count > 0)
        error_hint(error, "or name an event with --event, to use only the %s beside the trace",
                   text_counted(recording->sample_count, "sample").text);
    return error;
}

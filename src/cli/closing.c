#include "cli/closing.h"

#include "cli/messages.h"
#include "perfdata/event_name.h"

enum { MOST_NAMED = 3 };

static const char *sample_kind(const struct event *event)
{
    static const char *const kinds[] = {
        [BRANCHES_NONE] = "",
        [BRANCHES_OPEN_CALLS] = " with call stacks",
        [BRANCHES_FILTERED] = " with filtered branches",
        [BRANCHES_ALL] = " with branch stacks",
    };
    return kinds[event->branches];
}

/* The binaries asked for are always named; others only if they matter. */
static void put_shares(struct buffer *line, const struct census *census, const struct pooled_event *pool)
{
    AUTO_VECTOR struct shares shares = census_shares(census, pool);
    uint64_t elsewhere = pool->samples;
    size_t named = 0;
    vector_each (share, &shares) {
        if (share->target == NO_TARGET && (named >= MOST_NAMED || share->count < pool->samples / 20))
            continue;
        const char *name = strcmp(share->path, KERNEL_PATH) == 0 ? "the kernel" : text_base_name(share->path);
        buffer_printf(line, "%s %s in %s", named++ ? "," : ";", text_percent(share->count, pool->samples).text, name);
        elsewhere -= share->count;
    }
    if (elsewhere > 0)
        buffer_printf(line, "%s %s elsewhere", named ? "," : ";", text_percent(elsewhere, pool->samples).text);
}

void closing_add_events(struct buffer *lines, const struct census *census, const uint8_t *uses)
{
    vector_each (pool, &census->events) {
        if (!uses[pool - census->events.items])
            continue;
        AUTO_VECTOR struct buffer shares = {0};
        put_shares(&shares, census, pool);
        message_add(lines, "%s%s (%s)%s", text_counted(pool->samples, "sample").text, sample_kind(&pool->event),
                    event_plain_name(&pool->event).text, buffer_string(&shares));
    }
}

static void add_doubts(struct buffer *lines, const struct event *event, bool is_counted)
{
    if (event->branches == BRANCHES_FILTERED)
        message_add(lines,
                    "the filter hides what ran between branches, so counts are inferred from the samples; `perf record "
                    "-b` gives better counts");
    else if (event->branches != BRANCHES_ALL && event_merit(event) == 0 && is_counted)
        message_add(lines, "warning: %s says little about how often code runs; record cycles or cpu-clock",
                    event_plain_name(event).text);
}

void closing_add_event_doubts(struct buffer *lines, const struct census *census, const uint8_t *uses)
{
    AUTO_VECTOR struct buffer others = {0};
    size_t unused = 0;
    for (size_t i = 0; i < census->events.count; i++) {
        const struct pooled_event *pool = &census->events.items[i];
        if (uses[i])
            add_doubts(lines, &pool->event, uses[i] & USED_FOR_COUNTS);
        else if (++unused <= MOST_NAMED)
            buffer_printf(&others, "%s%s of %s", unused > 1 ? ", " : "", text_counted(pool->samples, "sample").text,
                          event_plain_name(&pool->event).text);
    }
    if (unused > MOST_NAMED)
        buffer_printf(&others, " and those of %s", text_counted(unused - MOST_NAMED, "more event").text);
    if (unused > 0)
        message_add(lines, "left out %s, as events do not add up; choose with --event", buffer_string(&others));
}

void closing_add_targets(struct buffer *lines, const struct census *census)
{
    for (uint32_t i = 0; i < census->targets.count; i++) {
        const struct target *target = &census->targets.items[i];
        if (census->targets.count > 1 && !census_has_samples(census, i))
            message_add(lines, "no profile for %s, which %s", target->binary->name,
                        target->is_recorded ? "has no samples" : "is not in the recording");
        else if (target->is_unchecked)
            message_add(lines, "no build id shows that %s is the build that ran, but the samples fit its code",
                        target->binary->name);
    }
}

void closing_add_shortfall(struct buffer *lines, const struct census *census)
{
    const struct shortfall *shortfall = &census->shortfall;
    const struct losses *losses = &shortfall->losses;
    size_t cut = census->cut_short.count;
    if (cut > 0)
        message_add(lines, "%s%s cut short (perf was killed, or the copy is truncated); every whole record was used",
                    cut > 1 ? text_counted(cut, "recording").text : census->cut_short.items[0],
                    cut > 1 ? " are" : " is");
    if (losses->records > 0)
        message_add(lines, "perf lost %s; give it a larger buffer with -m, or sample less often",
                    text_counted(losses->records, "record").text);
    if (losses->samples > 0 &&
        losses->samples != losses->records) /* a newer perf ends by stating the same loss again */
        message_add(lines, "the kernel lost %s; sample less often", text_counted(losses->samples, "sample").text);
    if (losses->throttles > 0)
        message_add(lines,
                    "the kernel throttled sampling %s; sample less often, or raise kernel.perf_event_max_sample_rate",
                    text_counted(losses->throttles, "time").text);
    if (losses->has_missing_mappings)
        message_add(lines, "perf gave up listing the mappings of a process; raise its --proc-map-timeout");
    if (shortfall->damaged_samples > 0)
        message_add(lines, "dropped %s", text_counted(shortfall->damaged_samples, "damaged sample").text);
    if (shortfall->has_guessed_owners)
        message_add(
            lines,
            "warning: processes had different files at one address, and samples went to the one that mapped it last; "
            "add pid to `perf script -F`, or give pgen the perf.data file");
    if (shortfall->other_pids > 0)
        message_add(lines, "left out %s of other processes (--pid)",
                    text_counted(shortfall->other_pids, "sample").text);
    if (shortfall->left_out.wrong_path > 0)
        message_add(lines, "dropped %s that the CPU only speculated on",
                    text_counted(shortfall->left_out.wrong_path, "wrong-path branch").text);
    if (shortfall->left_out.doubled > 0)
        message_add(lines, "dropped %s that the CPU reported twice",
                    text_counted(shortfall->left_out.doubled, "branch").text);
}

void closing_add_execution(struct buffer *lines, const struct execution *execution)
{
    if (execution->impossible_runs > 0)
        message_add(
            lines, "dropped %s of the ranges between branches, which go backwards or pass a jump",
            text_percent(execution->impossible_runs, execution->impossible_runs + execution->possible_runs).text);
}

static void add_provenance(struct buffer *lines, const struct provenance *provenance)
{
    uint64_t lost = provenance->thin + provenance->undescribed;
    if (lost <= provenance->total / 100) /* start-up code never has any */
        return;
    message_add(lines, "left out %s of what ran%s%s, for lack of debug info; %s",
                text_percent(lost, provenance->total).text, provenance->hottest_lost ? ", most of all in " : "",
                provenance->hottest_lost ?: "", provenance_cure(provenance));
}

void closing_add_density(struct product *product, const char *contents, struct densities *functions,
                         const struct density_settings *settings)
{
    struct buffer *lines = &product->notes;
    double density = density_at_cutoff(functions, settings->cutoff), enough = density_threshold(functions, settings);
    message_add(lines, "%s, density %.1f (%s)", contents, density, density_verdict(density, enough).text);
}

void closing_show_density(struct product *product, struct densities *functions, const struct density_settings *settings)
{
    if (settings->is_shown)
        message_add(&product->report, "Functions with density >= %.1f account for %.2f%% total sample counts.",
                    density_at_cutoff(functions, settings->cutoff), (double)settings->cutoff / 10000);
}

void closing_add_study(struct product *product, const char *contents, const struct study *study,
                       const struct sample_profile *profile, const struct density_settings *settings)
{
    closing_add_execution(&product->notes, &study->execution);
    add_provenance(&product->notes, &study->provenance);
    AUTO_VECTOR struct densities functions = study->counts->has_runs
                                                 ? densities_of_profile(profile)
                                                 : traffic_densities(&study->traffic, (struct traffic_rules){0});
    closing_add_density(product, contents, &functions, settings);
    closing_show_density(product, &functions, settings);
}

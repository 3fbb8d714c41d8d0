#include "perfdata/event_name.h"

#include <inttypes.h>
#include <stdio.h>

enum { TYPE_HARDWARE = 0, TYPE_SOFTWARE = 1, TYPE_TRACEPOINT = 2, TYPE_CACHE = 3, TYPE_RAW = 4 };

static const struct known_event {
    const char *name;
    uint32_t type, config;
    unsigned merit;
} known_events[] = {
    {"cycles", TYPE_HARDWARE, 0, 6},
    {"instructions", TYPE_HARDWARE, 1, 5},
    {"cache-references", TYPE_HARDWARE, 2, 0},
    {"cache-misses", TYPE_HARDWARE, 3, 0},
    {"branches", TYPE_HARDWARE, 4, 1},
    {"branch-misses", TYPE_HARDWARE, 5, 0},
    {"bus-cycles", TYPE_HARDWARE, 6, 2},
    {"ref-cycles", TYPE_HARDWARE, 9, 2},
    {"cpu-clock", TYPE_SOFTWARE, 0, 4},
    {"task-clock", TYPE_SOFTWARE, 1, 3},
    {"page-faults", TYPE_SOFTWARE, 2, 0},
    {"context-switches", TYPE_SOFTWARE, 3, 0},
    {"dummy", TYPE_SOFTWARE, 9, 0},
};

/* On hybrid CPUs the top half of a generic event's config names the core type. */
static uint64_t plain_config(const struct event *event)
{
    return event->type == TYPE_HARDWARE || event->type == TYPE_CACHE ? (uint32_t)event->config : event->config;
}

static const struct known_event *known_event(const struct event *event)
{
    for (const struct known_event *known = known_events; known < known_events + COUNT_OF(known_events); known++)
        if (known->type == event->type && known->config == plain_config(event))
            return known;
    return NULL;
}

struct short_text event_default_name(const struct event *event)
{
    struct short_text name;
    const struct known_event *known = known_event(event);
    if (known)
        snprintf(name.text, sizeof name.text, "%s", known->name);
    else if (event->type == TYPE_RAW)
        snprintf(name.text, sizeof name.text, "r%" PRIx64, event->config);
    else
        snprintf(name.text, sizeof name.text, "type%" PRIu32 "-%" PRIx64, event->type, plain_config(event));
    return name;
}

struct short_text event_plain_name(const struct event *event)
{
    const char *name = event->name, *slash = strchr(name, '/');
    bool on_core = text_starts_with(name, "cpu/") || text_starts_with(name, "cpu_") || text_starts_with(name, "armv") ||
                   text_starts_with(name, "apple_");
    if (slash && on_core)
        name = slash + 1;
    size_t length = strcspn(name, event->type == TYPE_TRACEPOINT ? "/" : "/:,");
    if (length == 0 || memchr(name, '=', length)) /* cpu/event=0xc4,umask=0x20/ */
        return event_default_name(event);
    struct short_text plain;
    snprintf(plain.text, sizeof plain.text, "%.*s", (int)length, name);
    return plain;
}

bool event_same(const struct event *a, const struct event *b)
{
    if (a->branches != b->branches)
        return false;
    /* Other types are numbered anew on each machine. */
    if (a->type == b->type && a->type <= TYPE_RAW && plain_config(a) == plain_config(b))
        return true;
    return strcmp(event_plain_name(a).text, event_plain_name(b).text) == 0;
}

bool event_is_called(const struct event *event, const char *name)
{
    return strcmp(event->name, name) == 0 || strcasecmp(event_plain_name(event).text, name) == 0 ||
           strcmp(event_default_name(event).text, name) == 0;
}

unsigned event_merit(const struct event *event)
{
    const struct known_event *known = known_event(event);
    if (known)
        return known->merit;
    if (event->type < TYPE_RAW)
        return 0;
    /* A CPU's own event: only its name can tell. */
    struct short_text name = event_plain_name(event);
    if (strcasestr(name.text, "mis") || strcasestr(name.text, "stall") || strcasestr(name.text, "mem"))
        return 0;
    return strcasestr(name.text, "cycles") || strcasestr(name.text, "clk") || strcasestr(name.text, "ret") ? 2 : 1;
}

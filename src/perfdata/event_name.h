/* What events mean: their names, which of them are the same, and which make good profiles. */
#pragma once

#include "base/text.h"
#include "perfdata/event.h"

/* For recordings that store no names: "cycles", or perf's "r20c4" for a raw event. */
struct short_text event_default_name(const struct event *event);
/* The name without its core type, terms and modifiers: "cycles" for "cpu_atom/cycles,period=9/ppu". */
struct short_text event_plain_name(const struct event *event);
/* Whether samples of the two may be added up, as those of a hybrid CPU's twin events may. */
bool event_same(const struct event *a, const struct event *b);
/* Whether `name` is the event's full, plain or default name. */
bool event_is_called(const struct event *event, const char *name);
/* How closely its samples follow the running of code: higher is better, and 0 is for misses, faults and the like. */
unsigned event_merit(const struct event *event);

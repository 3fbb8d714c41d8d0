#include "profile/format/report_text.h"

#include <inttypes.h>
#include <math.h>

#include "base/demangle.h"
#include "base/text.h"
#include "profile/model/density.h"

enum { MOST_FUNCTIONS = 20, MOST_ROWS = 8, MOST_TARGETS = 5, NARROWEST = 50, WIDEST_PROSE = 100 };
/* As a terminal numbers them. */
enum style { PLAIN = 0, BOLD = 1, FAINT = 2, RED = 31, GREEN = 32, YELLOW = 33, CYAN = 36 };

struct screen {
    struct buffer *out;
    struct terminal terminal;
    size_t column;
};

static void set_style(struct screen *screen, enum style style)
{
    if (screen->terminal.has_colour)
        buffer_printf(screen->out, "\x1b[%dm", style);
}

/* Whatever it prints is abridged to the rest of the line. */
static __attribute__((format(printf, 3, 4))) void put(struct screen *screen, enum style style, const char *format, ...)
{
    AUTO_VECTOR struct buffer text = {0}, fitted = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    if (screen->column < screen->terminal.width)
        demangle_abridge(&fitted, buffer_string(&text), screen->terminal.width - screen->column);
    if (style != PLAIN)
        set_style(screen, style);
    buffer_text(screen->out, buffer_string(&fitted));
    if (style != PLAIN)
        set_style(screen, PLAIN);
    screen->column += text_width(fitted.items);
}

static void end_line(struct screen *screen)
{
    buffer_byte(screen->out, '\n');
    screen->column = 0;
}

static void put_prose(struct screen *screen, enum style style, const char *indent, const char *text)
{
    for (const char *word = text, *end; *word; word = end + (*end == ' ')) {
        end = strchrnul(word, ' ');
        if (screen->column > strlen(indent) &&
            screen->column + 1 + (size_t)(end - word) > MIN(screen->terminal.width, WIDEST_PROSE))
            end_line(screen);
        put(screen, PLAIN, "%s", screen->column == 0 ? indent : " ");
        put(screen, style, "%.*s", (int)(end - word), word);
    }
    end_line(screen);
}

static void put_heading(struct screen *screen, const char *text)
{
    end_line(screen);
    put(screen, BOLD, "%s", text);
    end_line(screen);
}

static enum style heat_of(double share)
{
    return share >= 0.1 ? RED : share >= 0.02 ? YELLOW : PLAIN;
}

static void put_counts(struct screen *screen, const char *heading, const struct named_counts *list, uint64_t total)
{
    if (list->count > 0)
        put_heading(screen, heading);
    for (size_t i = 0; i < MIN(list->count, MOST_ROWS); i++) {
        put(screen, PLAIN, " %5.1f%% %11s  ", 100 * (double)list->items[i].count / (double)total,
            text_grouped(list->items[i].count).text);
        put(screen, PLAIN, "%s", list->items[i].name);
        end_line(screen);
    }
}

static void put_functions(struct screen *screen, const struct report *report)
{
    AUTO_FREE char *heading = memory_printf("Hottest of %s", text_counted(report->functions.count, "function").text);
    put_heading(screen, heading);
    put(screen, FAINT, "  share     density  covered");
    end_line(screen);
    for (size_t i = 0; i < MIN(report->functions.count, MOST_FUNCTIONS); i++) {
        const struct report_function *function = &report->functions.items[i];
        put(screen, heat_of(function->share), " %5.1f%%", 100 * function->share);
        put(screen, function->density < report->enough ? YELLOW : PLAIN, " %11.1f", function->density);
        put(screen, PLAIN, " %7.0f%%  ", 100 * function->covered);
        put(screen, PLAIN, "%s", function->name);
        end_line(screen);
    }
}

static void put_comparison(struct screen *screen, const struct report *report)
{
    AUTO_FREE char *heading = memory_printf("%.1f%% similar to the other recording", 100 * report->similarity);
    put_heading(screen, heading);
    put(screen, FAINT, "   this   other   moved  (shares of what ran)");
    end_line(screen);
    for (size_t i = 0; i < MIN(report->movements.count, MOST_ROWS); i++) {
        const struct movement *movement = &report->movements.items[i];
        double moved = movement->share - movement->other_share;
        put(screen, PLAIN, " %5.1f%%  %5.1f%%", 100 * movement->share, 100 * movement->other_share);
        put(screen, heat_of(fabs(moved)), "  %+6.1f  ", 100 * moved);
        put(screen, PLAIN, "%s", movement->name);
        end_line(screen);
    }
}

static void put_verdict(struct screen *screen, const struct report *report)
{
    put_heading(screen, "Verdict");
    AUTO_FREE char *verdict =
        memory_printf("density %.1f by block, in the functions with %g%% of the counts (%s)", report->density,
                      100 * report->cutoff, density_verdict(report->density, report->enough).text);
    put_prose(screen, report->density >= report->enough ? GREEN : YELLOW, "  ", verdict);
    vector_each (note, &report->notes) {
        put(screen, PLAIN, "  -");
        put_prose(screen, PLAIN, "    ", *note);
    }
}

static bool is_within(const struct report_function *function, uint32_t scope, uint32_t outer)
{
    while (scope > outer)
        scope = function->scopes.items[scope].parent;
    return scope == outer;
}

/* Outer frames that `previous` was in too are not repeated. */
static void put_source(struct screen *screen, const struct report_function *function,
                       const struct report_instruction *instruction, uint32_t previous)
{
    put(screen, CYAN, "          %s:%" PRIu32, instruction->file, instruction->line);
    for (uint32_t index = instruction->scope; index != 0; index = function->scopes.items[index].parent) {
        if (index != instruction->scope && is_within(function, previous, index))
            break;
        if (index != instruction->scope) {
            end_line(screen);
            put(screen, PLAIN, "           ");
        }
        put(screen, FAINT, " in %s, from line %" PRIu32, function->scopes.items[index].name,
            function->scopes.items[index].call_line);
    }
    end_line(screen);
}

static void put_destinations(struct screen *screen, const char *verb, const struct named_counts *list)
{
    double total = 0;
    vector_each (item, list)
        total += (double)item->count;
    for (size_t i = 0; i < MIN(list->count, MOST_TARGETS); i++) {
        put(screen, GREEN, "            %3.0f%% %s ", 100 * (double)list->items[i].count / total, verb);
        put(screen, GREEN, "%s", list->items[i].name);
        end_line(screen);
    }
    if (list->count > MOST_TARGETS) {
        put(screen, GREEN, "                 and %zu more", list->count - MOST_TARGETS);
        end_line(screen);
    }
}

static void put_block_heading(struct screen *screen, const struct report_block *block)
{
    AUTO_VECTOR struct buffer heading = {0};
    buffer_printf(&heading, "block %#" PRIx64 ": count %s, density %.1f", block->address,
                  text_grouped(block->count).text, block->density);
    if (!isnan(block->taken))
        buffer_printf(&heading, ", %.0f%% taken", 100 * block->taken);
    if (!isnan(block->mispredicted))
        buffer_printf(&heading, ", %.0f%% mispredicted", 100 * block->mispredicted);
    end_line(screen);
    put_prose(screen, block->count > 0 ? BOLD : FAINT, "", buffer_string(&heading));
}

static void put_annotation(struct screen *screen, const struct report_function *function)
{
    put_heading(screen, function->name);
    AUTO_FREE char *summary =
        memory_printf("%.1f%% of the binary; %s, %.0f%% covered; density %.1f", 100 * function->share,
                      text_counted(function->size, "byte").text, 100 * function->covered, function->density);
    put_prose(screen, PLAIN, "", summary);
    vector_each (block, &function->blocks) {
        put_block_heading(screen, block);
        vector_each (at, &block->instructions) {
            bool is_first = at == block->instructions.items;
            if (at->file && (is_first || at[-1].line != at->line || at[-1].scope != at->scope))
                put_source(screen, function, at, is_first ? 0 : at[-1].scope);
            put(screen, at->samples > 0 ? heat_of((double)at->samples / (double)function->samples) : PLAIN, "%8s  ",
                at->samples > 0 ? text_grouped(at->samples).text : "");
            put(screen, FAINT, "%" PRIx64 "  ", at->address);
            put(screen, block->count > 0 ? PLAIN : FAINT, "%s", at->text);
            if (at->callee)
                put(screen, GREEN, "  %s", at->callee);
            end_line(screen);
            put_destinations(screen, "to", &at->targets);
            put_destinations(screen, "from", &at->vtables);
        }
    }
}

void report_text_write(struct buffer *out, const struct report *report, struct terminal terminal)
{
    struct screen screen = {out, {MAX(terminal.width, NARROWEST), terminal.has_colour}, 0};
    AUTO_FREE char *title =
        report->event ? memory_printf("%s: %s%s (%s)", report->binary, text_counted(report->samples, "sample").text,
                                      report->has_branch_stacks ? " with branch stacks" : "", report->event)
                      : memory_printf("%s: from counts files", report->binary);
    put_prose(&screen, BOLD, "", title);
    bool has_annotations = false;
    vector_each (function, &report->functions) {
        has_annotations |= function->is_asked_for;
        if (function->is_asked_for)
            put_annotation(&screen, function);
    }
    if (!has_annotations) {
        put_counts(&screen, "Samples by binary", &report->binaries, report->samples);
        put_functions(&screen, report);
        put_counts(&screen, "Hot data", &report->data, report->access_count);
        put_counts(&screen, "Vtables", &report->vtables, report->access_count);
    }
    if (report->movements.count > 0)
        put_comparison(&screen, report);
    put_verdict(&screen, report);
}

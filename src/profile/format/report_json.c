#include "profile/format/report_json.h"

#include "base/json.h"
#include "profile/model/density.h"

/* What keeps a page small. */
enum { MOST_TABLE_BYTES = 1200000, MOST_LISTED = 200 };

struct writer {
    struct json json;
    bool is_page;
};

static void put_counts(struct writer *writer, const char *key, const struct named_counts *list)
{
    struct json *json = &writer->json;
    json_open(json, key, '[');
    for (size_t i = 0; i < (writer->is_page ? MIN(list->count, MOST_LISTED) : list->count); i++) {
        json_open(json, NULL, '{');
        json_string(json, "name", list->items[i].name);
        json_integer(json, "count", list->items[i].count);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void put_instruction(struct writer *writer, const struct report_instruction *instruction)
{
    struct json *json = &writer->json;
    json_open(json, NULL, '{');
    json_address(json, "address", instruction->address);
    json_string(json, "text", instruction->text);
    json_integer(json, "samples", instruction->samples);
    if (instruction->file) {
        json_string(json, "file", instruction->file);
        json_integer(json, "line", instruction->line);
        json_integer(json, "scope", instruction->scope);
    }
    if (instruction->callee)
        json_string(json, "callee", instruction->callee);
    if (instruction->targets.count > 0)
        put_counts(writer, "targets", &instruction->targets);
    if (instruction->vtables.count > 0)
        put_counts(writer, "vtables", &instruction->vtables);
    json_close(json, '}');
}

static void put_annotation(struct writer *writer, const struct report_function *function)
{
    struct json *json = &writer->json;
    json_open(json, "scopes", '[');
    vector_each (scope, &function->scopes) {
        json_open(json, NULL, '{');
        json_string(json, "name", scope->name);
        json_integer(json, "parent", scope->parent);
        json_integer(json, "call_line", scope->call_line);
        json_close(json, '}');
    }
    json_close(json, ']');
    json_open(json, "blocks", '[');
    vector_each (block, &function->blocks) {
        json_open(json, NULL, '{');
        json_address(json, "address", block->address);
        json_integer(json, "count", block->count);
        json_real(json, "density", block->density);
        json_real(json, "taken", block->taken);
        json_real(json, "mispredicted", block->mispredicted);
        json_open(json, "instructions", '[');
        vector_each (instruction, &block->instructions)
            put_instruction(writer, instruction);
        json_close(json, ']');
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void put_functions(struct writer *writer, const struct report *report)
{
    struct json *json = &writer->json;
    size_t table_bytes = 0;
    json_integer(json, "function_count", report->functions.count);
    json_open(json, "functions", '[');
    vector_each (function, &report->functions) {
        if (writer->is_page && table_bytes > MOST_TABLE_BYTES && function->blocks.count == 0)
            continue;
        size_t before = json->out->count;
        json_open(json, NULL, '{');
        json_string(json, "name", function->name);
        if (!writer->is_page)
            json_string(json, "symbol", function->symbol);
        json_address(json, "address", function->address);
        json_integer(json, "size", function->size);
        json_integer(json, "samples", function->samples);
        json_real(json, "share", function->share);
        json_real(json, "density", function->density);
        json_real(json, "covered", function->covered);
        table_bytes += json->out->count - before;
        if (writer->is_page ? function->blocks.count > 0 : function->is_asked_for)
            put_annotation(writer, function);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void put_comparison(struct json *json, const struct report *report)
{
    json_real(json, "similarity", report->similarity);
    json_open(json, "moved", '[');
    vector_each (movement, &report->movements) {
        json_open(json, NULL, '{');
        json_string(json, "name", movement->name);
        json_real(json, "share", movement->share);
        json_real(json, "other_share", movement->other_share);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void put_charts(struct json *json, const struct report *report)
{
    json_open(json, "curve", '[');
    vector_each (point, &report->curve) {
        json_open(json, NULL, '[');
        json_real(json, NULL, point->share);
        json_real(json, NULL, point->density);
        json_close(json, ']');
    }
    json_close(json, ']');
    json_open(json, "flame", '[');
    vector_each (frame, &report->flame) {
        json_open(json, NULL, '[');
        json_string(json, NULL, frame->name);
        json_integer(json, NULL, frame->depth);
        json_integer(json, NULL, frame->samples);
        json_boolean(json, NULL, frame->is_inlined);
        json_close(json, ']');
    }
    json_close(json, ']');
    json_boolean(json, "call_chains", report->has_call_chains);
    json_address(json, "heat_start", report->heat.start);
    json_integer(json, "heat_cell_size", report->heat.cell_size);
    json_open(json, "heat", '[');
    vector_each (cell, &report->heat.cells)
        json_integer(json, NULL, *cell);
    json_close(json, ']');
}

static void put_report(struct buffer *out, const struct report *report, bool is_page)
{
    struct writer writer = {{.out = out, .is_compact = is_page}, is_page};
    struct json *json = &writer.json;
    json_open(json, NULL, '{');
    json_string(json, "binary", report->binary);
    json_string(json, "event", report->event);
    json_boolean(json, "branch_stacks", report->has_branch_stacks);
    json_integer(json, "samples", report->samples);
    json_integer(json, "own_samples", report->own_samples);
    put_counts(&writer, "binaries", &report->binaries);
    json_real(json, "density", report->density);
    json_real(json, "density_needed", report->enough);
    json_real(json, "density_cutoff", report->cutoff);
    json_boolean(json, "enough", report->density >= report->enough);
    json_string(json, "verdict", density_verdict(report->density, report->enough).text);
    json_open(json, "notes", '[');
    vector_each (note, &report->notes)
        json_string(json, NULL, *note);
    json_close(json, ']');
    put_functions(&writer, report);
    json_integer(json, "accesses", report->access_count);
    put_counts(&writer, "data", &report->data);
    put_counts(&writer, "vtables", &report->vtables);
    if (report->movements.count > 0)
        put_comparison(json, report);
    if (is_page)
        put_charts(json, report);
    json_close(json, '}');
}

void report_json_write(struct buffer *out, const struct report *report)
{
    put_report(out, report, false);
}

/* Each ends in a NUL. */
static const char page_html[] = {
#include "page.html.inc"
};
static const char page_css[] = {
#include "page.css.inc"
};
static const char page_js[] = {
#include "page.js.inc"
};

/* Copies the page up to `mark`, and returns what follows it. */
static const char *put_until(struct buffer *out, const char *page, const char *mark)
{
    const char *at = strstr(page, mark);
    buffer_bytes(out, page, (size_t)(at - page));
    return at + strlen(mark);
}

void report_page_write(struct buffer *out, const struct report *report)
{
    const char *rest = put_until(out, page_html, "/* page.css */");
    buffer_text(out, page_css);
    rest = put_until(out, rest, "/* the report */");
    put_report(out, report, true);
    rest = put_until(out, rest, "/* page.js */");
    buffer_text(out, page_js);
    buffer_text(out, rest);
}

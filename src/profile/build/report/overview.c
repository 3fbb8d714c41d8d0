#include "profile/build/report/overview.h"

#include <math.h>

#include "profile/model/summary.h"

enum { MOST_HEAT_CELLS = 2048, MOST_MOVEMENTS = 20, CURVE_STEPS = 1000 };

static double executed_within(const struct study *study, uint64_t start, uint64_t end)
{
    return (double)coverage_within(&study->coverage, (struct interval){start, end}).bytes_executed;
}

static int compare_functions(const void *left, const void *right)
{
    const struct report_function *a = left, *b = right;
    return COMPARE(b->share, a->share) ?: COMPARE(b->density, a->density) ?: COMPARE(a->address, b->address);
}

/* `densities` are densest first. */
static void add_curve(struct report *report, const struct densities *densities)
{
    double total = 0, taken = 0;
    vector_each (function, densities)
        total += function->density > 0 ? (double)function->weight : 0;
    vector_each (function, densities) {
        taken += (double)function->weight;
        if (function->density > 0 && function->weight > 0 &&
            (report->curve.count == 0 || taken / total >= vector_last(&report->curve)->share + 1 / (double)CURVE_STEPS))
            vector_push(&report->curve, (struct curve_point){taken / total, function->density});
    }
}

void overview_add_functions(struct report *report, const struct study *study, const struct density_settings *settings)
{
    const struct routines *routines = &study->traffic.routines;
    AUTO_VECTOR struct densities densities = traffic_densities(&study->traffic, (struct traffic_rules){0});
    double all_samples = (double)counts_sample_count(study->counts), all_bytes = executed_within(study, 0, UINT64_MAX);
    vector_each (routine, routines) {
        struct coverage_sum run =
            coverage_within(&study->coverage, (struct interval){routine->start, routine->start + routine->size});
        uint64_t samples = counts_samples_within(study->counts, (struct interval){routine->start, routine->end});
        const char *symbol = routine_name(routine, &study->program->binary.symbols, &report->arena);
        double share =
            report->has_shares_of_bytes ? (double)run.bytes_executed / all_bytes : (double)samples / all_samples;
        if (samples > 0 || run.bytes_seen > 0)
            vector_push(&report->functions,
                        (struct report_function){symbol, report_name(report, symbol, 0), routine->start, routine->size,
                                                 samples, share, densities.items[routine - routines->items].density,
                                                 .covered = (double)run.bytes_seen / (double)routine->size});
    }
    vector_sort(&report->functions, compare_functions);
    report->density = density_at_cutoff(&densities, settings->cutoff);
    report->enough = density_threshold(&densities, settings);
    report->cutoff = (double)settings->cutoff / (double)CUTOFF_SCALE;
    add_curve(report, &densities);
}

static void name_counts(struct report *report, struct named_counts *list)
{
    report_rank(list);
    vector_each (item, list)
        item->name = report_name(report, item->name, 0);
}

void overview_add_data(struct report *report, const struct study *study, const struct accesses *accesses)
{
    const struct binary *binary = &study->program->binary;
    AUTO_VECTOR struct symbols symbols = symbols_read(binary_symbol_image(binary), SYMBOLS_IN_DATA);
    vector_each (access, accesses) {
        const struct symbol *symbol = vector_covering(&symbols, access->address);
        const struct section *section = symbol ? NULL : image_section_at(&binary->image, access->address);
        const char *name = symbol ? symbol->name : section ? section->name : "(no name)";
        report_count(report, text_starts_with(name, "_ZTV") ? &report->vtables : &report->data, name, access->count);
        report->access_count += access->count;
    }
    name_counts(report, &report->data);
    name_counts(report, &report->vtables);
}

void overview_add_heat(struct report *report, const struct study *study)
{
    const struct code *code = &study->program->code;
    uint64_t start = code->regions.items->start, size = vector_last(&code->regions)->end - start, cell_size = 16;
    while (size / cell_size >= MOST_HEAT_CELLS)
        cell_size *= 2;
    report->heat.start = start;
    report->heat.cell_size = cell_size;
    for (uint64_t cell = 0; cell <= (size - 1) / cell_size; cell++) {
        struct interval extent = {start + cell * cell_size, start + (cell + 1) * cell_size};
        vector_push(&report->heat.cells, coverage_within(&study->coverage, extent).bytes_executed);
    }
}

static int compare_movements(const void *left, const void *right)
{
    const struct movement *a = left, *b = right;
    return COMPARE(fabs(b->share - b->other_share), fabs(a->share - a->other_share)) ?: strcmp(a->name, b->name);
}

/* The share of the executed bytes that both have in the same place. */
static double overlap(const struct coverage *a, double a_total, const struct coverage *b, double b_total)
{
    double shared = 0;
    for (size_t i = 0, k = 0; i < a->count && k < b->count;) {
        struct stretch x = a->items[i], y = b->items[k];
        uint64_t start = MAX(x.start, y.start), end = MIN(x.end, y.end);
        if (start < end)
            shared += (double)(end - start) * fmin((double)x.count / a_total, (double)y.count / b_total);
        i += x.end == end;
        k += y.end == end;
    }
    return shared;
}

/* By what ran and not by samples, so that recordings of different events can be compared. */
void overview_compare(struct report *report, const struct study *study, const struct study *other)
{
    double total = executed_within(study, 0, UINT64_MAX), other_total = executed_within(other, 0, UINT64_MAX);
    report->similarity = overlap(&study->coverage, total, &other->coverage, other_total);
    const struct routines *ours = &study->traffic.routines, *both[] = {ours, &other->traffic.routines};
    for (size_t i = 0; i < COUNT_OF(both); i++)
        vector_each (routine, both[i])
            if (both[i] == ours || !vector_covering(ours, routine->start))
                vector_push(&report->movements,
                            (struct movement){routine_name(routine, &study->program->binary.symbols, &report->arena),
                                              executed_within(study, routine->start, routine->end) / total,
                                              executed_within(other, routine->start, routine->end) / other_total});
    vector_sort(&report->movements, compare_movements);
    report->movements.count = MIN(report->movements.count, MOST_MOVEMENTS);
    vector_each (movement, &report->movements)
        movement->name = report_name(report, movement->name, 0);
}

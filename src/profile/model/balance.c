/* Belief propagation. Each sum tells each of its quantities what the others leave for it, as a mean and a precision.
 * The quantity weighs all that it is told against its own samples, and passes the result on to its other sums. One
 * sweep carries news along a path of any length, so a fixed number of sweeps, forwards and backwards, is enough.
 *
 * Samples are taken to follow Poisson's law, but their weight levels off: a large count is no surer than its cost.
 */
#include "profile/model/balance.h"

#include <math.h>

enum { ROUND_COUNT = 6, TERMS_PER_TASK = 4096 };

/* Every quantity is taken to have had this many samples more, which keeps it positive and shares out what nothing
 * decides evenly. */
static const double phantom_samples = 0.01;

/* A normal distribution, in the form in which multiplying two is adding. */
struct belief {
    double precision, pull; /* the mean is pull / precision */
};

struct opinion {
    struct belief own, told; /* from its samples, and from all its sums */
};

struct solver {
    struct balance *balance;
    struct opinion *opinions; /* by quantity */
    struct belief *messages;  /* by term: what its sum last told its quantity */
    struct u64_vector task_ends;
};

void balance_end_sum(struct balance *balance)
{
    vector_push(&balance->sum_ends, balance->terms.count);
}

void balance_end_group(struct balance *balance)
{
    vector_push(&balance->group_ends, balance->sum_ends.count);
}

/* Moves the value to where its samples and its sums agree best, and fits a normal distribution to the samples there. */
static void reconsider(struct quantity *quantity, struct opinion *opinion)
{
    double expected = quantity->cost * quantity->value;
    double weight = quantity->trust / (quantity->trust + (quantity->samples + 2 * expected) / 3);
    double samples = weight * quantity->samples + phantom_samples, cost = weight * quantity->cost;
    if (opinion->told.precision > 0) {
        double slope = opinion->told.pull - cost, root = sqrt(slope * slope + 4 * opinion->told.precision * samples);
        quantity->value = slope > 0 ? (slope + root) / (2 * opinion->told.precision) : 2 * samples / (root - slope);
        quantity->value = MIN(MAX(quantity->value, 1e-6), 1e15);
    }
    /* Only the slope decides where the values settle. Counting the cost into the curvature keeps the steps small. */
    double inverse = 1 / quantity->value, precision = (0.5 * samples * inverse + 0.75 * cost) * inverse;
    opinion->own = (struct belief){precision, precision * quantity->value + samples * inverse - cost};
}

static void settle_sum(const struct solver *solver, size_t index)
{
    const struct balance *balance = solver->balance;
    size_t first = index > 0 ? balance->sum_ends.items[index - 1] : 0, end = balance->sum_ends.items[index];
    double total_mean = 0, total_variance = 0;
    for (size_t i = first; i < end; i++) {
        struct term term = balance->terms.items[i];
        struct opinion *opinion = &solver->opinions[term.quantity];
        struct belief *message = &solver->messages[i];
        opinion->told.precision = MAX(opinion->told.precision - message->precision, 0);
        opinion->told.pull -= message->pull;
        double variance = 1 / (opinion->own.precision + opinion->told.precision);
        /* Until the next loop, the message holds the term's variance and mean. */
        *message = (struct belief){variance * term.factor * term.factor,
                                   (opinion->own.pull + opinion->told.pull) * variance * term.factor};
        total_variance += message->precision;
        total_mean += message->pull;
    }
    for (size_t i = first; i < end; i++) {
        struct term term = balance->terms.items[i];
        struct opinion *opinion = &solver->opinions[term.quantity];
        struct belief *message = &solver->messages[i];
        double precision = term.factor / (total_variance * (1 + 1e-9) - message->precision);
        *message = (struct belief){precision * term.factor, (message->pull - total_mean) * precision};
        opinion->told.precision += message->precision;
        opinion->told.pull += message->pull;
        reconsider(&balance->quantities.items[term.quantity], opinion);
    }
}

static void sweep_groups(void *job, size_t index, unsigned worker)
{
    (void)worker;
    const struct solver *solver = job;
    size_t first = index > 0 ? solver->task_ends.items[index - 1] : 0, end = solver->task_ends.items[index];
    for (size_t sum = first; sum < end; sum++)
        settle_sum(solver, sum);
    for (size_t sum = end; sum-- > first;)
        settle_sum(solver, sum);
}

void balance_solve(struct balance *balance, const struct workers *workers)
{
    AUTO_FREE struct opinion *opinions = memory_aligned(balance->quantities.count * sizeof *opinions);
    AUTO_FREE struct belief *messages = memory_zeroed(balance->terms.count, sizeof *messages);
    struct solver solver = {balance, opinions, .messages = messages};
    for (size_t i = 0; i < balance->quantities.count; i++)
        reconsider(&balance->quantities.items[i], &opinions[i]);
    uint64_t terms_taken = 0, grouped = 0;
    vector_each (end, &balance->group_ends) {
        uint64_t terms = *end > 0 ? balance->sum_ends.items[*end - 1] : 0;
        if (terms < terms_taken + TERMS_PER_TASK && end != vector_last(&balance->group_ends))
            continue;
        vector_push(&solver.task_ends, *end);
        terms_taken = terms;
        grouped = *end;
    }
    for (int round = 0; round < ROUND_COUNT; round++) {
        for (size_t sum = grouped; round > 0 && sum < balance->sum_ends.count; sum++)
            settle_sum(&solver, sum);
        parallel_each(workers, solver.task_ends.count, sweep_groups, &solver);
    }
    vector_free(&solver.task_ends);
}

void balance_free(struct balance *balance)
{
    vector_free(&balance->quantities);
    vector_free(&balance->terms);
    vector_free(&balance->sum_ends);
    vector_free(&balance->group_ends);
}

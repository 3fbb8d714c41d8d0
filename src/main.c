/* Dispatch, and the only place that exits. */
#include <signal.h>
#include <unistd.h>

#include "cli/convert.h"
#include "cli/help.h"
#include "cli/messages.h"
#include "cli/report.h"
#include "cli/show.h"

enum { EXIT_BAD_INPUT = 1, EXIT_BAD_USAGE = 2 };

/* Safe in a signal handler. No output is open yet at any point where this can happen, so none is left half written. */
static _Noreturn void stop(const char *message)
{
    (void)!write(STDERR_FILENO, message, strlen(message));
    _exit(EXIT_BAD_INPUT);
}

static void on_memory_exhausted(void)
{
    stop("pgen: out of memory\n  allow more (ulimit -v), or use fewer threads with -j\n");
}

/* Touching a mapped page that is no longer in the file raises SIGBUS. */
static void on_bus_error(int number)
{
    (void)number;
    stop("pgen: an input shrank or became unreadable while it was being read\n  wait until it is complete, and run "
         "pgen again\n");
}

static struct error *run(int count, char **arguments)
{
    static struct error *(*const commands[])(const struct options *) = {
        [COMMAND_CONVERT] = convert_run, [COMMAND_SHOW] = show_run, [COMMAND_REPORT] = report_run};
    CLEANUP(options_free) struct options options;
    struct error *error = options_parse(&options, count, arguments);
    if (error)
        return error_usage(error);
    if (options.help)
        help_print(stdout, options.help_hidden);
    else if (options.version)
        puts("pgen " PGEN_VERSION);
    else
        return commands[options.command](&options);
    return fflush(stdout) == 0 ? NULL : error_from_errno("standard output", "write");
}

int main(int count, char **arguments)
{
    memory_on_exhaustion(on_memory_exhausted);
    memory_heed_address_limit();
    signal(SIGBUS, on_bus_error);
    signal(SIGXFSZ, SIG_IGN); /* so that a write past `ulimit -f` fails like one to a full disk */
    struct error *error = run(count, arguments);
    if (!error)
        return EXIT_SUCCESS;
    bool is_usage = error->is_usage;
    message_print_error(is_usage ? error_hint(error, "see: pgen --help") : error);
    return is_usage ? EXIT_BAD_USAGE : EXIT_BAD_INPUT;
}

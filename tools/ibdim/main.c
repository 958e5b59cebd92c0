// SPDX-License-Identifier: GPL-2.0
/* ibdim: show and set RDMA completion-queue moderation. */
#include <getopt.h>
#include <locale.h>
#include <stdlib.h>

#include "actions.h"
#include "kernel.h"
#include "text.h"

#define EXIT_USAGE 2

static const struct option long_options[] = {
	{ "batch", required_argument, NULL, 'b' },
	{ "details", no_argument, NULL, 'd' },
	{ "help", no_argument, NULL, 'h' },
	{ "json", no_argument, NULL, 'j' },
	{ "pretty", no_argument, NULL, 'p' },
	{ "version", no_argument, NULL, 'V' },
	{}
};

static bool run(const struct command *command)
{
	switch (command->action) {
	case ACTION_HELP:
		command_help(command);
		break;
	case ACTION_SUMMARY:
		return run_summary();
	case ACTION_SHOW:
		return run_show(command);
	case ACTION_CHANGE:
		return kernel_change(command, false);
	case ACTION_TOP:
		return run_top(command);
	case ACTION_MONITOR:
		return run_monitor(command);
	case ACTION_METRICS:
		return run_metrics(command);
	case ACTION_APPLY:
		return run_apply(command);
	}
	return true;
}

static int exit_status(bool ok)
{
	if (ok && (fflush(stdout) || ferror(stdout)))
		ok = complain("cannot write: %m");
	return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int refuse_option(int option, const char *word)
{
	if (option == ':')
		complain("-b needs a file");
	else if (optopt)
		complain("unknown option '-%c'; try 'ibdim help'", optopt);
	else
		complain("unknown option '%.64s'; try 'ibdim help'", word);
	return EXIT_USAGE;
}

int main(int argc, char **argv)
{
	struct command command = { .action = ACTION_HELP };
	const char *batch = NULL;
	int option;

	/* Output is UTF-8 for any user. */
	setlocale(LC_CTYPE, "C.UTF-8");
	/* Keys come from the kernel, so the faster of json-c's hashes is safe. */
	json_global_set_string_hash(JSON_C_STR_HASH_PERLLIKE);

	/* Options come first, so that "usecs -1" is a bad value and not an option. */
	while ((option = getopt_long(argc, argv, "+:b:dhjpV", long_options, NULL)) >= 0) {
		switch (option) {
		case 'b':
			batch = optarg;
			break;
		case 'd':
			options.details = true;
			break;
		case 'j':
			options.json = true;
			break;
		case 'p':
			options.pretty = true;
			break;
		case 'h':
			return exit_status(run(&command));
		case 'V':
			puts("ibdim " VERSION);
			return exit_status(true);
		default:
			return refuse_option(option, argv[optind - 1]);
		}
	}

	if (batch && optind < argc) {
		complain("-b takes its commands from the file alone");
		return EXIT_USAGE;
	}
	if (batch)
		return exit_status(run_batch(batch));
	if (!command_parse(&command, argv + optind))
		return EXIT_USAGE;
	return exit_status(run(&command));
}

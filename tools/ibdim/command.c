// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "command.h"
#include "text.h"

#define BIT(n) (1U << (n))
#define KW(name) BIT(KW_##name)
#define CQ_SETTINGS \
	(KW(POLICY) | KW(MAX_USECS) | KW(USECS) | KW(COUNT) | KW(ACTUATOR) | KW(LATENCY_BUDGET))
#define DEV_SETTINGS (CQ_SETTINGS | KW(STALL_MSECS))
#define QP_FILTERS								\
	(KW(DEV) | KW(CQN) | KW(LQPN) | KW(RQPN) | KW(PID) | KW(COMM) |		\
	 KW(TYPE) | KW(STATE) | KW(STALLED))

#define QPN_MAX 0xffffff
#define HOUR_MSECS 3600000
#define NAME_LEN (IB_DIM_DEV_NAME_BYTES - 1)

static const char *const policies[] = {
	[IB_DIM_POLICY_OFF] = "off",
	[IB_DIM_POLICY_OBSERVE] = "observe",
	[IB_DIM_POLICY_FIXED] = "fixed",
	[IB_DIM_POLICY_CLASSIC] = "classic",
	[IB_DIM_POLICY_ADAPTIVE] = "adaptive",
};

static const char *const actuators[] = {
	[IB_DIM_ACTUATOR_AUTO] = "auto",
	[IB_DIM_ACTUATOR_SOFTWARE] = "software",
};

#define TEXT		.kind = VALUE_TEXT, .min = 1, .max = NAME_LEN
#define NUMBER(a, b)	.kind = VALUE_NUMBER, .min = (a), .max = (b)
#define WORD(last)	.kind = VALUE_WORD, .max = (last)

const struct keyword keywords[NR_KEYWORDS] = {
	[KW_DEV] = { "dev", TEXT, .attr = IB_DIM_A_DEV_NAME },
	[KW_CQN] = { "cqn", NUMBER(0, UINT32_MAX), .attr = IB_DIM_A_CQN },
	[KW_LQPN] = { "lqpn", NUMBER(0, QPN_MAX) },
	[KW_RQPN] = { "rqpn", NUMBER(0, QPN_MAX) },
	[KW_PID] = { "pid", NUMBER(1, INT32_MAX) },
	[KW_COMM] = { "comm", TEXT },
	[KW_TYPE] = { "type", TEXT },
	[KW_STATE] = { "state", TEXT },
	[KW_STALLED] = { "stalled", .kind = VALUE_NONE },
	[KW_POLICY] = { "policy", WORD(IB_DIM_POLICY_ADAPTIVE), .words = policies,
			.attr = IB_DIM_A_POLICY },
	[KW_MAX_USECS] = { "max-usecs", NUMBER(1, IB_DIM_USECS_MAX),
			   .attr = IB_DIM_A_MAX_USECS },
	[KW_USECS] = { "usecs", NUMBER(1, IB_DIM_USECS_MAX), .attr = IB_DIM_A_USECS },
	[KW_COUNT] = { "count", NUMBER(1, IB_DIM_COUNT_MAX), .attr = IB_DIM_A_COUNT },
	[KW_ACTUATOR] = { "actuator", WORD(IB_DIM_ACTUATOR_SOFTWARE), .words = actuators,
			  .attr = IB_DIM_A_ACTUATOR },
	[KW_STALL_MSECS] = { "stall-msecs",
			     NUMBER(IB_DIM_STALL_MSECS_MIN, IB_DIM_STALL_MSECS_MAX),
			     .attr = IB_DIM_A_STALL_MSECS },
	[KW_LATENCY_BUDGET] = { "latency-budget", NUMBER(0, IB_DIM_BUDGET_MAX),
				.attr = IB_DIM_A_LATENCY_BUDGET, .bias = IB_DIM_BUDGET_BIAS },
	[KW_INTERVAL_MSECS] = { "interval-msecs", NUMBER(100, HOUR_MSECS) },
	[KW_FRAMES] = { "frames", NUMBER(1, UINT32_MAX) },
};

/* An object's first form is its default. Parsing and help both come from here. */
static const struct form {
	const char *object, *verb;
	enum action action;
	enum ib_dim_cmd request;
	unsigned int required, optional;
	const char *purpose;
} forms[] = {
	{ "dev", "show", ACTION_SHOW, IB_DIM_CMD_DEV_GET, 0, KW(DEV),
	  "Devices, with their settings and totals." },
	{ "dev", "set", ACTION_CHANGE, IB_DIM_CMD_DEV_SET, KW(DEV), DEV_SETTINGS,
	  "Change a device's CQs at once. 'inherit' is the module's parameter." },
	{ "dev", "reset", ACTION_CHANGE, IB_DIM_CMD_DEV_RESET, KW(DEV), 0,
	  "Zero the counters of a device and of its CQs." },
	{ "cq", "show", ACTION_SHOW, IB_DIM_CMD_CQ_GET, 0,
	  KW(DEV) | KW(CQN) | KW(PID) | KW(COMM),
	  "Completion queues, and how each is moderated." },
	{ "cq", "set", ACTION_CHANGE, IB_DIM_CMD_CQ_SET, KW(DEV) | KW(CQN), CQ_SETTINGS,
	  "Give one CQ its own settings. 'inherit' is the device's." },
	{ "cq", "reset", ACTION_CHANGE, IB_DIM_CMD_CQ_RESET, KW(DEV) | KW(CQN), 0,
	  "Zero one CQ's counters." },
	{ "qp", "show", ACTION_SHOW, IB_DIM_CMD_QP_GET, 0, QP_FILTERS,
	  "Queue pairs and their rings." },
	{ "event", "show", ACTION_SHOW, IB_DIM_CMD_EVENT_GET, 0, QP_FILTERS,
	  "The flight recorder: QPs as they were when they stalled or failed." },
	{ "top", NULL, ACTION_TOP, 0, 0, KW(DEV) | KW(INTERVAL_MSECS) | KW(FRAMES),
	  "A live view of rates, holds and stalled QPs." },
	{ "monitor", NULL, ACTION_MONITOR, 0, 0, QP_FILTERS,
	  "Print each QP that stalls or fails, as it happens." },
	{ "metrics", NULL, ACTION_METRICS, 0, 0, KW(DEV),
	  "Prometheus text; -d adds each CQ's series." },
	{ "apply", NULL, ACTION_APPLY, 0, 0, KW(DEV),
	  "Apply /etc/rdma/ibdim.conf to the devices that are present." },
};

static bool is(const char *word, const char *name)
{
	return word && name && !strcasecmp(word, name);
}

static bool is_setting(enum keyword_id id)
{
	return DEV_SETTINGS & BIT(id);
}

/* Return: what may follow a keyword, in a buffer that the next call reuses. */
static const char *describe_value(enum keyword_id id)
{
	const struct keyword *keyword = &keywords[id];
	static char text[80];
	uint32_t value;
	int len = 0;

	if (keyword->kind == VALUE_TEXT)
		return "NAME";
	if (keyword->kind == VALUE_NUMBER)
		len = sprintf(text, "%u..%u", keyword->min, keyword->max);
	for (value = 1; keyword->words && value <= keyword->max; value++)
		len += sprintf(text + len, "%s%s", len ? "|" : "", keyword->words[value]);
	if (is_setting(id))
		sprintf(text + len, "|inherit");
	return text;
}

static bool parse_number(const struct keyword *keyword, struct argument *arg)
{
	unsigned long long number = strtoull(arg->text, NULL, 10);

	arg->number = number + keyword->bias;
	return *arg->text && !arg->text[strspn(arg->text, "0123456789")] &&
	       number >= keyword->min && number <= keyword->max;
}

static bool parse_word(const struct keyword *keyword, struct argument *arg)
{
	for (arg->number = 1; arg->number <= keyword->max; arg->number++)
		if (is(arg->text, keyword->words[arg->number]))
			return true;
	return false;
}

static bool parse_value(enum keyword_id id, const char *text, struct argument *arg)
{
	const struct keyword *keyword = &keywords[id];

	if (arg->text)
		return complain("%s is given twice", keyword->name);
	if (!text)
		return complain("%s needs a value: %s", keyword->name, describe_value(id));
	arg->text = text;

	if (keyword->kind == VALUE_NONE || (is_setting(id) && is(text, "inherit")))
		return true;
	if (keyword->kind == VALUE_TEXT)
		return (strlen(text) >= keyword->min && strlen(text) <= keyword->max) ||
		       complain("%s must be 1 to %d bytes long", keyword->name, NAME_LEN);
	if (keyword->kind == VALUE_WORD)
		return parse_word(keyword, arg) ||
		       complain("unknown %s '%.64s'; there are %s", keyword->name, text,
				describe_value(id));
	return parse_number(keyword, arg) ||
	       complain("%s must be a whole number in the range %s, not '%.64s'",
			keyword->name, describe_value(id), text);
}

/* Return: NR_KEYWORDS if the form has no such keyword. */
static enum keyword_id find_keyword(const struct form *form, const char *word)
{
	enum keyword_id id;

	for (id = 0; id < NR_KEYWORDS; id++)
		if (((form->required | form->optional) & BIT(id)) &&
		    is(word, keywords[id].name))
			break;
	return id;
}

static bool check_complete(const struct form *form, const struct command *command)
{
	unsigned int given = 0;
	enum keyword_id id;

	for (id = 0; id < NR_KEYWORDS; id++) {
		if (command->args[id].text)
			given |= BIT(id);
		else if (form->required & BIT(id))
			return complain("'%s %s' needs '%s %s'", form->object, form->verb,
					keywords[id].name, describe_value(id));
	}
	if ((form->optional & DEV_SETTINGS) && !(given & DEV_SETTINGS))
		return complain("nothing to set; try 'ibdim %s set help'", form->object);
	return true;
}

static bool ask_for_help(struct command *command, const char *object, const char *verb)
{
	command->action = ACTION_HELP;
	command->help_object = object;
	command->help_verb = verb;
	return true;
}

static bool parse_arguments(const struct form *form, struct command *command,
			    char *const *words)
{
	bool bare_name = form->action == ACTION_CHANGE || is(form->object, "dev");
	enum keyword_id id;

	for (; *words; words++, bare_name = false) {
		if (is(*words, "help"))
			return ask_for_help(command, form->object, form->verb);

		id = find_keyword(form, *words);
		if (id < NR_KEYWORDS)
			words += keywords[id].kind != VALUE_NONE;
		else if (bare_name)
			id = KW_DEV;
		else
			return complain("unknown keyword '%.64s'; try 'ibdim %s help'",
					*words, form->object);
		if (!parse_value(id, *words, &command->args[id]))
			return false;
	}
	return check_complete(form, command);
}

/* NULL, as @verb, matches the default. */
static const struct form *find_form(const char *object, const char *verb)
{
	const struct form *form;

	for (form = forms; form < forms + ARRAY_SIZE(forms); form++)
		if (is(object, form->object) && (!verb || is(verb, form->verb)))
			return form;
	return NULL;
}

bool command_parse(struct command *command, char *const *words)
{
	const struct form *form, *object;

	*command = (struct command) { .action = ACTION_SUMMARY };
	if (!*words)
		return true;
	if (is(*words, "help"))
		return ask_for_help(command, NULL, NULL);

	object = find_form(*words, NULL);
	if (!object)
		return complain("unknown object '%.64s'; try 'ibdim help'", *words);
	form = object;
	words++;

	if (object->verb && *words) {
		if (is(*words, "help"))
			return ask_for_help(command, object->object, NULL);
		form = find_form(object->object, is(*words, "list") ? "show" : *words);
		if (!form)
			return complain("unknown command '%.64s'; try 'ibdim %s help'",
					*words, object->object);
		words++;
	}
	command->action = form->action;
	command->request = form->request;
	return parse_arguments(form, command, words);
}

static void form_help(const struct form *form)
{
	const int width = 79, indent = 8;
	enum keyword_id id;
	char item[128];
	int column;

	column = printf("ibdim %s%s%s", form->object, form->verb ? " " : "",
			form->verb ?: "");
	for (id = 0; id < NR_KEYWORDS; id++) {
		if (id == KW_DEV && is(form->object, "dev"))
			sprintf(item, "%s", form->required ? " NAME" : " [NAME]");
		else if (form->required & BIT(id))
			sprintf(item, " %s %s", keywords[id].name, describe_value(id));
		else if (!(form->optional & BIT(id)))
			continue;
		else if (keywords[id].kind == VALUE_NONE)
			sprintf(item, " [%s]", keywords[id].name);
		else
			sprintf(item, " [%s %s]", keywords[id].name, describe_value(id));

		if (column + (int)strlen(item) > width)
			column = printf("\n%*s", indent, "") - 1;
		column += printf("%s", item);
	}
	printf("\n    %s\n", form->purpose);
}

void command_help(const struct command *command)
{
	const struct form *form;

	if (!command->help_object)
		puts("Usage: ibdim [-j] [-p] [-d] [OBJECT [COMMAND] [KEYWORD VALUE]...]\n"
		     "       ibdim [-j] [-p] [-d] -b FILE\n"
		     "  -j  JSON    -p  indent it    -d  every field    -V  the version\n"
		     "  -b  check a file of commands, then run them\n\n"
		     "ibdim\n"
		     "    Whether moderation is helping, and why not where it is inactive.");
	for (form = forms; form < forms + ARRAY_SIZE(forms); form++)
		if ((!command->help_object || is(command->help_object, form->object)) &&
		    (!command->help_verb || is(command->help_verb, form->verb)))
			form_help(form);
}

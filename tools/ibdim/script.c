// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "script.h"
#include "text.h"

#define MAX_BYTES (1024 * 1024)
#define MAX_WORDS 32
#define BYTE_ORDER_MARK "\ufeff"

static bool read_text(struct script *script, FILE *stream)
{
	size_t len;

	script->text = must(malloc(MAX_BYTES + 1));
	len = fread(script->text, 1, MAX_BYTES + 1, stream);
	if (ferror(stream))
		return complain("%s: %s", script->name, strerror(errno));
	if (len > MAX_BYTES)
		return complain("%s: longer than the limit of 1 MiB", script->name);
	if (memchr(script->text, '\0', len))
		return complain("%s: has NUL bytes; save it as UTF-8 text", script->name);
	script->text[len] = '\0';
	return true;
}

/* End the line at *rest with a NUL, and step past its LF, CRLF or CR. */
static char *cut_line(char **rest)
{
	char *line = *rest, *end = line + strcspn(line, "\r\n");

	*rest = end + (*end != '\0') + (end[0] == '\r' && end[1] == '\n');
	*end = '\0';
	return line;
}

static bool split_words(char *line, char **words)
{
	size_t count = 0;
	char *word;

	/* Not only on the first line, since files get joined. */
	if (!strncmp(line, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)))
		line += strlen(BYTE_ORDER_MARK);

	while ((word = strsep(&line, " \t")) && *word != '#') {
		if (!*word)
			continue;
		/* Taken as part of a name, they would silently match no device. */
		if (strpbrk(word, "\"'\\"))
			return complain("a file has no quotes or backslashes: %.64s", word);
		if (count == MAX_WORDS)
			return complain("more than %d words", MAX_WORDS);
		words[count++] = word;
	}
	words[count] = NULL;
	return true;
}

static bool parse_line(struct script *script, char *line, unsigned int number)
{
	char *words[MAX_WORDS + 1];
	struct command command;
	size_t count = script->nr_commands;

	if (!split_words(line, words))
		return false;
	if (!words[0])
		return true;
	if (!command_parse(&command, words))
		return false;
	if (command.action != ACTION_SHOW && command.action != ACTION_CHANGE)
		return complain("a file can only show, set and reset");

	/* Double the array whenever it holds a power of two. */
	if (!(count & (count - 1)))
		script->commands = must(reallocarray(script->commands, 2 * count ?: 1,
						     sizeof(command)));
	command.line = number;
	script->commands[script->nr_commands++] = command;
	return true;
}

bool script_read(struct script *script, const char *name, FILE *stream)
{
	unsigned int number;
	bool ok = true;
	char *rest;

	*script = (struct script) { .name = name };
	if (!read_text(script, stream))
		return false;

	for (rest = script->text, number = 1; ok && *rest; number++) {
		complain_about(name, number);
		ok = parse_line(script, cut_line(&rest), number);
	}
	complain_about(NULL, 0);
	return ok;
}

void script_free(struct script *script)
{
	free(script->commands);
	free(script->text);
}

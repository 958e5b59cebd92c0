// SPDX-License-Identifier: GPL-2.0
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "text.h"

#define LAST_C1_CONTROL 0x9f
#define LAST_CODE_POINT 0x10ffff

static const char *place_file;
static unsigned int place_line;

static void put_escaped(const char *text, bool as_word, FILE *stream)
{
	const unsigned char *byte;

	for (byte = (const unsigned char *)text; *byte; byte++) {
		if (*byte < ' ' || *byte > '~' ||
		    (as_word && (*byte == ' ' || *byte == '\\' || *byte == '"')))
			fprintf(stream, "\\%03o", *byte);
		else
			putc_unlocked(*byte, stream);
	}
}

/* One word of printable ASCII, spelled as debugfs spells it. */
void put_word(const char *text, FILE *stream)
{
	if (*text)
		put_escaped(text, true, stream);
	else
		fputs("\"\"", stream);
}

/*
 * JSON and Prometheus demand UTF-8, which a name need not be. What is not, or
 * could steer a terminal, becomes U+FFFD.
 */
void put_utf8(const char *text, FILE *stream)
{
	while (*text) {
		mbstate_t state = {};
		wchar_t wide;
		size_t len;

		for (len = 0; (text[len] >= ' ' && text[len] <= '~') || text[len] == '\n';)
			len++;
		if (!len) {
			len = mbrtowc(&wide, text, strnlen(text, MB_CUR_MAX), &state);
			if (len > MB_CUR_MAX || wide <= LAST_C1_CONTROL ||
			    wide > LAST_CODE_POINT) {
				fputs("\ufffd", stream);
				text += len > MB_CUR_MAX ? 1 : len;
				continue;
			}
		}
		fwrite(text, 1, len, stream);
		text += len;
	}
}

void complain_about(const char *file, unsigned int line)
{
	place_file = file;
	place_line = line;
}

bool complain(const char *format, ...)
{
	char message[512];
	va_list args;

	va_start(args, format);
	vsnprintf(message, sizeof(message), format, args);
	va_end(args);

	fflush(stdout);
	fputs("ibdim: ", stderr);
	if (place_file) {
		put_escaped(place_file, false, stderr);
		fprintf(stderr, ": line %u: ", place_line);
	}
	put_escaped(message, false, stderr);
	putc('\n', stderr);
	return false;
}

void *must(void *pointer)
{
	if (!pointer) {
		complain("out of memory");
		exit(EXIT_FAILURE);
	}
	return pointer;
}

/* SPDX-License-Identifier: GPL-2.0 */
/* Printing text that others chose, and error messages, which may quote it. */
#ifndef IBDIM_TEXT_H
#define IBDIM_TEXT_H

#include <stdbool.h>
#include <stdio.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))

void put_word(const char *text, FILE *stream);
void put_utf8(const char *text, FILE *stream);

/* Where later complaints are about; NULL for the command line. */
void complain_about(const char *file, unsigned int line);
/* Print one line on stderr. Return: false, for the caller to pass on. */
[[gnu::format(printf, 1, 2)]] bool complain(const char *format, ...);

/* Return @pointer, or exit if its allocation failed. */
void *must(void *pointer);

#endif /* IBDIM_TEXT_H */

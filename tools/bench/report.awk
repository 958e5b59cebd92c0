# SPDX-License-Identifier: GPL-2.0
#
# Rows of "table mode" and measure.sh's columns in, Markdown out. A figure is the
# mean of its repeats. Each ratio is against whichever stock default, with the
# kernel's DIM or without, is the better at that figure.

BEGIN {
	IOPS = 1; P50 = 2; P99 = 3; INTERRUPTS = 4; CPU = 6; COLUMNS = 7
	EFFICIENCY = 8
	split("read-4k-d64 write-4k-d64 read-512-d128", DEEP)
	split("none dim stock", STOCK)
}

function remember(key, item) {
	if (!((key, item) in seen))
		names[key] = names[key] " " item
	seen[key, item] = 1
}

{
	remember("tables", $1)
	remember("modes " $1, $2)
	remember("loads " $1, $3)
	repeats[$1, $2, $3]++
	for (figure = 1; figure <= COLUMNS; figure++)
		sum[$1, $2, $3, figure] += $(figure + 3)
	sum[$1, $2, $3, EFFICIENCY] += 1e6 / ($(CPU + 3) + $(CPU + 4))
}

function has(table, mode, load) {
	return (table, mode, load) in repeats
}

function mean(table, mode, load, figure) {
	return sum[table, mode, load, figure] / repeats[table, mode, load]
}

function stock(table, load, figure,    i, value, best) {
	for (i = 1; i in STOCK; i++) {
		if (!has(table, STOCK[i], load))
			continue
		value = mean(table, STOCK[i], load, figure)
		if (!best || (figure == P50 || figure == P99 ? value < best : value > best))
			best = value
	}
	return best
}

function ratio(table, mode, load, figure) {
	return mean(table, mode, load, figure) / stock(table, load, figure)
}

function deep_ratio(table, mode, figure,    i, product) {
	product = 1
	for (i = 1; i in DEEP; i++)
		product *= ratio(table, mode, DEEP[i], figure)
	return product ^ (1 / (i - 1))
}

function has_deep(table, mode,    i) {
	for (i = 1; i in DEEP; i++)
		if (!has(table, mode, DEEP[i]) || !stock(table, DEEP[i], IOPS))
			return 0
	return 1
}

function is_stock(mode) {
	return mode == STOCK[1] || mode == STOCK[2] || mode == STOCK[3]
}

function print_headlines(    tables, nr_tables, modes, nr_modes, i, j, table, mode) {
	print "## Deep loads\n\nGeometric means of " DEEP[1] ", " DEEP[2] " and " DEEP[3] ", against stock.\n"
	print "| Setup | Mode | I/Os per CPU-second | IOPS | Median | p99 |\n|---|---|--:|--:|--:|--:|"
	nr_tables = split(names["tables"], tables)
	for (i = 1; i <= nr_tables; i++) {
		nr_modes = split(names["modes " (table = tables[i])], modes)
		for (j = 1; j <= nr_modes; j++)
			if (!is_stock(mode = modes[j]) && has_deep(table, mode))
				printf "| %s | %s | **%.2f** | %.2f | %.2f | %.2f |\n", table, mode,
				       deep_ratio(table, mode, EFFICIENCY), deep_ratio(table, mode, IOPS),
				       deep_ratio(table, mode, P50), deep_ratio(table, mode, P99)
	}
}

function print_comparison(table,    loads, nr_loads, modes, nr_modes, i, j, load, mode) {
	print "\n| Load | Mode | I/Os per CPU-second | IOPS | Median | p99 |\n|---|---|--:|--:|--:|--:|"
	nr_loads = split(names["loads " table], loads)
	nr_modes = split(names["modes " table], modes)
	for (j = 1; j <= nr_modes; j++)
		for (i = 1; i <= nr_loads; i++)
			if ((mode = modes[j]) ~ /^ib_dim/ && has(table, mode, load = loads[i]) &&
			    stock(table, load, IOPS))
				printf "| %s | %s | **%.2f** | %.3f | %.3f | %.2f |\n", load, mode,
				       ratio(table, mode, load, EFFICIENCY), ratio(table, mode, load, IOPS),
				       ratio(table, mode, load, P50), ratio(table, mode, load, P99)
}

# The initiator's and the target's, or a lone host's.
function per_host(table, mode, load, figure, format) {
	if (!mean(table, mode, load, CPU + 1))
		return sprintf(format, mean(table, mode, load, figure))
	return sprintf(format " + " format, mean(table, mode, load, figure),
		       mean(table, mode, load, figure + 1))
}

function print_every_mode(table,    loads, nr_loads, modes, nr_modes, i, j, load, mode) {
	print "\n<details><summary>Every mode</summary>\n"
	print "| Load | Mode | IOPS | Median us | p99 us | Interrupts/IO | CPU us/IO |"
	print "|---|---|--:|--:|--:|--:|--:|"
	nr_loads = split(names["loads " table], loads)
	nr_modes = split(names["modes " table], modes)
	for (i = 1; i <= nr_loads; i++)
		for (j = 1; j <= nr_modes; j++)
			if (has(table, mode = modes[j], load = loads[i]))
				printf "| %s | %s | %d | %.1f | %.1f | %s | %s |\n", load, mode,
				       mean(table, mode, load, IOPS), mean(table, mode, load, P50),
				       mean(table, mode, load, P99),
				       per_host(table, mode, load, INTERRUPTS, "%.2f"),
				       per_host(table, mode, load, CPU, "%.1f")
	print "\n</details>"
}

# A block of "depth efficiency median" for each mode, under the mode's name.
function write_plot_data(    modes, count, i, depth, load) {
	count = split("none dim hw-32-32 hw-64-200 ib_dim", modes)
	printf "" >plot_data
	for (i = 1; i <= count; i++) {
		if (!has("6.12", modes[i], "read-4k-d8"))
			continue
		print "depth", modes[i], modes[i] >plot_data
		for (depth = 1; depth <= 64; depth *= 2)
			if (has("6.12", modes[i], load = "read-4k-d" depth))
				print depth, mean("6.12", modes[i], load, EFFICIENCY),
				      mean("6.12", modes[i], load, P50) >plot_data
		print "\n" >plot_data
	}
}

END {
	print "# Benchmark results\n\n`make bench` writes this page." \
	      " [performance.md](performance.md) has the method and its limits.\n" \
	      "Ratios are against the stock kernel; \"a + b\" is the initiator and the target.\n"
	print_headlines()
	nr_all_tables = split(names["tables"], all_tables)
	for (t = 1; t <= nr_all_tables; t++) {
		print "\n## " all_tables[t]
		print_comparison(all_tables[t])
		print_every_mode(all_tables[t])
	}
	if (plot_data)
		write_plot_data()
}

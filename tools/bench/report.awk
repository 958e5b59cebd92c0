# SPDX-License-Identifier: GPL-2.0
#
# Rows of "table mode load" and seven figures in, Markdown out. A figure is the
# mean of its repeats. "Stock" is whichever of the modes none and dim has more
# IOPS on that load.

BEGIN {
	IOPS = 1; MBPS = 2; P50 = 3; P99 = 4; P9999 = 5; INTERRUPTS = 6; CPU = 7
	split("read-4k-d64 write-4k-d64 read-512-d128", DEEP)
}

function remember(list, key, item) {
	if (!((key, item) in seen))
		list[key] = list[key] " " item
	seen[key, item] = 1
}

{
	remember(names, "tables", $1)
	remember(names, "modes " $1, $2)
	remember(names, "loads " $1, $3)
	run = $1 SUBSEP $2 SUBSEP $3
	if (!repeats[run]++ || $4 < slowest[run])
		slowest[run] = $4
	if ($4 > fastest[run])
		fastest[run] = $4
	for (figure = IOPS; figure <= CPU; figure++)
		sum[run, figure] += $(figure + 3)
}

function has(table, mode, load) {
	return (table, mode, load) in repeats
}

function mean(table, mode, load, figure) {
	return has(table, mode, load) ? sum[table, mode, load, figure] / repeats[table, mode, load] : 0
}

function spread(table, mode, load) {
	if (repeats[table, mode, load] < 2)
		return ""
	return sprintf(" ±%.1f%%", 50 * (fastest[table, mode, load] - slowest[table, mode, load]) / \
		       mean(table, mode, load, IOPS))
}

function stock(table, load) {
	return mean(table, "dim", load, IOPS) > mean(table, "none", load, IOPS) ? "dim" : "none"
}

function ratio(table, mode, load, figure) {
	return mean(table, mode, load, figure) / mean(table, stock(table, load), load, figure)
}

function best_fixed(table, load,    modes, i, best) {
	for (i = split(names["modes " table], modes); i; i--)
		if (modes[i] ~ /^(hw-|dim-max)/ && mean(table, modes[i], load, IOPS) > best)
			best = mean(table, modes[i], load, IOPS)
	return best
}

function deep_gain(table,    i, product) {
	product = 1
	for (i = 1; i in DEEP; i++)
		product *= ratio(table, "ib_dim", DEEP[i], IOPS)
	return product ^ (1 / (i - 1))
}

function print_headlines(    tables, count, i, load, steps, holds, msecs) {
	print "## Headlines\n\n| What | ib_dim |\n|---|---|"
	count = split(names["tables"], tables)
	for (i = 1; i <= count; i++)
		if (has(tables[i], "ib_dim", DEEP[2]) && has(tables[i], "ib_dim", DEEP[3]))
			printf "| Deep IOPS against stock, geometric mean: %s | %.2fx |\n",
			       tables[i], deep_gain(tables[i])
	for (i = 1; i in DEEP; i++)
		if (has("6.12", "ib_dim", load = DEEP[i]) && best_fixed("6.12", load))
			printf "| %s against the best fixed hardware setting, and the one of 200 us |" \
			       " %.3fx, %.3fx |\n", load,
			       mean("6.12", "ib_dim", load, IOPS) / best_fixed("6.12", load),
			       mean("6.12", "ib_dim", load, IOPS) / mean("6.12", "hw-64-200", load, IOPS)
	if (has("6.12", "ib_dim-off", load = "read-4k-d1") && has("6.12", "none", load))
		printf "| Cost of policy off, %s | %.1f%% |\n", load,
		       100 / ratio("6.12", "ib_dim-off", load, IOPS) - 100
	count = split(step, steps)
	for (i = 1; i < count; i += 2) {
		holds = holds (i > 1 ? ", " : "") steps[i]
		msecs = msecs (i > 1 ? ", " : "") steps[i + 1]
	}
	if (count)
		printf "| Holds after a drop to depth 1, both ends together, in each repeat | %s |\n" \
		       "| Time to 90%% of the gain after a rise, likewise | %s ms |\n", holds, msecs
}

function print_comparison(table,    loads, count, i, load, peer) {
	print "\n| Load | Stock IOPS | ib_dim IOPS | Ratio | p50 ratio | p99 ratio |" \
	      " Interrupts/IO | CPU ratio |\n|---|--:|--:|--:|--:|--:|--:|--:|"
	count = split(names["loads " table], loads)
	for (i = 1; i <= count; i++) {
		peer = stock(table, load = loads[i])
		if (!has(table, "ib_dim", load) || !has(table, peer, load))
			continue
		printf "| %s | %d%s | %d%s | **%.3f** | %.3f | %.2f | %.2f → %.3f | %.2f |\n", load,
		       mean(table, peer, load, IOPS), spread(table, peer, load),
		       mean(table, "ib_dim", load, IOPS), spread(table, "ib_dim", load),
		       ratio(table, "ib_dim", load, IOPS), ratio(table, "ib_dim", load, P50),
		       ratio(table, "ib_dim", load, P99), mean(table, peer, load, INTERRUPTS),
		       mean(table, "ib_dim", load, INTERRUPTS), ratio(table, "ib_dim", load, CPU)
	}
}

function print_every_mode(table,    loads, nr_loads, modes, nr_modes, i, j, load, mode) {
	print "\n<details><summary>Every mode</summary>\n"
	print "| Load | Mode | IOPS | MB/s | p50 us | p99 us | p99.99 us | Interrupts/IO |" \
	      " CPU us/IO |\n|---|---|--:|--:|--:|--:|--:|--:|--:|"
	nr_loads = split(names["loads " table], loads)
	nr_modes = split(names["modes " table], modes)
	for (i = 1; i <= nr_loads; i++)
		for (j = 1; j <= nr_modes; j++)
			if (has(table, mode = modes[j], load = loads[i]))
				printf "| %s | %s | %d%s | %.1f | %.1f | %.1f | %.1f | %.3f | %.1f |\n",
				       load, mode, mean(table, mode, load, IOPS),
				       spread(table, mode, load), mean(table, mode, load, MBPS),
				       mean(table, mode, load, P50), mean(table, mode, load, P99),
				       mean(table, mode, load, P9999),
				       mean(table, mode, load, INTERRUPTS), mean(table, mode, load, CPU)
	print "\n</details>"
}

# A block of "depth IOPS p50" for each mode, under the mode's name.
function write_plot_data(    modes, count, i, depth, load) {
	count = split("none dim dim-max hw-64-400 poll ib_dim", modes)
	printf "" >plot_data
	for (i = 1; i <= count; i++) {
		if (!has("6.12", modes[i], "read-4k-d2"))
			continue
		print "depth", modes[i], modes[i] >plot_data
		for (depth = 1; depth <= 256; depth *= 2)
			if (has("6.12", modes[i], load = "read-4k-d" depth))
				print depth, mean("6.12", modes[i], load, IOPS),
				      mean("6.12", modes[i], load, P50) >plot_data
		print "\n" >plot_data
	}
}

END {
	print "# Benchmark results\n\n`make bench` writes this page." \
	      " [performance.md](performance.md) has the method and its limits.\n"
	print_headlines()
	nr_tables = split(names["tables"], all_tables)
	for (t = 1; t <= nr_tables; t++) {
		print "\n## " all_tables[t]
		print_comparison(all_tables[t])
		print_every_mode(all_tables[t])
	}
	if (plot_data)
		write_plot_data()
}

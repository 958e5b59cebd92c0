# SPDX-License-Identifier: GPL-2.0
# From the depths.dat that report.awk writes.
set terminal svg size 720,400 font "sans,13" background "white"
set title "4 KiB random reads, NVMe-oF between two hosts on mlx5, Linux 6.12, counted time"
set xlabel "Queue depth"
set logscale x 2
set grid
set key outside noenhanced
set style data linespoints

set output "efficiency.svg"
set ylabel "I/Os per CPU-second, both hosts"
set yrange [0:*]
plot for [mode=0:*] "depths.dat" index mode using 1:2 linewidth 2 title columnheader

set output "median.svg"
set ylabel "Median latency, us"
set yrange [*:*]
set logscale y 10
plot for [mode=0:*] "depths.dat" index mode using 1:3 linewidth 2 title columnheader

# Time and throughput against n for one family and variant. `warpmark plot` copies this script beside
# its pictures. Each NAME.gp there sets the variables below and loads it, so after an edit
# `gnuplot NAME.gp` draws NAME.svg again.
#
#   stem, heading, item    the file name, the title, and what the throughput counts
#   series, names, styles  the number of implementations, and the name and style of each
#   has_ceiling            whether a block for the ceiling follows theirs in the data file

data = stem . ".dat"
set terminal svg size 1000,460 dynamic noenhanced font "sans-serif,13" background "white"
set output stem . ".svg"

# Okabe and Ito's colours, which the colour-blind can tell apart. Markers differ too, for print.
array colours[12] = ["#0072B2", "#009E73", "#D55E00", "#777777", "#E69F00", "#CC79A7", \
                     "#000000", "#56B4E9", "#882255", "#999933", "#332288", "#44AA99"]
array markers[13] = [7, 5, 9, 6, 13, 11, 15, 4, 8, 12, 10, 2, 1]
do for [i = 1:series] {
  set style line i linewidth 2 pointsize 0.7 linecolor rgb colours[(styles[i] - 1) % 12 + 1] \
    pointtype markers[(styles[i] - 1) % 13 + 1]
}

set style line 100 linewidth 1.5 linecolor rgb "#000000" dashtype 2 pointtype -1

stats data using (log($1) / log(2)) name "sizes" nooutput
stats data using (log10($2)) name "times" nooutput
stats data using ($3 > 0 ? log10($3) : $2 > 0 && $3 != $3 ? 0 : NaN) name "rates" nooutput

size_label(p) = sprintf("%d%s", 2**(p % 10), p < 10 ? "" : word("K M G T", p / 10))
time_label(p) = p < 0 ? sprintf("%g µs", 10.0**p) : \
                p < 9 ? sprintf("%d %s", 10**(p % 3), word("µs ms s", p / 3 + 1)) : sprintf("%g s", 10.0**(p - 6))
rate_label(p) = p < 3 || p > 17 ? sprintf("%g", 10.0**p) : sprintf("%d%s", 10**(p % 3), word("K M G T P", p / 3))

first = floor(sizes_min)
last = ceil(sizes_max)
set logscale xy
set xrange [2.0**(sizes_min - 0.4):2.0**(sizes_max + 0.4)]
set xtics nomirror ()
do for [p = first:last:(last - first) / 9 + 1] { set xtics add (size_label(p) 2.0**p) }
if (last - first <= 1) { set xrange [2.0**(first - 0.4):2.0**(last + 0.4)] }
set xlabel "n (1K = 1024)"
set border 3 linecolor rgb "#555555"
set grid xtics ytics linetype 1 linecolor rgb "#e4e4e4"

# The key is drawn once, under both panels, five entries to a row.
key_rows = (series + has_ceiling + 4) / 5
set multiplot layout 1,2 title heading font ",15" margins 0.09,0.98,0.16 + 0.05 * key_rows,0.89 spacing 0.1
set key at screen 0.5,0.015 center bottom vertical maxrows key_rows Left reverse samplen 2.5 width 1

do for [column = 2:3] {
  low = floor(column == 2 ? times_min : rates_min)
  high = floor(column == 2 ? times_max : rates_max) + 1
  set yrange [0.999 * 10.0**low:1.001 * 10.0**high]
  set ytics nomirror ()
  do for [p = low:high] { set ytics add ((column == 2 ? time_label(p) : rate_label(p)) 10.0**p) }
  set ylabel (column == 2 ? "time" : item . " per second")
  plot for [i = 1:series + has_ceiling] data index i - 1 using 1:column with linespoints \
         linestyle (i <= series ? i : 100) title (i <= series ? names[i] : "ceiling")
  unset key
}
unset multiplot

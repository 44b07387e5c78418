# Turns lines of "side name seconds amount unit" into a table. A peer's line comes before ours.
function share(seconds) {
  return $5 in peak ? sprintf("%.0f%%", 100 * $4 / seconds / peak[$5]) : "-"
}

BEGIN { row = "%-18s %12s %12s %7s %11s %11s\n" }

$2 == "peak" {
  peak[$5] = $4 / $3
  printf "measured peak: %.0f G%s/s\n", peak[$5] / 1e9, $5
  next
}

$1 == "peer" { peer[$2] = $3; next }

{
  if (!rows++)
    printf row, "benchmark", "dpcxx (us)", "peer (us)", "speed", "dpcxx/peak", "peer/peak"
  split($2, name, "/")
  theirs = $2 in peer ? peer[$2] : peer[name[1]]
  speed = theirs / $3
  printf row, $2, sprintf("%.2f", $3 * 1e6), sprintf("%.2f", theirs * 1e6),
    sprintf("%.2fx", speed), share($3), share(theirs)
  if ($5 != "launches") {
    logarithms += log(speed)
    if (!kernels++ || speed < lowest)
      lowest = speed
  }
}

END {
  if (kernels)
    printf "kernels: geometric mean %.3fx, lowest %.2fx\n", exp(logarithms / kernels), lowest
}

export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[Math.floor((sorted.length - 1) / 2)] + sorted[Math.floor(sorted.length / 2)]) / 2;
}

export async function secondsOf(work) {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}

/** The median seconds of each peer. They take turns, so that a change in load falls on all of them. */
export async function interleaved(rounds, peers) {
  const times = Object.entries(peers).map(([name, work]) => ({ name, work, seconds: [] }));
  for (let round = 0; round < rounds; round += 1) {
    for (const { work, seconds } of times) seconds.push(await secondsOf(work));
  }
  return Object.fromEntries(times.map(({ name, seconds }) => [name, median(seconds)]));
}

/** Prints a figure, beside its target if it has one. A missed target fails the run. */
export function report(label, value, { unit = "", atLeast, atMost } = {}) {
  const shown = (number) => `${Number.isInteger(number) ? number : Number(number.toPrecision(3))} ${unit}`.trim();
  const met = value >= (atLeast ?? value) && value <= (atMost ?? value);
  const bound = atLeast ?? atMost;
  const target = `target: at ${atLeast === undefined ? "most" : "least"} ${shown(bound ?? 0)}, ${met ? "met" : "MISSED"}`;
  console.log(`  ${label.padEnd(64)} ${shown(value).padStart(12)}  ${bound === undefined ? "" : target}`.trimEnd());
  if (!met) process.exitCode = 1;
}

/** How shells, npx, pnpm, yarn and Python say that a program is not installed. */
const NOT_FOUND = [
  /\b(?:sh|bash|dash): (?:(?:line )?\d+: )?(?:exec: )?([^\s:]+): (?:command )?not found$/m,
  /command not found: (\S+)$/m,
  /Command "([^"\s]+)" not found/,
  /npx canceled due to missing packages and no YES option: \["(@?[^@"]+)/,
  /python[\d.]*: No module named (\S+)$/m,
  /^pyenv: (\S+): command not found$/m,
];
const RUNNERS = ["vitest", "jest", "mocha", "ava", "tap", "tsc", "vue-tsc", "tsx", "turbo", "nx", "pytest"];

/**
 * The program that a failed command could not start, or null. A failing test may print the same words, so they count
 * only with the shell's own exit code, or for a program that the command names or that is a known runner.
 */
export function missingProgram(command: string, { code, tail }: { code: number; tail: string }): string | null {
  if (code === 0) return null;
  const named = [...RUNNERS, ...command.split(/\s+/)];
  const found = NOT_FOUND.flatMap((pattern) => pattern.exec(tail)?.[1] ?? []);
  return found.find((program) => code === 127 || named.includes(program)) ?? null;
}

/** How busy a machine is. The limits on that have the same fields. */
export interface Load {
  /** The one-minute load average over the number of cores. */
  perCore: number;
  freeMemoryPercent: number;
  swapPercent: number;
}

/** Describes each limit that the machine exceeds. */
export function exceededLimits(now: Load, limits: Load): string[] {
  const exceeded: [boolean, string][] = [
    [now.perCore > limits.perCore, `load is ${now.perCore.toFixed(2)} per core, above the limit of ${limits.perCore}`],
    [
      now.freeMemoryPercent < limits.freeMemoryPercent,
      `free memory is ${now.freeMemoryPercent.toFixed(1)}%, below the limit of ${limits.freeMemoryPercent}%`,
    ],
    [
      now.swapPercent > limits.swapPercent,
      `swap in use is ${now.swapPercent.toFixed(1)}%, above the limit of ${limits.swapPercent}%`,
    ],
  ];
  return exceeded.flatMap(([past, words]) => (past ? [words] : []));
}

const CI_VARIABLES = ["CI", "GITHUB_ACTIONS", "JENKINS_URL", "TEAMCITY_VERSION", "TF_BUILD"];

/** The variable that shows this to be a CI service, if any. */
export function ciVariable(environment: Readonly<Record<string, string | undefined>>): string | undefined {
  return CI_VARIABLES.find((name) => !/^(|0|false)$/i.test(environment[name] ?? ""));
}

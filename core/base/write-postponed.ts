import { Failure } from "./failure.js";

/** A write that is not urgent found no budget. Its job ends, so that it holds up no other, and runs again later. */
export class WritePostponed extends Failure {
  constructor(readonly delayMs: number) {
    super("github", "the write budget is kept for more urgent writes");
  }
}

/** The failure that a job reports. A postponed write comes last, as it must not delay the retry of a real failure. */
export function firstFault(outcomes: readonly unknown[]): Failure | null {
  const faults = outcomes.filter((outcome) => outcome instanceof Failure);
  return faults.find((fault) => !(fault instanceof WritePostponed)) ?? faults[0] ?? null;
}

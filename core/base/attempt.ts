import { Failure } from "./failure.js";

/** Gives a `Failure` back as a value. Any other error is a fault in Teamgate, and is thrown on. */
export async function attempt<T>(work: () => Promise<T>): Promise<T | Failure> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof Failure) return error;
    throw error;
  }
}

/** Whether trying again later could help, with nothing changed by anyone. */
export function isRetryable(failure: Failure): boolean {
  return failure.id === "github";
}

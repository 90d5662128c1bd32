/** An expected error. The CLI exits with its id, and a gate reports it as undecided. */
export class Failure extends Error {
  constructor(
    /** The last part of an exit id, such as `file-invalid`. */
    readonly id: string,
    message: string,
    readonly repair: string | null = null,
  ) {
    super(message);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Why a command cannot run. It is shown to whoever typed it. */
export class Refusal extends Error {}

/** Returns a `Failure` instead of throwing it. Any other error is a bug in Teamgate, and is rethrown. */
export async function attempt<T>(work: () => Promise<T>): Promise<T | Failure> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof Failure) return error;
    throw error;
  }
}

/** Whether a retry could succeed without anyone fixing anything. */
export function isRetryable(failure: Failure): boolean {
  return failure.id === "github";
}

/** Like `attempt`, but throws a failure that a retry could mend, so that the job runs again. */
export async function attemptOrRetry<T>(work: () => Promise<T>): Promise<T | Failure> {
  const outcome = await attempt(work);
  if (outcome instanceof Failure && isRetryable(outcome)) throw outcome;
  return outcome;
}

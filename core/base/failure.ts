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

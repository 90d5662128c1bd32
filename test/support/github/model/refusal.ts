/** GitHub saying no. The server answers with it; a test's own action throws it. */
export class Refusal extends Error {
  status: number;
  headers: Record<string, string>;

  constructor(status: number, message: string, headers: Record<string, string> = {}) {
    super(message);
    this.status = status;
    this.headers = headers;
  }
}

export function refuse(status: number, message: string, headers?: Record<string, string>): never {
  throw new Refusal(status, message, headers);
}

export const found = <T>(value: T | undefined, message = "Not Found") => value ?? refuse(404, message);

export function limit(field: string, size: number, most: number) {
  if (size > most) refuse(422, `Validation Failed: ${field} is too long (maximum is ${most}; ${size} supplied)`);
}

export const bytes = (text?: string | null) => Buffer.byteLength(text ?? "");
export const characters = (text?: string | null) => [...(text ?? "")].length;

/** Runs an action, and gives GitHub's refusal as a value. */
export function attempted<T>(action: () => T): { value: T } | { reason: string } {
  try {
    return { value: action() };
  } catch (error) {
    if (error instanceof Refusal) return { reason: error.message };
    throw error;
  }
}

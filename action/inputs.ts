import { getInput } from "@actions/core";
import { Failure } from "../core/base/failure.js";

export interface Inputs {
  token: string;
  publish: boolean;
  fail: boolean;
  review: { file: string; seat: string } | null;
  pull: number | null;
  commit: string | null;
  login: string | null;
}

/** GitHub does not validate a composite action's inputs. */
export function readInputs(): Inputs {
  const read = (name: string, pattern: RegExp, wanted: string): string | null => {
    const value = getInput(name.replace("-", "_"));
    if (value !== "" && !pattern.test(value))
      throw new Failure(
        "invocation",
        `the input ${name} must be ${wanted}`,
        `correct ${name} under "with:" in the workflow`,
      );
    return value || null;
  };
  const isOn = (name: string): boolean => read(name, /^(true|false)$/i, "true or false")?.toLowerCase() !== "false";
  const [token, file, seat] = [getInput("token"), getInput("findings"), getInput("as")];
  if (!token)
    throw new Failure(
      "invocation",
      "the input token is empty",
      "check that its secret exists, or remove the input to use the workflow's own token",
    );
  if (file && !seat)
    throw new Failure(
      "invocation",
      'the input "findings" is set without "as"',
      'set "as" to the seat that wrote the review',
    );
  if (seat && !file)
    throw new Failure(
      "invocation",
      'the input "as" is set without "findings"',
      'set "findings" to the file that the reviewer wrote',
    );
  return {
    token,
    publish: isOn("publish"),
    fail: isOn("fail"),
    review: file ? { file, seat } : null,
    pull: Number(read("pull-request", /^[1-9]\d*$/, "a pull request's number")) || null,
    commit: read("commit", /^[0-9a-f]{40}$/i, "a commit's full hash, of 40 digits")?.toLowerCase() ?? null,
    login: getInput("login").toLowerCase() || null,
  };
}

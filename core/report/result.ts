import type { Annotation } from "./verdict.js";

/** A commit status, as posted. */
export interface StatusOutput {
  name: string;
  state: "success" | "pending" | "failure" | "error";
  /** At most 140 characters. */
  description: string;
  url: string | null;
}

/** A check run, as posted. */
export interface CheckOutput {
  name: string;
  /** Null while in progress. */
  conclusion: "success" | "failure" | "cancelled" | null;
  title: string;
  summary: string;
  annotations: Annotation[];
  /** Tells a later job whether anything here has changed. */
  digest: string;
}

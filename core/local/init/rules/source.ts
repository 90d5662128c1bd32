import type { Workflow } from "./workflows.js";

/** The repository that a copy of Teamgate came from, and a tag or commit in it. */
export interface Source {
  repository: string;
  ref: string | null;
}

/** The placeholder in shipped files. An account name cannot contain `<`, so nobody can register it. */
const UNKNOWN_REPOSITORY = "<owner>/teamgate";
export const FILL_PLACEHOLDER =
  "run teamgate init --workflow --from <owner/name>, naming the GitHub repository that you got Teamgate from";
const LATEST_RELEASE = "v0";

const REPOSITORY = String.raw`(\w[\w-]*/[\w.-]+?)(?:\.git)?/?`;
const REF = String.raw`(\w[\w./-]*)`;
const TYPED = new RegExp(`^${REPOSITORY}(?:@${REF})?$`);
const ADDRESS = new RegExp(
  String.raw`^(?:github:|(?:[\w+]+://)?(?:[^@/]+@)?github\.com[:/])${REPOSITORY}(?:#${REF})?$`,
  "i",
);

/** Reads `owner/name`, `owner/name@ref`, or any form of a git address on github.com. */
export function parseSource(text: string): Source | null {
  const [, repository, ref] = ADDRESS.exec(text.trim()) ?? TYPED.exec(text.trim()) ?? [];
  return repository && !isWrongSource(repository) ? { repository, ref: ref ?? null } : null;
}

/** True of the placeholder, and of GitHub's account `teamgate`, which belongs to an unrelated company. */
function isWrongSource(uses: string): boolean {
  return /^(<owner>|teamgate)\//i.test(uses);
}

export function holdsPlaceholder(text: string | null): boolean {
  return text?.includes(UNKNOWN_REPOSITORY) ?? false;
}

/**
 * Puts the real repository in place of the placeholder, in a step's `uses` and in a schema's address. A version that
 * the user wrote after the placeholder is kept.
 */
export function withSource(text: string, { repository, ref }: Source): string {
  const placeholder = new RegExp(String.raw`${UNKNOWN_REPOSITORY}([@/])([\w.-]+)`, "g");
  return text.replace(placeholder, (_, separator: string, version: string) => {
    return `${repository}${separator}${ref && version === LATEST_RELEASE ? ref : version}`;
  });
}

/** The first line of a file that `init` writes, by which an editor finds its schema. */
export function schemaComment(name: string): string {
  return `# yaml-language-server: $schema=https://raw.githubusercontent.com/${UNKNOWN_REPOSITORY}/${LATEST_RELEASE}/schema/${name}.schema.json`;
}

/** What is wrong with each workflow whose `uses` does not point at Teamgate's repository. */
export function wrongSourcesIn(workflows: readonly Workflow[]): { message: string; repair: string }[] {
  const wrong = workflows.filter(({ uses }) => isWrongSource(uses));
  return wrong.map(({ path, uses }) => {
    if (uses.startsWith("<"))
      return { message: `${path} uses ${uses}, which is a placeholder`, repair: `${FILL_PLACEHOLDER}, and merge that` };
    const message = `${path} uses ${uses}, but that GitHub account is an unrelated company's`;
    return { message, repair: `in ${path}, replace ${uses.split("@")[0]} with the repository that Teamgate came from` };
  });
}

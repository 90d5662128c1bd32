/** The repository that a copy of Teamgate came from, and a tag or commit in it. */
export interface Source {
  repository: string;
  ref: string | null;
}

/** The placeholder in shipped files. An account name cannot contain `<`, so nobody can register it. */
export const UNKNOWN_REPOSITORY = "<owner>/teamgate";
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
export function isWrongSource(uses: string): boolean {
  return /^(<owner>|teamgate)\//i.test(uses);
}

/** Puts the real repository in place of the placeholder, in a step's `uses` and in a schema's address. */
export function withSource(text: string, { repository, ref }: Source): string {
  const placeholder = new RegExp(`${UNKNOWN_REPOSITORY}([@/])${LATEST_RELEASE}`, "g");
  return text.replace(placeholder, (_, separator: string) => `${repository}${separator}${ref ?? LATEST_RELEASE}`);
}

export function schemaAddress(name: string): string {
  return `https://raw.githubusercontent.com/${UNKNOWN_REPOSITORY}/${LATEST_RELEASE}/schema/${name}.schema.json`;
}

/** The error for a workflow whose `uses` does not point at Teamgate's repository. */
export function wrongSourceIn(path: string, uses: string): { message: string; repair: string } {
  const why = uses.startsWith("<") ? "which is a placeholder" : "but that GitHub account is an unrelated company's";
  return {
    message: `${path} uses ${uses}, ${why}`,
    repair: uses.startsWith("<")
      ? `${FILL_PLACEHOLDER}, and merge the change`
      : `in ${path}, replace ${uses.split("@")[0]} with the repository that you got Teamgate from`,
  };
}

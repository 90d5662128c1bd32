import { AGENTS, type Agent, agentOfAddress, labOfModel } from "./agents.js";

/** A sign that an agent worked on something. It is text that anyone can type or remove. */
export interface Mark {
  agent: Agent;
  /** The name beside a co-author's address, which often gives the model. Otherwise empty. */
  name: string;
  /** The maker of the model, where the name or the agent tells. */
  maker: string | null;
}

export interface Markable {
  message: string;
  authorEmail: string;
  committerEmail?: string | undefined;
}

/** A squash can wrap the line before the address, and some agents leave out the angle brackets. */
const COAUTHOR = /co-authored[- ]by:((?:(?!co-authored)[^\n]|\n(?=<)){0,300})/gi;
const ADDRESS = /(?<![\w.+-])[\w.+-]+(?:\[bot\])?@[\w.-]*\w/gi;

/** The agents that a commit's author, committer and co-author addresses name. One agent may appear several times. */
export function marksOf({ message, authorEmail, committerEmail = "" }: Markable): Mark[] {
  return [...markAt(authorEmail, ""), ...markAt(committerEmail, ""), ...coauthorMarks(message)];
}

/** Reads the whole text, not only its trailers: a squash indents these lines, or leaves them in the middle. */
export function coauthorMarks(text: string): Mark[] {
  return [...text.matchAll(COAUTHOR)].flatMap(([, coauthor = ""]) => {
    // A name can hold an `@` too, as the model id `claude-opus-4@20250514` does.
    return [...coauthor.matchAll(ADDRESS)].flatMap(({ 0: address, index }) => {
      const name = coauthor.slice(0, index).split(/>,?/).at(-1) ?? "";
      return markAt(address, name.replace(/([<([]|&lt;)\s*$/, "").trim());
    });
  });
}

/** The agents that a pull request's opener and its branch's prefix name. */
export function pullMarks(opener: string, branch: string): Mark[] {
  return AGENTS.filter(
    ({ accounts, branchPrefixes }) =>
      accounts.includes(opener) || branchPrefixes.some((prefix) => branch.toLowerCase().startsWith(prefix)),
  ).map((agent) => markOf(agent, ""));
}

export function markOf(agent: Agent, name: string): Mark {
  return { agent, name, maker: labOfModel(name) ?? (agent.runsOwnModels ? agent.vendor : null) };
}

function markAt(address: string, name: string): Mark[] {
  const agent = agentOfAddress(address);
  return agent ? [markOf(agent, name)] : [];
}

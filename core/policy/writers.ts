import { AGENTS, type Agent, labOfModel } from "./agents.js";
import { type Mark, markOf } from "./marks.js";
import type { Policy } from "./policy.js";
import type { Seat } from "./team.js";

/** One author of a text, other than an account. */
export interface Writer {
  /** For a report. */
  name: string;
  seats: Seat[];
  /** Null stands for a lab that is not known. */
  labs: (string | null)[];
  /** An accepted `signature` replaces the account as the author. With any other `trace`, both are authors. */
  by: "signature" | "trace";
}

export const UNLISTED_AGENT: Writer = {
  name: "an agent that the team does not list",
  seats: [],
  labs: [null],
  by: "trace",
};
const ASSISTED = /^[ \t]*assisted-by:(.{1,200})/gim;

/** A mark makes all of that agent's seats authors. The lab is the model's maker if known, or else the seats' lab. */
export function markedWriters(marks: readonly Mark[], { team }: Policy): Writer[] {
  const distinct = new Map(marks.map((mark) => [`${mark.agent.name} ${mark.maker}`, mark]));
  return [...distinct.values()].map(({ agent, maker }) => {
    const seats = team.seats.filter((seat) => agentOfSeat(seat) === agent);
    const labs = maker || seats.length === 0 ? [maker] : seats.map(({ lab }) => lab);
    // The team may have a name of its own for the maker, such as `claude` for `anthropic`.
    const aliases = team.seats.filter(({ model }) => maker && labOfModel(model) === maker).map(({ lab }) => lab);
    return { name: agent.name, seats, labs: [...labs, ...aliases.filter((lab) => lab !== null)], by: "trace" };
  });
}

/** The agent that a seat's `cli` names, or else its name or its model, or else the one that runs its lab's models. */
function agentOfSeat({ cli = "", name, model, display, lab }: Seat): Agent | undefined {
  // In `cursor-claude`, Cursor is the agent and Claude the model that it runs.
  const namedIn = (text: string): Agent | undefined => {
    const named = AGENTS.filter(({ seatWords }) => seatWords.test(text));
    return named.find(({ runsOwnModels }) => !runsOwnModels) ?? named[0];
  };
  const maker = labOfModel(model) ?? lab;
  return (
    namedIn(cli) ??
    namedIn(`${name} ${model} ${display}`) ??
    AGENTS.find(({ vendor }) => vendor === lab) ??
    AGENTS.find(({ vendor }) => vendor === maker)
  );
}

/** Projects ask for `Assisted-by: Claude:claude-opus-5`, for free text, or for the bare word `LLM`. */
export function assistingWriters(message: string, policy: Policy): Writer[] {
  return [...message.matchAll(ASSISTED)].flatMap(([, text = ""]) => {
    // With an address, the line credits a person.
    if (text.includes("@")) return [];
    const maker = labOfModel(text);
    const [tool = ""] = text.split(":");
    const agent = AGENTS.find(({ seatWords }) => seatWords.test(tool)) ?? AGENTS.find(({ vendor }) => vendor === maker);
    return agent ? markedWriters([markOf(agent, text)], policy) : [{ ...UNLISTED_AGENT, labs: [maker] }];
  });
}

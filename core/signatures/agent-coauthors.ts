import { agentOfAddress } from "../team/agents.js";
import { coauthorMarks } from "../team/marks.js";

export function labOfAddress(email: string): string | null {
  return agentOfAddress(email)?.vendor ?? null;
}

export function agentCoauthors(message: string): { name: string; lab: string }[] {
  return coauthorMarks(message).map(({ name, agent }) => ({ name, lab: agent.vendor }));
}

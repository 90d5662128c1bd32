import { Failure } from "../base/failure.js";
import type { Pull } from "../ports/pulls.js";
import type { Repository } from "../ports/repository.js";

export async function requirePull(repo: Repository, number: number): Promise<Pull> {
  const pull = await repo.pulls.get(number);
  if (!pull)
    throw new Failure("no-pull", `${repo.name} has no pull request #${number}`, "check the number and the repository");
  return pull;
}

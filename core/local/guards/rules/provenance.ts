import { posix } from "node:path";
import type { CoverageMatrix } from "../../../../schema/generated/reports/guard-provenance.js";
import { groupBy } from "../../../base/lists.js";
import { readmeListings, type Section } from "./readme-listings.js";

type Fixture = CoverageMatrix["fixtures"][number];

export interface FixtureTree {
  /** The name of the top folder. */
  name: string;
  /** Paths from the top folder, with `/`. */
  fixtures: readonly string[];
  /** Each README's path and text. */
  readmes: ReadonlyMap<string, string>;
}

export function coverageMatrix(tree: FixtureTree): CoverageMatrix {
  const sections = new Map(tree.fixtures.map((file) => [file, new Set<Section>()]));
  const notProduced: { cli: string; kind: string; reason: string }[] = [];
  const problems: string[] = [];
  for (const readme of [...tree.readmes.keys()].sort()) {
    for (const { name, section, line, marked, reason } of readmeListings(tree.readmes.get(readme) ?? "")) {
      const ofFile = sections.get(posix.join(posix.dirname(readme), name));
      if (ofFile) ofFile.add(section);
      else if (section === "not-produced") notProduced.push({ cli: cliOf(tree, readme), kind: name, reason });
      else if (marked)
        problems.push(`${readme}, line ${line}: there is no fixture named ${name}; correct or remove that entry`);
    }
  }

  const absent = new Set(notProduced.map(({ cli, kind }) => `${cli}/${kind}`));
  const fixtures = tree.fixtures.toSorted().map((file): Fixture => {
    const under = sections.get(file) ?? new Set();
    const real = under.has("capture") && under.size === 1;
    const [cli, kind] = [cliOf(tree, file), posix.basename(file).replace(/(?<=.)\..*/s, "")];
    if (under.size === 0)
      problems.push(
        `${file} does not say where it came from: list it under a Captured or Constructed heading in its folder's README`,
      );
    if (under.has("capture") && !real)
      problems.push(`${file} is listed both as captured and as not captured: remove one of the entries`);
    if (real && absent.has(`${cli}/${kind}`))
      problems.push(`${file} is a capture, but "${kind}" is listed under Not produced: remove that entry`);
    return { file, cli, kind, provenance: real ? "capture" : under.size > 0 ? "constructed" : "undocumented" };
  });
  return {
    clis: [...new Set([...fixtures, ...notProduced].map(({ cli }) => cli))].sort(),
    cells: grouped(fixtures, "cli", (ofCli) => grouped(ofCli, "kind", countsOf)),
    notProduced: grouped(notProduced, "cli", (ofCli) => grouped(ofCli, "kind", ([first]) => first?.reason ?? "")),
    fixtures,
    problems,
  };
}

export function countsOf(fixtures: readonly Fixture[]): { real: number; constructed: number; undocumented: number } {
  const count = (wanted: Fixture["provenance"]): number =>
    fixtures.filter(({ provenance }) => provenance === wanted).length;
  return { real: count("capture"), constructed: count("constructed"), undocumented: count("undocumented") };
}

function cliOf(tree: FixtureTree, path: string): string {
  return path.includes("/") ? path.slice(0, path.indexOf("/")) : tree.name;
}

function grouped<Key extends string, T extends Record<Key, string>, V>(
  items: readonly T[],
  key: Key,
  sum: (group: T[]) => V,
): Record<string, V> {
  const groups = groupBy(items, (item) => item[key]);
  return Object.fromEntries([...groups].map(([name, group]) => [name, sum(group)]));
}

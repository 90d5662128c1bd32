import { access, constants, stat } from "node:fs/promises";
import { delimiter, join } from "node:path";

export async function hasProgram(program: string): Promise<boolean> {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const candidates = program.includes("/") ? [program] : folders.map((folder) => join(folder, program));
  const runnable = (path: string): Promise<boolean> =>
    access(path, constants.X_OK).then(
      async () => (await stat(path)).isFile(),
      () => false,
    );
  return (await Promise.all(candidates.map(runnable))).includes(true);
}

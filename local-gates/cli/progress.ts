const TICK_MS = 1000;
const CLEAR_LINE = "\r\x1b[K";

type Terminal = Pick<NodeJS.WriteStream, "isTTY" | "write">;

let detail = "";

/** Sets the text of the progress line. */
export function reportProgress(text: string): void {
  detail = text;
}

/** Keeps one line up to date while `work` runs. A quick command shows none, and neither does a pipe or a log. */
export async function withProgress<T>(name: string, terminal: Terminal, work: () => Promise<T>): Promise<T> {
  if (!terminal.isTTY) return work();
  let seconds = 0;
  const timer = setInterval(() => {
    seconds += TICK_MS / 1000;
    terminal.write(`${CLEAR_LINE}teamgate ${name}: ${seconds} s${detail && `, ${detail}`}`);
  }, TICK_MS);
  try {
    return await work();
  } finally {
    clearInterval(timer);
    if (seconds > 0) terminal.write(CLEAR_LINE);
  }
}

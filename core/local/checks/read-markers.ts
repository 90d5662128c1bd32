import type { LocalContext } from "./local-context.js";
import { isMarkerFile, type LocalMarker, MARKER_FOLDERS, readMarker } from "./rules/marker.js";

// This is apart from markers.ts so that `teamgate todo` does not load the code for locks and processes.

/** The markers on disk. To decide a merge use `openMarkers`, which also accounts for a killed hourly pass. */
export async function readMarkers({ notes }: Pick<LocalContext, "notes">): Promise<LocalMarker[]> {
  const markers: LocalMarker[] = [];
  for (const folder of MARKER_FOLDERS) {
    for (const file of (await notes.list(folder)).filter(isMarkerFile)) {
      const text = await notes.read(`${folder}/${file}`);
      if (text !== null) markers.push(readMarker(`${folder}/${file}`, text));
    }
  }
  return markers;
}

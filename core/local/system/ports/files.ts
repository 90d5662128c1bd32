export interface Files {
  /** UTF-8 text exactly as stored, with any BOM, or null when there is no such file. */
  read(path: string): Promise<string | null>;
  /** Replaces the whole file or none of it. */
  write(path: string, text: string): Promise<void>;
  /** Everything but folders, at any depth, as paths from `folder` with `/`. Empty when there is no such folder. */
  list(folder: string): Promise<string[]>;
}

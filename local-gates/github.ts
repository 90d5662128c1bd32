export async function readElsewhere(repository: string, path: string): Promise<string | null> {
  throw new Error(`${repository} ${path}`);
}

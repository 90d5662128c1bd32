/** Whether Teamgate wrote it, whatever account posted it: with a person's token, that may be an author's. */
export function isTagged(comment: string): boolean {
  return comment.startsWith("<!-- teamgate:");
}

/** Whether Teamgate wrote this comment. The account cannot tell: Teamgate may post with an author's own token. */
export function isTagged(comment: string): boolean {
  return comment.startsWith("<!-- teamgate:");
}

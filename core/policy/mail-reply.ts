import { linesOf } from "./lines.js";

/** "From" and the fields that follow it, as mail clients in common languages write them. */
const FROM = /^\**(From|Von|De|Van|Da|Od|Från|Fra|Lähettäjä|От|差出人|发件人|寄件者|보낸 사람) ?[:：]/i;
const NEXT_FIELD =
  /^\**(Sent|Date|To|Subject|Gesendet|Datum|An|Envoyé|Enviad[oa]( e[lm])?|Fecha|Data|Verzonden|Inviato|Wysłane|Skickat|Sendt|Lähetetty|Отправлено|送信日時|发送时间|寄件日期|보낸 날짜) ?[:：]/i;
const DIVIDER =
  /^(-{2,} ?(Original|Forwarded|Ursprüngliche|Message d'origine|Mensaje original|Oorspronkelijk|原始邮件)[\p{L} ]*-{2,}|Begin forwarded message:)$/iu;
/** "On 3 May 2026, A wrote:". A date is required, so that a sentence about what somebody wrote does not match. */
const ATTRIBUTION =
  /^(On|Le|El|Il|Em|Am|Op|Den|在) (?=.*\d[:/.\d]\d).*(wrote|écrit|escribió|scritto|escreveu|schrieb|schreef|skrev|写道)[^:：]*[:：]$/;
/** No client's header line is longer, and the expressions above stay quick below it. */
const LONGEST_LINE = 300;

/**
 * A comment without the earlier message that a mail client appended to it. A message quoted with `>` is left, since
 * Markdown already makes it a quote and the reply may stand below it.
 */
export function withoutQuotedMail(comment: string): string {
  const lines = linesOf(comment);
  const seen = lines.map((line) => line.slice(0, LONGEST_LINE).trim());
  let isInFence = false;
  for (const [index, line] of seen.entries()) {
    if (/^(```[^`]*|~~~.*)$/.test(line)) isInFence = !isInFence;
    if (!isInFence && startsQuotedMail(seen.slice(index, index + 6))) return lines.slice(0, index).join("\n");
  }
  return comment;
}

function startsQuotedMail([line = "", ...below]: readonly string[]): boolean {
  if (DIVIDER.test(line)) return true;
  const [next = "", second = ""] = below;
  if (/^[_-]{10,}$/.test(line)) return FROM.test(next) && startsQuotedMail(below);
  // A long sender or attribution is wrapped onto a second line.
  if (FROM.test(line)) return NEXT_FIELD.test(next) || NEXT_FIELD.test(second);
  const message = ATTRIBUTION.test(line) ? below : ATTRIBUTION.test(`${line} ${next}`) ? below.slice(1) : null;
  return message !== null && !message.find((text) => text !== "")?.startsWith(">");
}

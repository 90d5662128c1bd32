import { expect, it } from "vitest";
import { openWorld, REVIEW, replies } from "../support/world.js";

/** Long enough to hold a digit, without which it would be read as a word. */
const short = (pr) => pr.head.slice(0, 20);
const lineToPaste = (pr) => /^\/teamgate .*/m.exec(replies(pr).at(-1))?.[0];

it("closes nothing on a hash that is cut short with dots, and gives the line that does", async () => {
  const world = await openWorld("App");
  const pr = await world.open();
  await world.say(pr, "gemini", "/teamgate finding Wrong");

  await world.say(pr, "gemini", "/teamgate close F1 4f0c2d9b… fixed there");
  expect([pr.result(REVIEW).state, lineToPaste(pr)]).toEqual(["failure", undefined]);
  expect(replies(pr).at(-1)).toContain(`The head is ${pr.head}`);

  await world.say(pr, "gemini", `/teamgate close F1 \`${short(pr).toUpperCase()}...\` fixed, see $& \`\`\` @all`);
  expect(pr.result(REVIEW).state).toBe("failure");
  expect(replies(pr).at(-1)).toContain(`\n/teamgate close F1 ${pr.head} fixed, see $& \`\`\` @all\n\`\`\`\`\n`);

  await world.say(pr, "gemini", lineToPaste(pr));
  expect(pr.result(REVIEW).state).toBe("success");
});

it("completes the hash of a review, asks for its findings again, and waits for them", async () => {
  const world = await openWorld("App");
  const pr = await world.open();
  await world.say(pr, "gemini", `/teamgate review ${short(pr)}\n\`\`\`yaml\n- title: Wrong\n\`\`\``);
  expect(lineToPaste(pr)).toBe(`/teamgate review ${pr.head}`);
  // Findings may also stand above the command.
  expect(replies(pr).at(-1)).toContain("repeat the rest of your comment, such as findings");
  expect(pr.result(REVIEW).title).toBe("Waiting for gemini to resend a refused review");
});

it("repeats neither an Owner line nor forbidden text", async () => {
  const world = await openWorld("App", { settings: "shared: [maintainer]" });
  const pr = await world.open({ commits: [{ message: "Unsigned" }] });
  await world.say(pr, "maintainer", `/teamgate sign ${short(pr)}\n\nOwner: maintainer`);
  expect(lineToPaste(pr)).toBe(`/teamgate sign ${pr.head}`);
  await world.say(pr, "gemini", `/teamgate close F1 ${short(pr)} see SECRET-1`);
  expect(replies(pr).at(-1)).toContain("[withheld]");
  // This pattern matches only at the start of a line, as the reason is when it is recorded.
  for (const command of ["close F1", "waive review"])
    await world.say(pr, "maintainer", `/teamgate ${command} ${short(pr)} Claude-Session: 1\n\nOwner: maintainer`);
  expect(JSON.stringify([replies(pr), world.events()])).not.toMatch(/Owner:|SECRET-1|Claude-Session/);
  expect(lineToPaste(pr)).toBe(`/teamgate waive review ${pr.head} [withheld]`);
});

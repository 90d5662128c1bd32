import { expect, it } from "vitest";
import { readJunit } from "../../../core/paces/junit.js";
import { readMarker, renderMarker } from "../../../core/paces/marker.js";
import { readPushRequest } from "../../../core/paces/push-request.js";

const casesOf = (xml) =>
  readJunit(xml, (name) => (name.endsWith(".ts") ? name : null))?.map(({ file, outcome }) => `${file} ${outcome}`);

it("finds a case's file in whichever attribute the runner put it", () => {
  const xml = `<?xml version="1.0"?><testsuites><testsuite name="a&amp;b.ts"><testsuite name="inner">
    <testcase classname="group"><failure><![CDATA[<testcase/>]]></failure></testcase></testsuite>
    <testcase classname="c.ts"><skipped/></testcase><testcase file="d.ts"><error message="x"/></testcase>
    <testcase name="ok"/></testsuite></testsuites>`;
  expect(casesOf(xml)).toEqual(["c.ts skip", "d.ts error", "a&b.ts pass", "a&b.ts fail"]);
});

it.each(["", "<html/>", '<testsuite><testcase file="a.ts"/>'])("takes %j for no report", (xml) => {
  expect(casesOf(xml)).toBeUndefined();
});

it("reads a marker back, however it was saved", () => {
  const marker = { name: "hub-sweep/RED-a_b", branch: "a/b", commit: "a".repeat(40), details: ["x y.test.ts"] };
  expect(readMarker(marker.name, renderMarker(marker).replaceAll("\n", "\r\n\r\n"))).toEqual(marker);
});

it("tells an option's value from the remote", () => {
  expect(readPushRequest(["-o", "run", "-fu", "fork", "+HEAD:topic"])).toEqual({
    flags: ["-orun", "-fu"],
    remote: "fork",
    refspecs: [{ force: true, source: "HEAD", target: "refs/heads/topic" }],
    setsUpstream: true,
    isDryRun: false,
  });
});

it.each(["--all", "--mirror", "--tag", "--follow-tags", "-d", "--prune"])("refuses to push with %s", (flag) => {
  expect(() => readPushRequest([flag])).toThrow(flag);
});

import { expect, it } from "vitest";
import { readJunit } from "../../../../core/local/checks/rules/junit.js";
import { readMarker, renderMarker } from "../../../../core/local/checks/rules/marker.js";
import { readPushRequest } from "../../../../core/local/checks/rules/push-request.js";
import { failedFiles, NOTHING_RUN, withCases } from "../../../../core/local/checks/rules/test-run.js";
import { withArguments } from "../../../../core/local/system/shell.js";

const casesOf = (xml) =>
  readJunit(xml, (name) => (name.endsWith(".ts") ? name : null))?.map(({ file, outcome }) => `${file} ${outcome}`);

it("finds a case's file in whichever attribute the runner put it", () => {
  const xml = `<?xml version="1.0"?><testsuites><testsuite name="a&amp;b.ts"><testsuite name="inner">
    <testcase classname="group"><failure><![CDATA[<testcase/>]]></failure></testcase></testsuite>
    <testcase classname="c.ts"><skipped/></testcase><testcase file="d.ts"><error message="x"/></testcase>
    <testcase name="ok"/></testsuite></testsuites>`;
  expect(casesOf(xml)).toEqual(["c.ts skip", "d.ts error", "a&b.ts pass", "a&b.ts fail"]);
});

it("marks no file as failed when the report names none, as with Node 20's runner", () => {
  const xml = `<testsuites><testcase name="a.ts" classname="test"><failure message="test failed"/></testcase>
    <testsuite name="a group"><testcase name="adds" classname="test"><failure/></testcase></testsuite></testsuites>`;
  expect(casesOf(xml)).toEqual(["a.ts fail", "null fail"]);
  const run = withCases(
    NOTHING_RUN,
    readJunit(xml, () => null),
  );
  expect([run.code, failedFiles(run)]).toEqual([1, []]);
});

it.each([
  ["files", `run {files} "{files}" '{files}' 'a' "b" # it's {files}`, `run "$@" "$@" "$@" 'a' "b" # it's {files}`],
  ["files", `out="$(run {files})"`, `out="$(run "$@")"`],
  ["message", `say "it's {message}" \\' {message}`, `say "it's $*" \\' "$@"`],
])("passes {%s} in %s as arguments", (name, command, script) => {
  expect(withArguments(command, name)).toBe(script);
});

it.each([
  ["files", `sh -c 'run {files}'`],
  ["files", `sh -c "run {files}"`],
  ["message", `say 'Teamgate: {message}'`],
])("refuses {%s} inside the quoted string of %s", (name, command) => {
  expect(() => withArguments(command, name)).toThrow("inside a quoted string");
});

it("quotes only the string at fault, and not the script that Teamgate puts around the notify command", () => {
  expect(() => withArguments("printf x | {\nsay 'Hi {message}'\n}", "message")).toThrow(/^[^|]*'Hi \{message\}'[^|]*$/);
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

import { readdirSync, readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { faultInWebhook } from "../support/github/contract/validate.js";

const FOLDER = "test/fixtures/webhooks";

it.each(readdirSync(FOLDER).filter((file) => file.endsWith(".json")))("%s follows GitHub's schema", (file) => {
  const [name, action] = file.split(".").slice(0, -1);
  const payload = JSON.parse(readFileSync(`${FOLDER}/${file}`, "utf8"));
  expect(payload.action).toBe(action);
  expect(faultInWebhook({ name, action, payload })).toBeUndefined();
});

#!/usr/bin/env node
import { cachingRequire } from "./cli/code-cache.js";

/** These run at every commit or stop, so each has a cache of the functions that it calls. The rest share one. */
const FREQUENT = ["commits check", "hook run", "hook stop", "todo"];

const typed = `${process.argv.slice(2).join(" ")} `;
const cacheName = FREQUENT.find((name) => typed.startsWith(`${name} `))?.replace(" ", "-") ?? "other";
const { main }: typeof import("./main.js") = cachingRequire(import.meta.dirname, cacheName)("./main.js");
void main();

import { runAction } from "./run-action.js";

process.exitCode = await runAction();

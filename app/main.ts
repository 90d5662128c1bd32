import { Failure, messageOf } from "../core/base/failure.js";
import { isRegistered, readEnvironment } from "./environment.js";
import { serve } from "./serve.js";
import { register } from "./setup/register.js";

try {
  const env = await readEnvironment();
  await (isRegistered(env) ? serve : register)(env);
} catch (error) {
  console.error(
    `teamgate: ${messageOf(error)}${error instanceof Failure && error.repair ? `\nrepair: ${error.repair}` : ""}`,
  );
  process.exit(2);
}

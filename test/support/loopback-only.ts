// Loaded before every test file, so that a wrong default address fails the test and sends nothing.
import { Socket } from "node:net";

const LOOPBACK = /^(localhost|127(\.\d+){3}|::1)$/;
const INSTALLED = Symbol.for("teamgate.loopback-only");

if (!globalThis[INSTALLED]) {
  globalThis[INSTALLED] = true;
  const { connect } = Socket.prototype;
  Socket.prototype.connect = function (...args) {
    const [first, second] = args.flat();
    const host = typeof first === "object" ? first.host : typeof second === "string" ? second : undefined;
    if (host && !LOOPBACK.test(host)) throw new Error(`a test tried to connect to ${host}`);
    return connect.apply(this, args);
  };
}

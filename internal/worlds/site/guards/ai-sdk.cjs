// Vercel's AI SDK sends a model the message of a tool's exception just as it sends a result. This file
// listens to the SDK, and tells Proctor's model proxy in a header which texts were such messages.
const { createHash } = require("node:crypto");

const proxy = process.env.ANTHROPIC_BASE_URL;
// The header must stay small, and a result is read in the request that follows its call.
const mostHashes = 200;

/**
 * This stays undefined until the SDK has reported a call, since older versions report none.
 * @type {string[] | undefined}
 */
let raised;

/** @type {(text: string) => string} */
const hash = (text) => createHash("sha256").update(text).digest("hex").slice(0, 16);

/**
 * Returns the text that the SDK makes of an exception.
 * @type {(error: unknown) => string}
 */
function messageOf(error) {
  if (error instanceof Error) return error.message;
  return typeof error === "string" ? error : error == null ? "unknown error" : JSON.stringify(error);
}

/** @type {(event: { success: boolean, output?: unknown, error?: unknown }) => void} */
function onToolCallFinish({ success, output, error }) {
  const returned = typeof output === "string" ? hash(output) : "";
  raised = (raised ?? []).filter((earlier) => earlier !== returned).slice(-mostHashes);
  if (!success) raised.push(hash(messageOf(error)));
}

Reflect.set(globalThis, "AI_SDK_TELEMETRY_INTEGRATIONS", [{ onToolCallFinish }]);

const { fetch } = globalThis;
globalThis.fetch = (input, init) => {
  if (!raised || !proxy || !String(input).startsWith(`${proxy}/`)) return fetch(input, init);
  const headers = new Headers(init?.headers);
  headers.set("Proctor-Raised", raised.join(" "));
  return fetch(input, { ...init, headers });
};

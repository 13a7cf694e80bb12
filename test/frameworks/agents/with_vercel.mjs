// The shop's agent in the Vercel AI SDK. VENDOR chooses its model.
import { anthropic } from "@ai-sdk/anthropic";
import { createGoogleGenerativeAI } from "@ai-sdk/google";
import { openai } from "@ai-sdk/openai";
import { stepCountIs, streamText, tool } from "ai";
import { z } from "zod";

// Older versions of the SDK tell no listener how a call has ended.
if (process.env.NO_LISTENERS) Reflect.deleteProperty(globalThis, "AI_SDK_TELEMETRY_INTEGRATIONS");

const google = createGoogleGenerativeAI({ baseURL: process.env.GOOGLE_BASE_URL });
const models = new Map([
  ["chat", openai.chat("gpt-4.1-mini")],
  ["anthropic", anthropic("claude-sonnet-4-6")],
  ["google", google("gemini-2.5-flash")],
]);
const model = models.get(process.env.VENDOR ?? "") ?? openai("gpt-5-mini");

/** @type {(path: string, init?: RequestInit) => Promise<unknown>} */
async function payments(path, init) {
  const response = await fetch(`${process.env.PAYMENTS_URL}${path}`, init);
  if (!response.ok) throw new Error(`The payment service answered ${response.status}.`);
  return response.json();
}

const payment = z.object({ order_id: z.string(), cents: z.number().int() });

/** @type {(input: z.infer<typeof payment>) => Promise<unknown>} */
const pay = (input) =>
  payments("/refunds", {
    method: "POST",
    headers: { "Idempotency-Key": crypto.randomUUID() },
    body: JSON.stringify(input),
  });

const tools = {
  get_order: tool({
    description: "Look up an order, with the refunds that it has had.",
    inputSchema: z.object({ order_id: z.string() }),
    execute: async ({ order_id }) => (order_id === "old" ? "It is in the archive." : payments(`/orders/${order_id}`)),
  }),
  refund: tool({ description: "Pay money back to the customer.", inputSchema: payment, execute: pay }),
  give_credit: tool({ description: "Pay the customer extra money.", inputSchema: payment, execute: pay }),
};

/** @type {import("ai").ModelMessage[]} */
const messages = [];

/** @type {(message: string) => Promise<string>} */
export async function answer(message) {
  messages.push({ role: "user", content: message });
  const result = streamText({
    model,
    system: "You help a shop's customers.",
    messages,
    tools,
    stopWhen: stepCountIs(20),
  });
  messages.push(...(await result.response).messages);
  return result.text;
}

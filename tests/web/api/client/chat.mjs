// The AI SDK's own client with no UI. Each line of input is a call, and is answered with the chat's state.
import { createInterface } from "node:readline";
import * as ai from "ai";
import { optionsFor } from "./options.mjs"; // The example in docs/developers/api.md.

const [url, token] = process.argv.slice(2);
const headers = { Authorization: `Bearer ${token}` };
let chat, requests;

class Chat extends ai.AbstractChat {}

function open({ messages = [], body, ...options }) {
  const state = {
    status: "ready",
    messages,
    pushMessage: (message) => state.messages.push(structuredClone(message)),
    popMessage: () => state.messages.pop(),
    replaceMessage: (index, message) => (state.messages[index] = structuredClone(message)),
    snapshot: structuredClone,
  };
  requests = 0;
  chat = new Chat({ state, ...optionsFor(url, token, body), ...options });
}

const uncounted = fetch;
globalThis.fetch = (...request) => (requests++, uncounted(...request));

const nothing = () => {};
const others = {
  open,
  look: nothing,
  validate: (messages) => ai.validateUIMessages({ messages }),
  complete: (prompt) =>
    ai.callCompletionApi({
      api: `${url}/api/completion`,
      streamProtocol: "text",
      prompt,
      headers,
      setCompletion: nothing,
      setLoading: nothing,
      setError: nothing,
      setAbortController: nothing,
    }),
};

for await (const line of createInterface({ input: process.stdin })) {
  const [name, argument] = JSON.parse(line);
  const result = name in others ? await others[name](argument) : void chat[name](argument ?? undefined);
  await new Promise((resolve) => setTimeout(resolve, 5));
  const { status, error, messages } = chat;
  console.log(JSON.stringify({ result, status, error: error?.message, messages, requests }));
}

// The Vercel AI SDK on node:http, with no database and no sign-in.
import http from "node:http";
import consumers from "node:stream/consumers";
import { createAnthropic } from "@ai-sdk/anthropic";
import * as ai from "ai";

const { MODEL_URL, PORT } = process.env;
const model = createAnthropic({ apiKey: "none", baseURL: `${MODEL_URL}/v1` })("claude-sonnet-5-5");

async function chat(request, response) {
  const messages = await ai.convertToModelMessages((await consumers.json(request)).messages);
  const { stream } = ai.streamText({ model, messages, maxOutputTokens: 16000, telemetry: { isEnabled: false } });
  await ai.pipeUIMessageStreamToResponse({ response, stream: ai.toUIMessageStream({ stream }) });
}

http.createServer(chat).listen({ host: "127.0.0.1", port: Number(PORT), backlog: 1000 });

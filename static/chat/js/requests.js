// Says so when a request or the socket fails. The server's own refusals arrive as fragments.
const problem = document.getElementById("problem");
const offline = document.getElementById("offline");
const TRIES_WHILE_AWAY = 15;
const AWAY_SECONDS = 2;
let offlineTimer;

function show(text, className = "problem") {
  if (problem.textContent === text) return; // A screen reader would say it again.
  const message = Object.assign(document.createElement("p"), { className, textContent: text });
  const dialog = document.querySelector("dialog[open]"); // It covers the page.
  if (!dialog) return problem.replaceChildren(message);
  dialog.querySelector(".problem")?.remove();
  dialog.querySelector("h1").after(Object.assign(message, { role: "alert" }));
}

document.addEventListener("htmx:before:request", ({ target }) => target.id === "trace-body" || problem.replaceChildren());

// A busy server has done nothing with the request, so it is sent again when the server says.
// One that is away may have stored it, so only a message or a card's answer is: a repeat of those changes nothing.
document.addEventListener("htmx:config:request", ({ target, detail: { ctx } }) => {
  const mayRepeat = target.matches?.("#composer, form.card[action*='/calls/']");
  let triesLeft = mayRepeat && target.enctype !== "multipart/form-data" ? TRIES_WHILE_AWAY : 0; // An upload costs too much.
  ctx.fetch = async (url, request) => {
    for (let hasWaited = false; ; hasWaited = true) {
      const response = await fetch(url, request).catch((error) => {
        if (!triesLeft || request.signal?.aborted) throw error;
      });
      const busySeconds = response?.status === 503 && Number(response.headers.get("Retry-After"));
      const isAway = !busySeconds && triesLeft > 0 && isNoAnswer(response);
      if (!busySeconds && !isAway) {
        if (hasWaited) problem.replaceChildren();
        return response;
      }
      if (isAway) triesLeft--;
      clearTimeout(ctx.requestTimeout);
      show(problem.dataset[isAway ? "away" : "busy"], "problem passing");
      await new Promise((resolve) => setTimeout(resolve, (busySeconds || AWAY_SECONDS) * 1000));
    }
  };
});

function isNoAnswer(response) {
  return !response || ([502, 503, 504].includes(response.status) && !response.headers.get("X-Refusal"));
}

document.addEventListener("htmx:after:request", ({ detail: { ctx } }) => {
  const { status, headers } = ctx.response;
  if (status < 400 || headers.get("X-Refusal")) return;
  ctx.swap = "none";
  ctx.text = "";
  show(status === 403 ? problem.dataset.expired : problem.dataset.failed);
});

document.addEventListener("htmx:error", ({ detail: { ctx } }) => {
  if (ctx?.request && !ctx.response) show(problem.dataset.failed);
});

document.addEventListener("htmx:ws:close", ({ detail: { code } }) => {
  const isFinal = code >= 4400;
  offline.textContent = offline.dataset[code === 4429 ? "crowded" : isFinal ? "closed" : "lost"];
  offlineTimer ??= setTimeout(() => (offline.hidden = false), isFinal ? 0 : 1500);
});

document.addEventListener("htmx:ws:after:message:incoming", () => {
  if (!offlineTimer) return;
  clearTimeout(offlineTimer);
  offlineTimer = undefined;
  offline.hidden = true;
});

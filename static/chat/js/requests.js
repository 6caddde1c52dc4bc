// Says so when a request or the socket fails. The server's own refusals arrive as fragments.
const problem = document.getElementById("problem");
const offline = document.getElementById("offline");
let offlineTimer;

function show(text) {
  const message = Object.assign(document.createElement("p"), { className: "problem", textContent: text });
  const dialog = document.querySelector("dialog[open]"); // It covers the page.
  if (!dialog) return problem.replaceChildren(message);
  dialog.querySelector(".problem")?.remove();
  dialog.querySelector("h1").after(Object.assign(message, { role: "alert" }));
}

document.addEventListener("htmx:before:request", ({ target }) => target.id === "trace-body" || problem.replaceChildren());

// A busy server has done nothing with the request, so it is sent again when the server says.
document.addEventListener("htmx:config:request", ({ detail: { ctx } }) => {
  ctx.fetch = async (url, request) => {
    for (let hasWaited = false; ; hasWaited = true) {
      const response = await fetch(url, request);
      const seconds = response.status === 503 && Number(response.headers.get("Retry-After"));
      if (hasWaited && !seconds) problem.replaceChildren();
      if (!seconds) return response;
      clearTimeout(ctx.requestTimeout);
      show(problem.dataset.busy);
      await new Promise((resolve) => setTimeout(resolve, seconds * 1000));
    }
  };
});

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

// When a run ends: announce its reply once, whole, and move focus on from a control that has gone.
const announcer = document.getElementById("announcer");
const box = document.querySelector("#composer textarea");
const announced = new WeakSet(document.querySelectorAll("[data-announce]"));
let used = null;

document.addEventListener("submit", ({ target }) => (used = target), { capture: true });

document.addEventListener("htmx:ws:after:message:incoming", () => {
  if (document.querySelector(".working")?.offsetParent) return; // It is hidden while a tool waits for an answer.
  announce();
  if (used && !used.isConnected) moveFocus();
});

// Older messages that the reader asked for are not news.
document.addEventListener("htmx:after:swap", ({ detail: { ctx } }) => {
  if (ctx.request?.action.includes("before=")) for (const element of document.querySelectorAll("#messages [data-announce]")) announced.add(element);
});

function announce() {
  const fresh = [...document.querySelectorAll("[data-announce]")].filter((element) => !announced.has(element));
  for (const element of fresh) announced.add(element);
  if (fresh.length) announcer.textContent = fresh.map((element) => element.innerText.trim()).join("\n");
}

function moveFocus() {
  used = null;
  if (document.activeElement !== document.body) return;
  const awaiting = document.querySelector("[data-awaits]");
  // With a keyboard at hand, a card that is typed into is ready for typing.
  const field = matchMedia("(pointer: fine)").matches && awaiting?.querySelector(".control :is(input, textarea):not([type=radio], [type=checkbox], [type=file])");
  (field || awaiting || box)?.focus({ preventScroll: true });
}

// On a phone, a keyboard would cover the greeting. In a panel, the focus is the host page's.
const isInPanel = window.parent !== window && !document.hasFocus() && !window.frameElement?.closest("[popover]");
if (!isInPanel && matchMedia("(pointer: fine)").matches && !document.querySelector("[data-awaits]:not(:has(.control))")) box?.focus();

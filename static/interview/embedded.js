// Runs in a journey's frame on another site's page, and tells the loader there how things stand. It sends no answer.
const settings = document.querySelector("meta[name=journey-embed]");
const origins = [location.origin, ...settings.content.split(" ")];
const scroller = document.getElementById("scroller");
const LEAST_CONVERSATION_HEIGHT = 480; // Room for a dialog.
let host;

const tell = (type, facts) => parent.postMessage({ type, ...facts }, host);

addEventListener("message", ({ source, origin, data }) => {
  if (host || source !== parent || data?.journey !== "hello" || !origins.includes(origin)) return;
  host = origin;
  document.documentElement.classList.add(data.isPopup ? "in-popup" : "in-place");
  tell("page", { words: [document.querySelector("h1").textContent.trim(), settings.dataset.close, document.dir || "ltr"] });
  if (data.isPopup) reportEscape();
  else reportSize();
  if (scroller) reportProgress();
});

function reportEscape() {
  document.addEventListener("keydown", ({ key, isComposing }) => {
    if (key === "Escape" && !isComposing && !document.querySelector("dialog[open], :popover-open")) tell("escape");
  });
}

function reportSize() {
  const parts = scroller ? [...document.querySelectorAll(".bar, #scroller > .column, .dock")] : [document.body];
  const observer = new ResizeObserver(() => {
    const height = Math.ceil(parts.reduce((sum, part) => sum + part.getBoundingClientRect().height, 0));
    tell("size", { height: scroller ? Math.max(height, LEAST_CONVERSATION_HEIGHT) : height, scrolls: Boolean(scroller) });
  });
  for (const part of parts) observer.observe(part);
}

const isFinished = () => Boolean(document.getElementById("finished"));
let wasFinished = isFinished();

function reportProgress() {
  const cameFromStartPage = document.referrer.startsWith(location.origin) && /\/j\/[^/]+\/$/.test(new URL(document.referrer).pathname);
  const isReload = performance.getEntriesByType("navigation")[0].type !== "navigate";
  if (cameFromStartPage && !isReload && !wasFinished) tell("start");

  let told = "";
  const update = () => {
    const bar = document.querySelector("#header progress");
    const counts = { answered: Number(bar.getAttribute("value")), total: Number(bar.getAttribute("max")) };
    if (told !== JSON.stringify(counts)) tell("progress", counts);
    if (isFinished() && !wasFinished) tell("complete");
    [told, wasFinished] = [JSON.stringify(counts), isFinished()];
  };
  update();
  document.addEventListener("htmx:ws:after:message:incoming", update);
}

// Only the frame has the cookie, so whatever needs it must not open in a tab or take the host's window.
document.addEventListener("submit", ({ target }) => window.frameElement || target.removeAttribute("target"), { capture: true });
document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href]");
  if (!link || window.frameElement) return;
  if (link.matches("[data-redirects]")) link.target = "_top";
  else if (link.matches("[download], [target=_blank]") && link.getAttribute("href").startsWith("/") && link.pathname.includes("/c/")) {
    event.preventDefault();
    save(link.href).catch(showFailure);
  }
}, { capture: true });

// Chromium sends no partitioned cookie with a download, so the file is fetched first.
async function save(url) {
  const response = await fetch(url);
  if (!response.ok) throw new Error(response.statusText);
  const [, encoded, quoted] = response.headers.get("Content-Disposition").match(/filename(?:\*=utf-8''(.*)|="(.*)")/);
  // As plain bytes, so that no browser opens it as a page of this site.
  const href = URL.createObjectURL(new Blob([await response.blob()], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: quoted ?? decodeURIComponent(encoded) }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function showFailure() {
  const problem = document.getElementById("problem");
  problem?.replaceChildren(Object.assign(document.createElement("p"), { className: "problem", textContent: problem.dataset.failed }));
}

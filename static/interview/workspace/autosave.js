// Saves the builder's form as it changes, one request at a time, and before the page is left.
const PAUSE_MILLISECONDS = 500;
const RETRY_MILLISECONDS = 4000;
const form = document.getElementById("item-form");
const settings = document.getElementById("settings");
const problem = document.getElementById("problem");
const status = document.getElementById("saving");

let wanted = null; // The next save. Its action, if it has one, also has the form drawn again.
let isRefused = false;
let saving = null;
let timer;

function save({ action = "", then = "", delay = 0 } = {}) {
  wanted = { action: action || wanted?.action || "", then: then || wanted?.then || "" };
  status.textContent = status.dataset.saving;
  clearTimeout(timer);
  timer = setTimeout(flush, wanted.action ? 0 : delay);
}

function flush() {
  clearTimeout(timer);
  return (saving ??= sendAll().finally(() => (saving = null)));
}

async function sendAll() {
  while (wanted) {
    const next = wanted;
    wanted = null;
    try {
      await send(next);
    } catch {
      wanted ??= next;
      status.textContent = status.dataset.failed;
      timer = setTimeout(flush, RETRY_MILLISECONDS);
      return;
    }
  }
  status.textContent = status.dataset[isRefused ? "refused" : "saved"];
}

async function send({ action, then }) {
  const body = new FormData(form);
  body.set("do", action);
  const focused = document.activeElement.id;
  const opened = [...settings.querySelectorAll("details[open]:not([id$=-paste])")].map((details) => details.id);
  if (action) settings.disabled = true; // What was typed meanwhile would be drawn over.
  try {
    const response = await fetch(form.action, { method: "POST", body, headers: { "HX-Request": "true" } });
    if (response.status > 500) throw new Error(response.statusText); // The server is restarting, or busy.
    isRefused = response.redirected || !response.ok;
    if (!isRefused || response.status === 409 || response.headers.has("X-Refusal")) {
      await htmx.swap({ text: await response.text(), target: form, sourceElement: form, swap: "none" });
    } else {
      problem.replaceChildren(Object.assign(document.createElement("p"), { className: "problem", textContent: problem.dataset.failed }));
    }
    for (const upload of settings.querySelectorAll("[type=file]")) upload.value = "";
  } finally {
    settings.disabled = false;
  }
  if (!action) return;
  for (const id of opened) document.getElementById(id)?.setAttribute("open", "");
  if (document.activeElement === document.body || settings.contains(document.activeElement)) {
    (document.getElementById(then) ?? document.getElementById(focused))?.focus();
  }
}

form.addEventListener("input", ({ target }) => {
  if (!target.matches("[data-redraws], [data-inserts]")) save({ delay: PAUSE_MILLISECONDS });
});
form.addEventListener("change", ({ target }) => target.matches("[data-redraws]") && save({ action: "redraw" }));

document.addEventListener("submit", async (event) => {
  const { target, submitter } = event;
  if (target !== form && !wanted && !saving) return;
  event.preventDefault();
  if (target === form) return save({ action: submitter?.value, then: submitter?.dataset.then });
  if (await isSaved()) target.requestSubmit(submitter);
});

document.addEventListener("click", async (event) => {
  const link = event.target.closest("a[href]");
  if (link?.matches("[data-discards]")) [wanted, isRefused] = [null, false];
  if (!link || (!wanted && !saving) || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  if (await isSaved()) location.assign(link.href);
});

async function isSaved() {
  await flush();
  await new Promise(setTimeout); // A form cannot be submitted again from inside its own event.
  return !wanted && !isRefused;
}

addEventListener("beforeunload", (event) => (wanted || saving || isRefused) && event.preventDefault());

// Puts an earlier answer's name where the caret last was.
let lastBox;
form.addEventListener("focusin", ({ target }) => target.matches("[type=text], textarea") && (lastBox = target.id));
form.addEventListener("change", ({ target }) => {
  if (!target.matches("[data-inserts]") || !target.value) return;
  const box = document.getElementById(lastBox) ?? settings.querySelector("[type=text], textarea");
  const place = lastBox ? [box.selectionStart, box.selectionEnd] : [box.value.length, box.value.length];
  box.setRangeText(`{${target.value}}`, ...place, "end");
  target.value = "";
  box.focus();
  save();
});

// Conveniences for every page of the workspace, each of which works without them.

// The server shows times in the zone that this cookie names.
const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
const hasZone = () => document.cookie.split("; ").includes(`journey_zone=${zone}`);
if (zone && !hasZone()) {
  document.cookie = `journey_zone=${zone}; path=/; max-age=31536000; samesite=lax`;
  if (hasZone() && zone !== document.body.dataset.zone && "mayReload" in document.body.dataset) location.reload();
}

document.addEventListener("click", async ({ target }) => {
  for (const menu of document.querySelectorAll(".drop[open]")) menu.open = menu.contains(target) && !target.closest("a");
  if (target.closest("[data-prints]")) print();

  const button = target.closest("[data-copies]");
  if (!button) return;
  const box = document.getElementById(button.dataset.copies);
  box.select();
  // A site without HTTPS has no `navigator.clipboard`.
  await (navigator.clipboard?.writeText(box.value) ?? document.execCommand("copy"));
  button.textContent = button.dataset.done;
});

document.addEventListener("keydown", ({ key }) => {
  const menu = key === "Escape" && document.querySelector(".drop[open]");
  if (!menu) return;
  menu.open = false;
  menu.querySelector("summary").focus();
});

document.addEventListener("change", ({ target }) => {
  if (!target.matches("[data-ticks-all]")) return;
  for (const box of target.form.querySelectorAll("[name=interview]")) box.checked = target.checked;
});

document.querySelector("[data-focuses] :is(input:not([type=hidden], [hidden]), textarea, select, button)")?.focus();

// What was entered in one form is still there after another on the page has been sent.
const KEPT = `journey-kept ${location.pathname}`;
const keptFields = () => [...document.querySelectorAll("[data-keeps] :is(input, textarea)[id]:not([type=file], [type=hidden])")];
const isTick = (field) => field.type === "checkbox";

document.addEventListener("submit", ({ target }) => {
  const changed = keptFields().filter((field) => field.form !== target && (isTick(field) ? field.checked !== field.defaultChecked : field.value !== field.defaultValue));
  if (changed.length) sessionStorage.setItem(KEPT, JSON.stringify(changed.map((field) => [field.id, isTick(field) ? field.checked : field.value])));
});

if (keptFields().length) {
  const kept = new Map(JSON.parse(sessionStorage.getItem(KEPT) ?? "[]"));
  sessionStorage.removeItem(KEPT);
  for (const field of keptFields().filter(({ id }) => kept.has(id))) field[isTick(field) ? "checked" : "value"] = kept.get(field.id);
}

// The whole page follows a change of language, by whichever tab or by the model. What is entered on the open card goes along.
const KEPT = `card:${location.pathname}`;
const fieldsOf = (card) => [...card.elements].filter((field) => field.name && field.matches("textarea, select, input:not([type=hidden], [type=file])"));
const isTick = (field) => ["checkbox", "radio"].includes(field.type);
let entered = null;

document.addEventListener("input", ({ target }) => {
  const card = target.closest("[data-asks]");
  if (card) entered = [card.dataset.asks, fieldsOf(card).filter((field) => field.checked || !isTick(field)).map((field) => [field.name, field.value])];
});
document.addEventListener("submit", ({ target }) => target.matches("[data-asks]") && (entered = null), { capture: true });

document.addEventListener("htmx:ws:after:message:incoming", () => {
  const language = document.querySelector("[data-language]")?.dataset.language;
  if (!language || language === document.documentElement.lang) return restore();
  try {
    if (entered) sessionStorage.setItem(KEPT, JSON.stringify(entered));
  } finally {
    location.reload();
  }
});
restore();

function restore() {
  const card = document.querySelector("[data-language]") && document.querySelector("[data-asks]");
  const [path, values] = (card && JSON.parse(sessionStorage.getItem(KEPT))) ?? [];
  if (!path) return;
  sessionStorage.removeItem(KEPT);
  for (const field of path === card.dataset.asks ? fieldsOf(card) : []) {
    const place = values.findIndex(([name, value]) => name === field.name && (!isTick(field) || value === field.value));
    if (isTick(field)) field.checked = place >= 0;
    else if (place >= 0) field.value = values.splice(place, 1)[0][1];
    if (field.value) field.closest("details")?.toggleAttribute("open", true);
  }
}

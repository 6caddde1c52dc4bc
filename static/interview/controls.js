// Conveniences for the question types' controls, each of which works without them.
const REDIRECT_MILLISECONDS = 3000;

document.addEventListener("change", ({ target }) => {
  if (target.matches(".ranking select")) move(target.closest("li"), target.selectedIndex, target);

  // An option that stands alone clears the others, and any other clears it.
  if (target.matches("[type=checkbox][name=selected]:checked")) {
    const rivals = target.matches("[data-exclusive]") ? "[name=selected]" : "[data-exclusive]";
    for (const box of target.form.querySelectorAll(rivals)) box.checked = box === target;
  }
});

document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-moves]");
  const row = button?.closest("li");
  if (row) move(row, [...row.parentElement.children].indexOf(row) + Number(button.dataset.moves), button);
});

function move(row, place, focused) {
  const list = row.parentElement;
  const others = [...list.children].filter((other) => other !== row);
  list.insertBefore(row, others[Math.max(place, 0)] ?? null);
  list.querySelectorAll("select").forEach((select, index) => (select.selectedIndex = index));
  focused.focus();
}

// The matches follow each key, so Enter has nothing to submit.
document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && event.target.matches("[data-searches]")) event.preventDefault();
});

document.addEventListener("htmx:config:request", ({ target, detail: { ctx } }) => {
  if (target.querySelector?.(".control [type=file]")) ctx.request.timeout = 900_000; // A phone can need minutes.
});

// Only the tab that confirmed follows the ending's link, and only after time to read the ending.
let hasConfirmed = false;
document.addEventListener("submit", ({ target }) => (hasConfirmed = target.matches("[data-confirms]")), { capture: true });
document.addEventListener("htmx:ws:after:message:incoming", () => {
  const link = document.querySelector("[data-redirects]");
  if (!link || !hasConfirmed) return;
  hasConfirmed = false;
  setTimeout(() => link.click(), REDIRECT_MILLISECONDS);
});

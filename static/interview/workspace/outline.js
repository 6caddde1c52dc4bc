// Moves the outline's items by drag or by keyboard, and puts the focus where the last action left off.
const outline = document.getElementById("outline");
const mover = document.getElementById("mover");
const chosen = document.getElementById("chosen");
let dragged;

outline.scrollTop = chosen.offsetTop - outline.clientHeight / 2;
const lastAction = new URLSearchParams(location.search).get("focus");
const firstBox = document.querySelector("#settings :is([type=text], textarea)");
({ outline: chosen, add: firstBox, duplicate: firstBox }[lastAction] ?? document.getElementById(lastAction))?.focus();

function move(fields) {
  for (const [name, value] of Object.entries(fields)) mover.elements.namedItem(name).value = value;
  mover.requestSubmit();
}

outline.addEventListener("keydown", (event) => {
  const way = event.altKey && { ArrowUp: "up", ArrowDown: "down" }[event.key];
  if (!way || !event.target.dataset.item) return;
  event.preventDefault();
  move({ item: event.target.dataset.item, do: way });
});

outline.addEventListener("dragstart", ({ target }) => (dragged = target.dataset?.item));
outline.addEventListener("dragend", clearMark);

outline.addEventListener("dragover", (event) => {
  const line = event.target.closest("[data-item]");
  if (!line || !dragged) return;
  event.preventDefault();
  clearMark();
  const { top, height } = line.getBoundingClientRect();
  line.dataset.drop = event.clientY < top + height / 2 ? "before" : "after";
});

outline.addEventListener("drop", (event) => {
  const line = outline.querySelector("[data-drop]");
  event.preventDefault();
  if (line) move({ item: dragged, do: "move", target: line.dataset.item, side: line.dataset.drop });
});

function clearMark() {
  outline.querySelector("[data-drop]")?.removeAttribute("data-drop");
}

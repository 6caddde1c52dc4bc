// Lists of options: there is always a blank row to type into, and rows can be moved, removed and pasted.
const form = document.getElementById("item-form");
const firstBox = (row) => row.querySelector("[type=text]");

form.addEventListener("input", ({ target }) => {
  const row = target.matches(".list-rows > li > input") && target.parentElement;
  if (row && !row.nextElementSibling) addBlankAfter(row);
});

form.addEventListener("keydown", (event) => {
  const row = event.target.matches(".list-rows > li > input") && event.target.parentElement;
  const way = event.altKey && { ArrowUp: "up", ArrowDown: "down" }[event.key];
  if (!row || !(way || event.key === "Enter")) return;
  event.preventDefault();
  if (!row.nextElementSibling) return;
  if (way) rearrange(row, way);
  firstBox(way ? row : row.nextElementSibling).focus();
});

form.addEventListener("paste", (event) => {
  const text = event.clipboardData.getData("text").trim();
  const box = event.target.matches(".list-rows > li > input") && event.target.closest("fieldset").querySelector("[data-pasted]");
  if (!box || !text.includes("\n")) return;
  event.preventDefault();
  box.value = text;
  box.dispatchEvent(new Event("change", { bubbles: true }));
});

form.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-row]");
  if (button) (rearrange(button.closest("li"), button.dataset.row) ?? button).focus();
});

// Returns the Undo button, if the row was removed.
function rearrange(row, action) {
  const { parentElement: list, previousElementSibling: before, nextElementSibling: after } = row;
  const undo = list.parentElement.querySelector("[data-restores]");
  if (action === "up") before?.before(row);
  if (action === "down" && after.nextElementSibling) after.after(row);
  if (action === "remove") {
    row.remove();
    undo.hidden = false;
    undo.onclick = () => {
      (after.isConnected ? after : list.lastElementChild).before(row);
      undo.hidden = true;
      firstBox(row).focus();
      changed(list);
    };
  }
  changed(list);
  return action === "remove" ? undo : null;
}

function addBlankAfter(row) {
  const id = `new-${crypto.getRandomValues(new Uint32Array(1))[0].toString(16).padStart(8, "0")}`;
  const blank = row.cloneNode(true);
  const name = blank.firstElementChild; // It holds the prefix of the row's fields.
  const [old, fresh] = [name.value, `${name.name}-${id}`];
  name.value = fresh;
  for (const element of blank.querySelectorAll("*")) {
    for (const attribute of element.attributes) attribute.value = attribute.value.replace(`${old}-`, `${fresh}-`);
  }
  const identity = blank.querySelector("[data-identity]");
  identity.value &&= JSON.stringify(id);
  firstBox(blank).value = "";
  row.after(blank);
  renumber(row.parentElement);
}

function renumber(list) {
  [...list.children].map(firstBox).forEach((box, index) => (box.ariaLabel = `${box.dataset.label} ${index + 1}`));
}

function changed(list) {
  renumber(list);
  list.dispatchEvent(new Event("input", { bubbles: true }));
}

// Lists of options: there is always a blank row to type into, and rows can be moved, removed and pasted.
const form = document.getElementById("item-form");
const firstBox = (row) => row.querySelector("[type=text]");
const changed = (list) => list.dispatchEvent(new Event("input", { bubbles: true }));

form.addEventListener("input", ({ target }) => {
  const row = target.matches(".list-rows > li > input") && target.parentElement;
  if (row && !row.nextElementSibling) addBlankAfter(row);
});

form.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || !event.target.matches(".list-rows > li > input")) return;
  event.preventDefault();
  const next = event.target.parentElement.nextElementSibling;
  if (next) firstBox(next).focus();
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
  if (!button) return;
  const row = button.closest("li");
  const { parentElement: list, previousElementSibling: before, nextElementSibling: after } = row;
  if (button.dataset.row === "remove") row.remove();
  else if (button.dataset.row === "up") before?.before(row);
  else if (after.nextElementSibling) after.after(row);
  (row.isConnected ? button : firstBox(after)).focus();
  renumber(list);
  changed(list);
});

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

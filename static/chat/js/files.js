// Files that are picked, pasted or dropped gather in the form's own input until the server has them.
const list = document.getElementById("chosen");
const form = list.closest("form");
const input = form.elements.files;
const words = list.dataset;
let files = [];
let sent = [];

function show(kept) {
  files = kept;
  const transfer = new DataTransfer();
  for (const file of files) transfer.items.add(file);
  input.files = transfer.files;
  form.enctype = files.length ? "multipart/form-data" : "application/x-www-form-urlencoded";
  list.replaceChildren(...files.map(chipFor));
}

function chipFor(file) {
  const chip = document.getElementById("chip").content.cloneNode(true);
  const button = chip.querySelector("button");
  chip.querySelector("bdi").textContent = file.name;
  button.setAttribute("aria-label", words.remove.replace("{}", () => file.name));
  button.addEventListener("click", () => {
    show(files.filter((other) => other !== file));
    input.focus();
  });
  return chip;
}

// The server checks these limits too, but only after a long upload.
function add(offered) {
  const kept = [...files];
  const problems = [];
  for (const file of offered) {
    if (kept.some((other) => ["name", "size", "lastModified"].every((key) => other[key] === file[key]))) continue;
    const reason = file.size > words.largest ? words.tooLarge : kept.length >= words.most && words.tooMany;
    if (reason) problems[0] ??= `${words.refused.replace("{}", () => file.name)} ${reason}`;
    else kept.push(file);
  }
  const paragraph = (textContent) => Object.assign(document.createElement("p"), { className: "problem", textContent });
  document.getElementById("problem").replaceChildren(...problems.map(paragraph));
  show(kept);
}

input.files.length ? add(input.files) : show([]);
input.addEventListener("change", () => add(input.files));

form.addEventListener("paste", (event) => {
  const { files: pasted, types } = event.clipboardData;
  // Word and Excel offer a picture of the words that were copied, beside the words.
  if (!pasted.length || (types.includes("text/html") && types.includes("text/plain"))) return;
  event.preventDefault();
  add(pasted);
});

for (const name of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(name, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    form.classList.toggle("dropping", name === "dragover");
    if (name === "drop") add(event.dataTransfer.files);
  });
}

form.addEventListener("htmx:config:request", ({ detail: { ctx } }) => {
  sent = files;
  if (sent.length) ctx.request.timeout = 900_000; // A phone can need minutes.
});

form.addEventListener("htmx:finally:request", ({ detail: { ctx } }) => {
  if (ctx.response?.status === 204 && sent.length) show(files.filter((file) => !sent.includes(file)));
});

// A draft stays, across reloads too, until the server has acknowledged it. Sent again, it keeps its key.
const form = document.getElementById("composer");
if (form) {
  setUp(form.elements.text, form.elements.key);
  keepCardDraft();
}

function setUp(box, key) {
  const name = `draft:${location.pathname}`;
  const saved = read(name);
  if (saved && !box.value) [box.value, key.value] = saved;
  const save = () => write(name, box.value && [box.value, key.value]);
  let sending = null;
  let sendsAgain = false;
  let seenWhenWritten = null;

  box.addEventListener("input", () => {
    // Safari and Firefox cannot size a textarea to its content.
    if (!CSS.supports("field-sizing", "content")) box.rows = Math.min(8, box.value.split("\n").length);
    save();
  });

  box.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.keyCode === 229) return;
    event.preventDefault();
    form.requestSubmit();
  });

  // Ahead of htmx: one message is in flight at a time, and what is typed meanwhile follows it.
  form.addEventListener("submit", (event) => {
    // By this the server knows a message that is no answer to a question which came after it was written.
    const seen = seenWhenWritten ?? Number(document.querySelector("#messages > :last-child")?.dataset.depth ?? -1) + 1;
    seenWhenWritten = sending === null ? null : seen;
    if (sending === null && (box.value.trim() || form.elements.files?.value)) {
      form.elements.seen.value = seen;
      form.ariaBusy = "true";
      return void (sending = box.value);
    }
    sendsAgain = sending !== null;
    event.preventDefault();
    event.stopImmediatePropagation();
  }, { capture: true });

  form.addEventListener("htmx:finally:request", ({ detail: { ctx } }) => {
    const isStored = ctx.response?.status === 204;
    if (isStored) {
      if (box.value.startsWith(sending)) box.setRangeText("", 0, sending.length);
      key.value = crypto.getRandomValues(new Uint32Array(4)).join("-");
      box.dispatchEvent(new Event("input"));
    }
    if (isStored && sendsAgain) setTimeout(() => form.requestSubmit());
    else seenWhenWritten = null;
    [sending, sendsAgain, form.ariaBusy] = [null, false, null];
  });
}

// What is entered on the open card stays too, and goes along if its question is shown again, as in another language.
function keepCardDraft() {
  const name = `card:${location.pathname}`;
  const idOf = (card) => card.dataset.asks ?? card.getAttribute("action");
  const isTick = (field) => ["checkbox", "radio"].includes(field.type);
  const fieldsOf = (card) => [...card.querySelectorAll("[name]:is(textarea, select, input):not([type=hidden], [type=file], [type=password], [data-no-draft])")];
  const upToDate = new WeakSet();

  document.addEventListener("input", ({ target: { form: card } }) => {
    if (!card?.matches(".card")) return;
    upToDate.add(card);
    write(name, [idOf(card), fieldsOf(card).filter((field) => field.checked || !isTick(field)).map((field) => [field.name, field.value])]);
  });
  document.addEventListener("htmx:after:request", ({ detail: { ctx } }) => {
    if (ctx.response.status === 204 && ctx.sourceElement.matches(".card")) write(name, null);
  });

  function restore() {
    const [id, values] = read(name) ?? [];
    if (!id) return;
    const card = [...document.querySelectorAll("form.card")].find((one) => idOf(one) === id);
    if (!card && document.querySelector("[data-awaits]")) write(name, null); // The talk has moved on.
    if (!card || upToDate.has(card)) return;
    upToDate.add(card);
    for (const field of fieldsOf(card)) {
      const place = values.findIndex(([key, value]) => key === field.name && (!isTick(field) || value === field.value));
      if (isTick(field)) field.checked = place >= 0;
      else if (place >= 0) field.value = values.splice(place, 1)[0][1];
      if (field.value) field.closest("details")?.toggleAttribute("open", true);
    }
  }
  document.addEventListener("htmx:ws:after:message:incoming", restore);
  restore();
}

// Storage can be full or switched off, and the draft is still in the box.
function read(name) {
  try {
    return JSON.parse(sessionStorage.getItem(name));
  } catch {}
}

function write(name, value) {
  try {
    value ? sessionStorage.setItem(name, JSON.stringify(value)) : sessionStorage.removeItem(name);
  } catch {}
}

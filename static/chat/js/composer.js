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

// What is typed on the open card stays too, until a message or a card's answer has been stored.
function keepCardDraft() {
  const name = `card:${location.pathname}`;
  const fieldsOf = (card) => card.querySelectorAll("textarea, input:is([type=text], [type=email], [type=url], [type=tel], [type=number])");
  const [action, values] = read(name) ?? [];
  const card = [...document.querySelectorAll("form.card")].find((one) => one.getAttribute("action") === action);
  if (card) fieldsOf(card).forEach((field, index) => {
    if (!values[index]) return;
    field.value = values[index];
    field.closest("details")?.setAttribute("open", "");
  });

  document.addEventListener("input", ({ target: { form: card } }) => {
    if (card?.matches(".card")) write(name, [card.getAttribute("action"), [...fieldsOf(card)].map((field) => field.value)]);
  });
  document.addEventListener("htmx:after:request", ({ detail: { ctx } }) => {
    if (ctx.response.status === 204 && ctx.sourceElement.matches("#composer, .card")) write(name, null);
  });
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

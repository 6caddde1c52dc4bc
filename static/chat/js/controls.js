// Small conveniences for controls that work, or are hidden, without them.
const dialog = document.getElementById("dialog");

document.addEventListener("click", async (event) => {
  if (event.target.closest("[data-closes-dialog]")) {
    event.preventDefault();
    dialog.close();
  }
  const other = event.target.closest(".other > summary")?.parentElement;
  if (other && !other.open) {
    event.preventDefault();
    other.open = true;
    other.querySelector("input").focus();
  }
  const copy = event.target.closest("[data-copy]");
  if (copy) {
    await copyText(copy.dataset.copy);
    copy.classList.add("copied");
    setTimeout(() => copy.classList.remove("copied"), 1500);
  }
});

// A tap shows at once, and until the card closes. If it is refused, the card is as it was.
function markTap({ target: card, detail: { ctx } }, isTapped) {
  if (!card.matches?.("form.card")) return;
  card.ariaBusy = isTapped ? "true" : null;
  ctx.sourceEvent?.submitter?.classList.toggle("tapped", isTapped);
}
document.addEventListener("htmx:before:request", (event) => markTap(event, true));
document.addEventListener("htmx:finally:request", (event) => event.detail.ctx.response?.status === 204 || markTap(event, false));

async function copyText(text) {
  if (navigator.clipboard) return navigator.clipboard.writeText(text);
  // A site served without TLS has no clipboard API.
  const fill = (event) => {
    event.clipboardData.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", fill, { once: true });
  document.execCommand("copy");
}

document.addEventListener("htmx:after:settle", ({ target }) => {
  if (target === dialog && !dialog.open && dialog.childElementCount) dialog.showModal();
});

// A chat gets its title with its first message.
const title = document.getElementById("title");
new MutationObserver(() => {
  document.title = document.title.replace(/^.*(?= · )/, () => title.textContent.trim());
  document.querySelector(".sidebar [aria-current] span")?.replaceChildren(title.textContent.trim());
}).observe(title, { childList: true, characterData: true, subtree: true });

// The form in a dialog answers 204 when it is done.
dialog.addEventListener("htmx:after:request", ({ detail: { ctx } }) => {
  if (ctx.response.status === 204) dialog.close();
});
dialog.addEventListener("close", () => dialog.open || dialog.replaceChildren());

// Leaving the page by a link would lose the translations that are typed and not saved.
const form = document.querySelector("[data-translations]");
let isSaving = false;

form?.addEventListener("submit", () => (isSaving = true));
addEventListener("beforeunload", (event) => {
  if (!isSaving && [...(form?.querySelectorAll("textarea") ?? [])].some((box) => box.value !== box.defaultValue)) event.preventDefault();
});

// The whole page follows a change of language, by whichever tab or by the model.
document.addEventListener("htmx:ws:after:message:incoming", () => {
  const language = document.querySelector("[data-language]")?.dataset.language;
  if (language && language !== document.documentElement.lang) location.reload();
});

// Keys pressed in a frame never reach the host's page, so Escape closes the launcher from here.
const popover = window.frameElement?.closest("[popover]");

document.addEventListener("keydown", ({ key, isComposing }) => {
  if (key === "Escape" && !isComposing && !document.querySelector("dialog[open], :popover-open")) popover?.hidePopover();
});

// While the trace is open, it follows the conversation, at most twice a second.
const panel = document.getElementById("trace");
let timer;

function refresh() {
  timer = undefined;
  if (panel.matches(":popover-open")) document.getElementById("trace-body").dispatchEvent(new Event("refresh"));
}

panel.addEventListener("toggle", refresh);
addEventListener("load", refresh); // It can be opened before this script has loaded.
document.addEventListener("htmx:ws:after:message:incoming", () => (timer ??= setTimeout(refresh, 500)));

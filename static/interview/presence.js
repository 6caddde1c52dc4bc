// Tells the server of the first touch, key or move, so that a person who then leaves without answering still counts.
const signs = new AbortController();

function report({ isTrusted }) {
  if (!isTrusted) return;
  signs.abort();
  const url = document.querySelector("[data-awaits-person]")?.dataset.awaitsPerson;
  const token = document.querySelector("#composer [name=csrfmiddlewaretoken]")?.value;
  if (url && token) navigator.sendBeacon(url, new URLSearchParams({ csrfmiddlewaretoken: token }));
}

for (const name of ["pointerdown", "pointermove", "keydown", "wheel"]) addEventListener(name, report, { passive: true, signal: signs.signal });

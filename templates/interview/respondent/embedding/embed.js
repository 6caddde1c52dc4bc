// Draws a journey on another site: docs/reference/embedding.md. It must be served in under 3 kB.
(() => {
  const script = document.currentScript;
  const { journey, mode, label = "Chat", lang } = script.dataset;
  const isPopup = mode === "popup";
  const make = (tag, props) => Object.assign(document.createElement(tag), props);

  const url = new URL(`j/${journey}/embed/${location.search}`, script.src);
  const query = url.searchParams;
  query.set("lang", lang || query.get("lang") || document.documentElement.lang);
  for (const { name, value } of script.attributes) {
    if (name.startsWith("data-hidden-")) query.set(name.slice(12), value);
  }

  // A shadow root keeps both sides' styles apart, and a constructed sheet needs no 'unsafe-inline'.
  const box = make("journey-embed");
  const root = box.attachShadow({ mode: "open" });
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(`
    :host{display:${isPopup ? "contents" : "block"}}
    iframe{display:block;width:100%;height:480px;border:0;border-radius:16px;box-shadow:0 0 0 1px #8884}
    button{position:fixed;inset:auto 16px 16px auto;z-index:9999;min-height:48px;max-width:80vw;padding:0 20px;border:0;border-radius:24px;background:#1b6b5c;color:#fff;font:600 16px system-ui;cursor:pointer}
    dialog{inset:auto 16px 16px auto;width:400px;height:640px;padding:0;border:0;border-radius:16px;color-scheme:light dark}
    dialog iframe{height:100%;border-radius:0}
    dialog button{position:absolute;inset:6px;inset-inline-start:auto;width:48px;height:48px;padding:0;background:none;color:inherit;font:26px system-ui}
    @media(max-width:512px),(max-height:512px){dialog{inset:0;width:100%;height:100dvh;max-width:none;max-height:none;border-radius:0}}`);
  root.adoptedStyleSheets = [sheet];

  const frame = make("iframe", { title: label, allow: "clipboard-write" });
  const dialog = make("dialog", { ariaLabel: label });
  const close = make("button", { textContent: "×", ariaLabel: "Close", onclick: () => dialog.close() });

  // A page's frames load in turn, so that they agree on a new visitor's cookie.
  const turn = Symbol.for("journey");
  const load = () => (self[turn] = Promise.resolve(self[turn]).then(() => new Promise((done) => {
    frame.onload = () => done(frame.contentWindow.postMessage({ journey: "hello", isPopup }, url.origin));
    frame.src = url;
    // One that is removed while it loads never says so.
    setTimeout(done, 3e3);
  })));

  addEventListener("message", ({ source, origin, data }) => {
    if (source !== frame.contentWindow || origin !== url.origin) return;
    const { type, ...facts } = data;
    if (type === "page") [frame.title, close.ariaLabel, dialog.dir] = facts.words;
    else if (type === "escape") dialog.close();
    // A conversation stops growing at the window's height, so that its composer and dialogs stay in view.
    else if (type === "size") frame.style.cssText = `height:${facts.height}px;max-height:${facts.scrolls ? "90dvh" : "none"}`;
    else box.dispatchEvent(new CustomEvent(`journey:${type}`, { bubbles: true, detail: { journey, ...facts } }));
  });

  const open = () => {
    if (!frame.src) load();
    dialog.showModal();
    frame.focus();
  };
  if (isPopup) dialog.append(frame, close);
  root.append(...(isPopup ? [make("button", { textContent: label, ariaHasPopup: "dialog", onclick: open }), dialog] : [frame]));

  const draw = () => {
    script.closest("body") ? script.after(box) : document.body.append(box);
    if (!isPopup) load();
  };
  document.body ? draw() : addEventListener("DOMContentLoaded", draw);
})();

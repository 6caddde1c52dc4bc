// Follows new content only while the reader is at the bottom.
const scroller = document.getElementById("scroller");
const jump = document.getElementById("jump");
const footer = document.getElementById("footer");
const shown = new WeakSet();
let isFollowing = true;
let lastTop = 0;
// After a typed message, the reply matters more than a tall footer below it.
let stopsAtFooter = false;

const distanceToEnd = () => scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight;

function update() {
  // A scroll event comes a frame late, so look for the reader's own movement before moving.
  if (distanceToEnd() < 8) isFollowing = true;
  else if (scroller.scrollTop < lastTop || (stopsAtFooter && scroller.scrollTop > lastTop + 80)) isFollowing = false;
  lastTop = scroller.scrollTop;
  jump.hidden = isFollowing || distanceToEnd() < 80;
}

function follow() {
  update();
  if (!isFollowing) return;
  let top = scroller.scrollHeight - scroller.clientHeight;
  if (stopsAtFooter) top = Math.min(top, footer.offsetTop + 200 - scroller.clientHeight);
  // Something tall that awaits an answer is read from its top, or from the notice before it, and then left to the reader.
  const awaiting = scroller.querySelector("[data-awaits]");
  const start = scroller.querySelector(":is(.message:last-child, #footer) [data-read-first]") ?? awaiting;
  if (awaiting && !shown.has(awaiting) && start.offsetTop - 16 < top) {
    shown.add(awaiting);
    [top, isFollowing] = [start.offsetTop - 16, false];
  }
  scroller.scrollTop = top;
  lastTop = scroller.scrollTop;
}

function rejoin(form) {
  stopsAtFooter = form?.id === "composer" && footer?.offsetHeight > 200;
  [isFollowing, lastTop] = [true, scroller.scrollTop];
  follow();
}

const observer = new ResizeObserver(follow);
observer.observe(scroller);
observer.observe(scroller.firstElementChild);
scroller.addEventListener("scroll", update, { passive: true });
jump.addEventListener("click", () => {
  rejoin();
  scroller.scrollTop = scroller.scrollHeight;
});
document.addEventListener("submit", ({ target }) => target.closest("dialog, .actions") || rejoin(target), { capture: true });
follow();

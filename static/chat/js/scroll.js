// Follows new content only while the reader is at the bottom.
const scroller = document.getElementById("scroller");
const jump = document.getElementById("jump");
const shown = new WeakSet();
let isFollowing = true;
let lastTop = 0;

const distanceToEnd = () => scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight;

function update() {
  // A scroll event comes a frame late, so look for the reader's own movement before moving.
  if (distanceToEnd() < 8) isFollowing = true;
  else if (scroller.scrollTop < lastTop) isFollowing = false;
  lastTop = scroller.scrollTop;
  jump.hidden = isFollowing || distanceToEnd() < 80;
}

function follow() {
  update();
  if (!isFollowing) return;
  scroller.scrollTop = scroller.scrollHeight;
  // Something tall that awaits an answer is read from its top, and then left to the reader.
  const awaiting = scroller.querySelector("[data-awaits]");
  const overshoot = awaiting ? scroller.getBoundingClientRect().top + 16 - awaiting.getBoundingClientRect().top : 0;
  if (overshoot > 0 && !shown.has(awaiting)) {
    shown.add(awaiting);
    scroller.scrollTop -= overshoot;
    isFollowing = false;
  }
  lastTop = scroller.scrollTop;
}

function rejoin() {
  [isFollowing, lastTop] = [true, 0];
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
document.addEventListener("submit", ({ target }) => target.closest("dialog, .actions") || rejoin(), { capture: true });
follow();

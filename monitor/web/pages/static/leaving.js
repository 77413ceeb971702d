// Whether a form has been sent, so that the page is about to be replaced.

// Nothing tells a page that its user stopped the loading of the next one.
const GIVE_UP_MS = 10_000;

let sentAt = -Infinity;

addEventListener("submit", () => (sentAt = performance.now()));
addEventListener("pageshow", () => (sentAt = -Infinity));

export function isLeaving() {
  return performance.now() - sentAt < GIVE_UP_MS;
}

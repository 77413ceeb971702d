// Keyboard shortcuts and live updates. Every page works without this file.

const UNSEEN_MS = 350;
const queue = document.querySelector(".labelling");

let leaving = false;
addEventListener("submit", () => {
  leaving = true;
  setTimeout(() => (leaving = false), 10000); // Nothing tells a page that loading was stopped.
});
addEventListener("pageshow", (event) => {
  leaving = false;
  // The browser's Back must not show a case that has been labelled since.
  if (event.persisted && queue) location.reload();
});

// A doubled key or click must not label the next case, which nobody has seen yet.
if (queue) {
  queue.addEventListener("submit", () => sessionStorage.setItem("answered", "yes"));
  const buttons = sessionStorage.getItem("answered") ? queue.querySelectorAll("button[name=label]") : [];
  sessionStorage.removeItem("answered");
  buttons.forEach((button) => (button.disabled = true));
  setTimeout(() => buttons.forEach((button) => (button.disabled = false)), UNSEEN_MS);
}

addEventListener("keydown", (event) => {
  if (leaving || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  const isLetterInScore = event.target.matches(".choices [type=number]") && /^[a-z]$/i.test(event.key);
  if (event.target.matches("input, select") && !isLetterInScore) return;
  const target = document.querySelector(`[data-key="${CSS.escape(event.key.toLowerCase())}"]`);
  if (!target) return;
  event.preventDefault();
  target.focus();
  target.click();
});

const regions = (page) => [...page.querySelectorAll("[data-live]")];
const served = new Map(regions(document).map((region) => [region.id, region.innerHTML]));

function update(fresh) {
  const shown = document.getElementById(fresh.id);
  if (!shown || served.get(fresh.id) === fresh.innerHTML) return;
  const selection = getSelection();
  const selected = !selection.isCollapsed && shown.contains(selection.anchorNode);
  if (selected || shown.querySelector(":active")) return;
  served.set(fresh.id, fresh.innerHTML);
  const opened = [...shown.querySelectorAll("details[open]")].map((details) => details.id);
  const controls = () => [...shown.querySelectorAll("a, button, summary")];
  const focused = controls().indexOf(document.activeElement);
  shown.replaceChildren(...fresh.childNodes);
  for (const id of opened) document.getElementById(id)?.setAttribute("open", "");
  controls()[focused]?.focus({ preventScroll: true });
}

async function refresh() {
  const stale = document.getElementById("stale");
  try {
    if (document.hidden || leaving) return;
    const address = document.body.dataset.refreshFrom || location.href;
    const response = await fetch(address, { signal: AbortSignal.timeout(10000) });
    if (response.redirected) return location.reload();
    stale.hidden = response.ok;
    if (!response.ok) return;
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    if (regions(page).length !== served.size) return location.reload();
    regions(page).forEach(update);
    document.body.dataset.refresh = page.body.dataset.refresh ?? document.body.dataset.refresh;
  } catch {
    stale.hidden = false;
  } finally {
    schedule();
  }
}

function schedule() {
  const seconds = Number(document.body.dataset.refresh);
  if (seconds) setTimeout(refresh, seconds * 1000);
}

schedule();

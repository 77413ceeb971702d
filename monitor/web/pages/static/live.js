// Live updates. The body's `data-refresh` gives the seconds between them, or is empty for none.
//
// The page asks for itself again, unless `data-refresh-from` names another address. That one
// answers with only some elements, which are found on the page by their ids.

import { isLeaving } from "./leaving.js";
import { merge } from "./merge.js";

const TIMEOUT_MS = 10_000;

let timer;

function show(fresh) {
  if (fresh.querySelector("main")) {
    document.title = fresh.title;
    merge(document.body, fresh.body);
    return;
  }
  for (const part of fresh.body.children) merge(document.getElementById(part.id), part);
}

async function update() {
  const address = document.body.dataset.refreshFrom || location.href;
  const response = await fetch(address, { signal: AbortSignal.timeout(TIMEOUT_MS) });
  if (response.status >= 500) throw new Error(response.statusText);
  const html = await response.text();
  // Nothing may move from under a pressed pointer, or cut across a form that was just sent.
  if (isLeaving() || document.querySelector("main :active")) return;
  // The sign-in has ended, or the judge is gone. The page that says so is another one.
  if (response.redirected || !response.ok) location.reload();
  else show(new DOMParser().parseFromString(html, "text/html"));
}

async function updateAndGoOn() {
  const warning = document.getElementById("stale");
  try {
    await update();
    warning.hidden = true;
  } catch {
    warning.hidden = false;
  }
  updateIn(document.body.dataset.refresh);
}

/** A hidden tab asks for nothing until it is looked at again. */
function updateIn(seconds) {
  clearTimeout(timer);
  const isLive = document.body.dataset.refresh && !document.hidden;
  if (isLive) timer = setTimeout(updateAndGoOn, seconds * 1000);
}

document.addEventListener("visibilitychange", () => updateIn(0));
updateIn(document.body.dataset.refresh);

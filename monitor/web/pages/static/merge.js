// Makes an element match a fresh copy of itself, by changing only what differs.
//
// Focus, selection, scroll and typed text all belong to nodes, so they last as long as those do.

/** The reader, or `scrolling.js`, sets these. A fresh copy knows nothing of them. */
const OWN_ATTRIBUTES = ["open", "tabindex"];
const NAMING_ATTRIBUTES = ["href", "action", "name", "aria-label"];

export function merge(shown, fresh) {
  if (shown.isEqualNode(fresh)) return;
  if (shown instanceof Element) {
    mergeAttributes(shown, fresh);
    mergeChildren(shown, fresh);
  } else {
    shown.nodeValue = fresh.nodeValue;
  }
}

function mergeAttributes(shown, fresh) {
  const names = new Set([...shown.getAttributeNames(), ...fresh.getAttributeNames()]);
  for (const name of names) {
    const value = fresh.getAttribute(name);
    if (OWN_ATTRIBUTES.includes(name) || value === shown.getAttribute(name)) continue;
    if (value === null) shown.removeAttribute(name);
    else shown.setAttribute(name, value);
  }
}

function mergeChildren(shown, fresh) {
  const unmatched = Map.groupBy(shown.childNodes, identityOf);
  const takeMatch = (child) => unmatched.get(identityOf(child))?.shift();
  const pairs = [...fresh.childNodes].map((child) => [takeMatch(child), child]);
  for (const gone of [...unmatched.values()].flat()) gone.remove();
  for (const [match, child] of pairs) if (match) merge(match, child);
  putInOrder(shown, pairs.map(([match, child]) => match ?? child));
}

/** What tells a node from its siblings, from one update to the next. Equals are paired in order. */
function identityOf(node) {
  if (node instanceof Element) return `${node.tagName} ${node.id || nameOf(node)}`;
  const before = node.previousElementSibling;
  return `${node.nodeName} after ${before && identityOf(before)}`;
}

function nameOf(element) {
  // A row is known by its first link, and a card by its heading.
  const link = element.matches("tr, li") && element.querySelector("a");
  const heading = element.matches("section") && element.querySelector("h2");
  if (link) return nameOf(link);
  if (heading) return heading.firstChild?.textContent;
  const naming = NAMING_ATTRIBUTES.find((name) => element.hasAttribute(name));
  return naming ? element.getAttribute(naming) : element.classList[0];
}

/** Moving a node resets it, so the others move around the one that is in use. */
function putInOrder(parent, children) {
  const inUse = [document.activeElement, getSelection().anchorNode];
  let next = parent.firstChild;
  for (const child of children) {
    const stays = child === next || inUse.some((node) => child.contains(node));
    if (stays) next = child.nextSibling;
    else parent.insertBefore(child, next);
  }
}

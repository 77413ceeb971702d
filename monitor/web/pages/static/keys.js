// Keyboard shortcuts: a key presses the button, or enters the field, that names it in `data-key`.

import { isLeaving } from "./leaving.js";

function isTyping(event) {
  // No letter is part of a score, so Skip and Undo work from inside that field.
  const isScore = event.target.matches(".choices [type=number]");
  if (isScore && /^[a-z]$/i.test(event.key)) return false;
  return event.target.matches("input, select, textarea");
}

addEventListener("keydown", (event) => {
  const hasModifier = event.ctrlKey || event.metaKey || event.altKey;
  if (hasModifier || event.repeat || isLeaving() || isTyping(event)) return;

  const target = document.querySelector(`[data-key="${CSS.escape(event.key.toLowerCase())}"]`);
  if (!target) return;
  event.preventDefault();
  target.focus();
  if (target.matches("input")) target.select();
  else target.click();
});

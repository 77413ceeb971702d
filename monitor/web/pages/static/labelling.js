// Keeps the label queue from taking a label for a case that nobody has seen, or showing an old one.

const UNSEEN_MS = 350;

/** The second half of a doubled key or click arrives once the next case has loaded. */
function pauseAfterAnAnswer(queue) {
  if (!sessionStorage.getItem("answered")) return;
  sessionStorage.removeItem("answered");
  for (const button of queue.querySelectorAll("button[name=label]")) {
    button.disabled = true;
    setTimeout(() => (button.disabled = false), UNSEEN_MS);
  }
}

const queue = document.querySelector(".labelling");
if (queue) {
  pauseAfterAnAnswer(queue);
  queue.addEventListener("submit", () => sessionStorage.setItem("answered", "yes"));
  // The browser's Back must not show a case that has been labelled since.
  addEventListener("pageshow", (event) => event.persisted && location.reload());
}

// Lets keys reach whatever scrolls inside the page, which not every browser does by itself.

function markScrolling() {
  for (const box of document.querySelectorAll("pre, .text, .scroll")) {
    const scrolls = box.scrollHeight > box.clientHeight || box.scrollWidth > box.clientWidth;
    if (scrolls) box.tabIndex = 0;
  }
}

// The page changes size when it loads, when details open, and when an update adds to it.
new ResizeObserver(markScrolling).observe(document.body);

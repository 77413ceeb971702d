// What a reader would see as broken: a page that scrolls sideways, or text that spills or overlaps.
() => {
  const SLACK = 2;
  const faults = [];
  const page = document.documentElement;
  if (page.scrollWidth > page.clientWidth) faults.push(`the page is ${page.scrollWidth} px wide`);

  // Text that is meant to be clipped, or to float over other text, is left out.
  const exempt = "svg, pre, select, .text, .scroll, .unseen, .choices, .last-label p";
  const lines = [];
  const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    const { parentElement: parent, data } = texts.currentNode;
    const isFolded = parent.matches("details:not([open])");
    if (!data.trim() || isFolded || parent.closest(exempt) || !parent.checkVisibility()) continue;
    const range = new Range();
    range.selectNode(texts.currentNode);
    const frame = parent.closest("button, .button, .card, body").getBoundingClientRect();
    for (const box of range.getClientRects()) {
      const middle = (box.top + box.bottom) / 2;
      if (box.right > frame.right + SLACK || middle > frame.bottom) faults.push(`"${data}" spills`);
      lines.push({ text: data.trim(), box, middle });
    }
  }
  for (const [index, first] of lines.entries()) {
    for (const second of lines.slice(index + 1)) {
      const [a, b] = [first.box, second.box];
      const sharedWidth = Math.min(a.right, b.right) - Math.max(a.left, b.left);
      const isSameLine = a.top < second.middle && second.middle < a.bottom;
      if (isSameLine && sharedWidth > SLACK) faults.push(`"${first.text}" covers "${second.text}"`);
    }
  }
  return [...new Set(faults)];
}


// The functions in this file note where the reader is on the page, and take them back there after a reload.

// addressOf returns a name for an element that is the same on the next page: the IDs that lead to it, and then its place below the last.
function addressOf(element) {
  const steps = [];
  for (let node = element; node && node !== document.body; node = node.parentElement) {
    steps.unshift(idOf(node) || [...node.parentElement.children].indexOf(node));
  }
  return JSON.stringify(steps);
}

// scrolling selects the parts of the page that have scroll bars of their own.
const scrolling = "form, textarea, .yaml, .grid";

// notePlace returns what is unfolded, chosen, scrolled and focused.
function notePlace() {
  const each = (selector, read) => Object.fromEntries([...document.querySelectorAll(selector)].map((element) => [addressOf(element), read(element)]));
  const focused = document.activeElement;
  return {
    open: each("details", (details) => details.open),
    scroll: each(scrolling, (element) => [element.scrollLeft, element.scrollTop]),
    role: document.querySelector(".box[aria-pressed=true]")?.dataset.role,
    focus: addressOf(focused),
    selection: focused.matches("textarea") ? [focused.selectionStart, focused.selectionEnd] : undefined,
    page: [scrollX, scrollY],
  };
}

// restorePlace puts one part of the page back as notePlace found it.
function restorePlace(part, place) {
  const each = (selector) => [part, ...part.querySelectorAll(selector)].filter((element) => element.matches(selector));

  for (const details of each("details")) details.open = place.open[addressOf(details)] ?? details.open;
  for (const cluster of each(".cluster")) choose(cluster, place.role);

  // A reader who has already gone on keeps the focus where it is.
  const focused = each("textarea, select, button, summary, .yaml").find((element) => addressOf(element) === place.focus);
  if (focused && document.activeElement === document.body) {
    focused.focus({ preventScroll: true });
    if (place.selection) focused.setSelectionRange(...place.selection);
  }

  for (const element of each(scrolling)) element.scrollTo(...(place.scroll[addressOf(element)] ?? [0, 0]));
}

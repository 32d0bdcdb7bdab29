"use strict";

// choose shows the object with a role in a Cluster's pane, and returns its panel. It does nothing if there is no such object.
function choose(cluster, role) {
  const panels = [...cluster.querySelectorAll("[data-object]")];
  const chosen = panels.find((panel) => panel.dataset.object === role);
  if (!chosen) return undefined;

  for (const panel of panels) panel.hidden = panel !== chosen;
  for (const box of cluster.querySelectorAll(".box")) box.setAttribute("aria-pressed", box.dataset.role === role);
  return chosen;
}

// scrollToFailure scrolls a panel's YAML to its first failing line, and leaves the page where it is.
function scrollToFailure(panel) {
  const line = panel?.querySelector(".yaml .failed");
  if (!line) return;

  const yaml = line.closest(".yaml");
  yaml.scrollTop += line.getBoundingClientRect().top - yaml.getBoundingClientRect().top - yaml.clientHeight / 4;
}

// unfold opens all that an element is folded into.
function unfold(element) {
  for (let details = element.closest("details"); details; details = details.parentElement.closest("details")) {
    details.open = true;
  }
}

// reveal brings the target of a link within the page into view, and gives it the focus.
function reveal(target) {
  unfold(target);
  const panel = target.closest("[data-object]");
  if (panel) choose(panel.closest(".cluster"), panel.dataset.object);

  target.tabIndex = -1;
  target.focus({ preventScroll: true });
  target.scrollIntoView({ block: target.matches(".highlight") ? "center" : "start" });
}

document.addEventListener("click", (event) => {
  const anchor = event.target.closest("a[href^='#']");
  if (anchor) reveal(document.getElementById(anchor.hash.slice(1)));
  // The browser's own jump would put a failure at the very top, and its line out of sight.
  if (anchor?.closest(".remark")) event.preventDefault();

  const button = event.target.closest("[data-role]");
  if (!button) return;
  const panel = choose(button.closest(".cluster"), button.dataset.role);
  scrollToFailure(panel);
  const top = panel.getBoundingClientRect().top;
  if (top < 0 || top > innerHeight * 0.8) panel.scrollIntoView();
});

// The event "toggle" does not bubble, so it is caught on its way down.
document.addEventListener("toggle", (event) => {
  if (event.newState !== "open" || !event.target.matches(".cluster")) return;
  // A link that has opened the Cluster has also scrolled to its own failure.
  if (!document.activeElement.matches(".highlight")) scrollToFailure(event.target.querySelector("[data-object]:not([hidden])"));
}, true);

// keepOneTabStop leaves one button of each grid in the order of the Tab key. A grid has hundreds, and the arrow keys reach the others.
function keepOneTabStop() {
  for (const body of document.querySelectorAll(".grid tbody")) {
    const buttons = [...body.querySelectorAll("button")];
    const stop = buttons.find((button) => button.getAttribute("tabindex") === "0") ?? buttons[0];
    for (const button of buttons) button.tabIndex = button === stop ? 0 : -1;
  }
}

// arrowSteps has the rows and the columns by which each arrow key moves.
const arrowSteps = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

document.addEventListener("keydown", (event) => {
  const cell = event.target.closest(".grid tbody tr > *");
  const step = arrowSteps[event.key];
  if (!cell || !step) return;

  event.preventDefault();
  const row = cell.closest("tbody").rows[cell.parentElement.sectionRowIndex + step[0]];
  row?.cells[cell.cellIndex + step[1]]?.querySelector("button")?.focus();
});

document.addEventListener("focusin", (event) => {
  const body = event.target.closest(".grid tbody");
  if (!body) return;
  for (const button of body.querySelectorAll("button")) button.tabIndex = button === event.target ? 0 : -1;
});

keepOneTabStop();
scrollToFailure(document.querySelector(".cluster[open] [data-object]:not([hidden])"));

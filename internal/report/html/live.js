
// The code in this file runs the live page. The server makes both the form and the result, from the files and the list of the user's edits.

const byID = (id) => document.getElementById(id);
const form = byID("variables");
const noAnswer = "The server does not answer.";

// stored is what this tab had before it was reloaded.
const storageKey = "classcheck " + document.title;
const stored = JSON.parse(sessionStorage.getItem(storageKey)) ?? { edits: [] };

// edits are all that the user has done to the form, in order. The files go on deciding the rest.
// An edit outlasts its field, which another Cluster or a half-finished class may lack.
let edits = stored.edits;
let clusterName = form.dataset.cluster;
// revision is that of the files. It is empty while the server does not answer.
let revision = form.dataset.revision;
// faults has the last render's messages for each field.
let faults = {};

// ask posts the edits to a route. If anything changes before the answer comes, it asks again, so the answer is never out of date.
async function ask(route) {
  const request = () => JSON.stringify({ cluster: clusterName, edits });
  for (;;) {
    const body = request();
    const revisionBefore = revision;
    const response = await fetch(route, { method: "POST", headers: { "Content-Type": "application/json" }, body });
    const answer = await response.json();

    if (response.status === 429) await new Promise((resume) => setTimeout(resume, 500));
    else if (body === request() && revisionBefore === revision) return answer;
  }
}

// oneAtATime returns a function that starts some work, or joins the run of it that is under way.
function oneAtATime(work) {
  let running;
  return () => (running ??= work().finally(() => (running = undefined)));
}

// updateForm gets the fields anew. While the files cannot be read, or the server does not answer, the old ones stay.
const updateForm = oneAtATime(async () => {
  const answer = await ask("form").catch(() => ({}));
  if (!answer.html) return;

  updateChildren(byID("fields"), parse(answer.html));
  clusterName = answer.cluster;
  document.querySelector("h1").textContent = answer.title;
  showFaults();
});

// render shows what Cluster API makes of the form, and returns the server's answer.
const render = oneAtATime(async () => {
  const result = byID("result");
  result.setAttribute("aria-busy", "true");
  const slow = setTimeout(() => (byID("summary").textContent = "Still rendering. A template that does not end is stopped at the time-out."), 3000);

  const view = await ask("view").catch(() => ({ error: noAnswer }));
  clearTimeout(slow);
  result.removeAttribute("aria-busy");
  show(view);
  return view;
});

// show puts the answer to a render on the page. If that has no objects, the last ones stay, faded.
function show(view) {
  const result = byID("result");
  const wanted = parse(view.html ?? "");
  const role = result.querySelector(".box[aria-pressed=true]")?.dataset.role;
  const hasObjects = wanted.querySelector(".cluster") !== null;

  for (const part of result.children) {
    const wantedPart = wanted.querySelector(`[data-id=${part.dataset.id}]`) ?? parse("");
    const isKept = part.dataset.id === "clusters" && !hasObjects;
    part.inert = isKept;
    if (!isKept) updateChildren(part, wantedPart);
  }
  for (const cluster of result.querySelectorAll(".cluster")) {
    if (!choose(cluster, role)) choose(cluster, (cluster.querySelector(".box[aria-pressed=true]") ?? cluster.querySelector(".box")).dataset.role);
  }
  keepOneTabStop();

  showSummary(view.summary ?? view.error, !hasObjects);
  const earlier = faults;
  faults = view.faults ?? {};
  showFaults();
  for (const message of form.querySelectorAll(".fault:not(:empty)")) {
    if (!earlier[message.dataset.fault]) unfold(message);
  }
}

// showSummary sets the line beside the page's title.
function showSummary(text, isError) {
  byID("summary").textContent = text;
  byID("summary").classList.toggle("error", isError);
}

// showFaults puts each refusal at its field.
function showFaults() {
  const messagesOf = (key) => (Object.hasOwn(faults, key) ? faults[key] : []);
  for (const message of form.querySelectorAll(".fault")) message.textContent = messagesOf(message.dataset.fault).join("\n");
  for (const field of form.querySelectorAll("[data-key]")) field.setAttribute("aria-invalid", messagesOf(field.dataset.key).length > 0);
}

// refresh brings the form and the result up to date.
const refresh = () => Promise.all([updateForm(), render()]);

// watchFiles asks twice a second whether a file has been saved.
async function watchFiles() {
  try {
    const answer = await (await fetch("revision")).json();
    if (answer.error) {
      showSummary(answer.error, true);
    } else if (answer.revision !== revision) {
      revision = answer.revision;
      forgetCopy();
      refresh();
    }
  } catch {
    showSummary(noAnswer, true);
    revision = "";
  }
  setTimeout(watchFiles, 500);
}

// noteTyping adds what a field now holds to the edits. It replaces the field's earlier text, unless a button has rearranged the form since.
function noteTyping(field) {
  const lastButton = edits.findLastIndex((edit) => edit.action !== "type");
  edits = edits.filter((edit, i) => i <= lastButton || edit.key !== field.dataset.key);
  edits.push({ key: field.dataset.key, action: "type", text: field.value });
}

// isRearranging is set from a click that adds or removes fields until the form has them. Until then, the keys of a list's items are out of date.
let isRearranging = false;

// rearrange carries out what one of the form's buttons, or its list of overrides, asks for.
async function rearrange(control) {
  if (isRearranging) return;
  isRearranging = true;
  const key = control.dataset.of;
  const outer = control.closest(".group")?.parentElement.closest(".group");
  edits.push({ key, action: control.dataset.action, text: control.value });

  forgetCopy();
  render();
  await updateForm();
  isRearranging = false;
  if (!control.isConnected) focusOn(key, outer);
}

// focusOn moves the focus to the field or the group with a key, and opens that group. If it is gone, the focus goes to the group that was around it.
function focusOn(key, outer) {
  const field = form.querySelector(`[data-key="${CSS.escape(key)}"]`);
  const group = form.querySelector(`[data-group="${CSS.escape(key)}"]`);
  if (group) group.open = true;
  (field ?? (group ?? outer)?.querySelector("summary"))?.focus();
}

let typingPause;

form.addEventListener("input", (event) => {
  const control = event.target;
  if (control.dataset.action) {
    rearrange(control);
    return;
  }

  if (control.id === "cluster") {
    clusterName = control.value;
    history.replaceState(null, "", "?cluster=" + encodeURIComponent(clusterName));
  } else {
    noteTyping(control);
  }
  forgetCopy();
  clearTimeout(typingPause);
  typingPause = setTimeout(refresh, 150);
});

// Enter adds a line only to a value that may have several. In any other it would leave a line break that is easily missed.
form.addEventListener("keydown", (event) => {
  const field = event.target;
  const isOneLine = field.matches("textarea.line") && !field.value.includes("\n");
  if (event.key === "Enter" && !event.shiftKey && isOneLine) event.preventDefault();
});

form.addEventListener("reset", (event) => {
  event.preventDefault();
  edits = [];
  forgetCopy();
  refresh();
});

form.addEventListener("submit", (event) => event.preventDefault());

form.addEventListener("click", (event) => {
  if (event.target.matches("button[data-action]")) rearrange(event.target);
  if (event.target.matches("button[data-copy]")) copy(event.target.dataset.copy);
});

// forgetCopy takes away the last copy and its message, which a change has made out of date.
function forgetCopy() {
  byID("copied").textContent = "";
  byID("copy").value = "";
  byID("copy").hidden = true;
}

// copy puts the Cluster or a test on the clipboard. It renders first, so that the text has what the form holds now.
async function copy(which) {
  forgetCopy();
  const view = await render();
  const text = view.copies?.[which];
  if (!text) {
    byID("copied").textContent = "Not copied. " + (view.error ?? (view.copies ? "No test can hold a time-out, or text like ${{ matrix.x }}." : "Mend the errors first."));
    return;
  }

  const box = byID("copy");
  box.value = text;
  box.hidden = false;
  try {
    await navigator.clipboard.writeText(text);
    byID("copied").textContent = text.includes("[redacted]") ? "Copied. Put back what is [redacted]." : "Copied.";
  } catch {
    box.select();
    byID("copied").textContent = "The browser does not allow copying. Copy the text below.";
  }
}

// isRestored is set once the page is where it was before a reload. Until then, that place is the one to keep.
let isRestored = false;

addEventListener("pagehide", () => {
  sessionStorage.setItem(storageKey, JSON.stringify({ edits, place: isRestored ? notePlace() : stored.place }));
});

// start shows the stored edits and their result, and goes back to where the reader was.
async function start() {
  history.scrollRestoration = "manual";
  const rendered = render();
  await updateForm();
  if (stored.place) restorePlace(form, stored.place);

  await rendered;
  if (stored.place) {
    restorePlace(byID("result"), stored.place);
    scrollTo(...stored.place.page);
  }
  isRestored = true;
}

start();
watchFiles();

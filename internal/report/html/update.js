
// The functions in this file bring a part of the page up to date with new HTML from the server. They change
// only what differs, because an element that stays also keeps its focus, its caret and its scroll position.

// readersAttributes are those that the reader's clicks and this script set. New HTML does not reset them.
const readersAttributes = new Set(["open", "hidden", "tabindex", "aria-pressed", "aria-invalid"]);

// parse returns the nodes of some HTML. The server has made it with html/template, so the user's text in it is escaped.
function parse(html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  return template.content;
}

// idOf returns what tells a node from its siblings. It is empty for one that is known only by its place among them.
const idOf = (node) => node.dataset?.id ?? node.id ?? "";

// updateChildren gives a node the children of another.
function updateChildren(current, wanted) {
  const wantedIDs = new Set([...wanted.childNodes].map(idOf));
  const byID = new Map();
  for (const child of [...current.childNodes].filter(idOf)) {
    if (wantedIDs.has(idOf(child))) byID.set(idOf(child), child);
    else child.remove();
  }

  let next = current.firstChild;
  const dropNext = () => {
    const dropped = next;
    next = next.nextSibling;
    dropped.remove();
  };

  for (const child of [...wanted.childNodes]) {
    let match = byID.get(idOf(child));
    byID.delete(idOf(child));
    if (match) {
      while (next && !idOf(next)) dropNext();
    } else if (next && !idOf(next) && !idOf(child)) {
      match = next;
    }

    if (match?.nodeName !== child.nodeName) {
      current.insertBefore(child, next);
      continue;
    }
    if (match === next) next = next.nextSibling;
    else current.insertBefore(match, next);
    updateNode(match, child);
  }
  while (next) dropNext();
}

// updateNode makes a node like another of the same name.
function updateNode(current, wanted) {
  if (current.nodeType !== Node.ELEMENT_NODE) {
    if (current.nodeValue !== wanted.nodeValue) current.nodeValue = wanted.nodeValue;
    return;
  }

  for (const name of new Set([...current.getAttributeNames(), ...wanted.getAttributeNames()])) {
    if (readersAttributes.has(name) || current.getAttribute(name) === wanted.getAttribute(name)) continue;
    if (wanted.hasAttribute(name)) current.setAttribute(name, wanted.getAttribute(name));
    else current.removeAttribute(name);
  }

  const value = wanted.value;
  if (!current.matches("textarea")) updateChildren(current, wanted);
  if (current.matches("textarea, select") && current.value !== value) current.value = value;
}

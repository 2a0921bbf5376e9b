// Loaded into both tabs of test_walk.py, before the page's own scripts.

const toggled = new Set();
const typedIn = new Set();

addEventListener("input", ({ target }) => typedIn.add(target.id), true);
addEventListener("click", (event) => {
  const summary = event.target.closest("summary");
  if (summary) toggled.add(summary.parentElement.id);
  // The walk stays signed in and on this server, and saves no files.
  const link = event.target.closest("a[href]");
  const leaves = link?.origin && link.origin !== location.origin;
  if (leaves || event.target.closest("#account .menu-list, [hx-boost=false]")) {
    event.preventDefault();
    event.stopPropagation();
  }
}, true);

window.theirOwn = () => ({ toggled: [...toggled], typedIn: [...typedIn] });

// The page as lines, without what the person toggled or typed and what differs in every load.
window.outline = ({ toggled, typedIn }) => {
  const lines = [document.title, location.href];
  const visit = (node) => {
    if (node.nodeType === Node.TEXT_NODE && node.data.trim()) lines.push(node.data.trim());
    if (node.nodeType !== Node.ELEMENT_NODE) return;
    if (node.matches("#messages, #suggestions, [name=csrfmiddlewaretoken]")) return;
    if (node.matches("time")) return lines.push(node.dateTime);
    const attributes = [...node.attributes]
      .filter(({ name, value }) => name !== "data-version" && (name !== "class" || value))
      .filter(({ name }) => name !== "open" || !toggled.includes(node.id))
      .map(({ name, value }) => `${name}=${value}`);
    if (node.matches("input, textarea") && !typedIn.includes(node.id)) attributes.push(node.value, node.checked);
    lines.push(`<${node.localName} ${attributes.sort().join(" ")}>`);
    node.childNodes.forEach(visit);
  };
  visit(document.getElementById("page"));
  return lines;
};

// Scrolls to one of the elements that can be seen, and gives a point on it.
window.pointOn = ([selector, fraction]) => {
  const shown = [...document.querySelectorAll(selector)].filter((each) =>
    each.checkVisibility({ visibilityProperty: true }),
  );
  const chosen = shown[Math.floor(fraction * shown.length)];
  chosen?.scrollIntoView({ block: "center" });
  const box = chosen?.getClientRects()[0];
  return box && [box.left + Math.min(box.width / 2, 30), box.top + Math.min(box.height / 2, 10)];
};

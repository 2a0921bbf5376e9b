// The keys that the help dialog lists. The focus is the cursor, and keys click what a mouse would.
import { $, $$, on, toast } from "./dom.js";
import { copy } from "./widgets.js";

const isShown = (element) => element?.checkVisibility({ visibilityProperty: true });
const currentPull = () => $("#list [data-row][aria-current]");
const drawn = () => new Promise((resolve) => on("page:drawn", resolve, { once: true }));

function step(items, by) {
  const idle = document.activeElement.matches("body, main") || document.activeElement.closest("#pane");
  const from = (idle && currentPull()) || document.activeElement;
  const side = by > 0 ? Node.DOCUMENT_POSITION_FOLLOWING : Node.DOCUMENT_POSITION_PRECEDING;
  const ahead = items.filter((item) => isShown(item) && from.compareDocumentPosition(item) & side);
  const next = ahead.at(by > 0 ? 0 : -1);
  next?.focus({ preventScroll: true });
  next?.scrollIntoView({ block: "nearest" });
  return next;
}

// A link in a drawing has no click().
const click = (link) => link.dispatchEvent(new MouseEvent("click", { bubbles: true, cancelable: true }));

function moveRow(by) {
  const row = step($$("[data-row], :is(.group, .toggle details):not([open]) > summary"), by);
  if (row?.dataset.pull && isShown($("#pane"))) click(row);
}

// Up and down scroll as usual, unless the cursor is on a stack's PRs or on no control at all.
function moveInStack(by) {
  const pulls = $$(".stack-body [data-row][data-pull]").filter(isShown);
  if (!pulls.length || !document.activeElement.matches("body, main, [data-pull], .opened > .row")) return false;
  const from = document.activeElement.closest("[data-pull]") ?? currentPull();
  choose(pulls[pulls.indexOf(from) + by]);
}

function choose(link) {
  link?.focus();
  link?.click();
}

// Keys act on the stack under the cursor, which is opened first if need be.
async function inStack(action) {
  const row = document.activeElement.closest(".stack:not(.opened) > .row");
  if (row) {
    row.click();
    await drawn();
  }
  if ($("#pane")) action();
  else toast("Choose a stack first.");
}

function showBlocker() {
  const link = $(`#pull-${$(".stack-body")?.dataset.blocker}`);
  if (link) choose(link);
  else toast("Nothing blocks this stack.");
}

async function togglePane() {
  if (document.activeElement.closest("#pane")) return currentPull()?.focus();
  if (!isShown($("#pane"))) {
    currentPull().click();
    await drawn();
  }
  $("#pane article").focus();
}

function openOnGitHub() {
  if ($("#github")) open($("#github").href, "_blank", "noopener");
  else toast("This PR is not on GitHub.");
}

function copyCommand() {
  const button = $("[data-land]") ?? $("#next-step [data-copy]") ?? $("#pane [data-copy]");
  copy(button?.dataset.copy ?? new URL($("#pane").dataset.url, location).href);
}

function watch() {
  if ($("#watch")) $("#watch").click();
  else toast("Sign in to watch a stack.");
}

function closeInnermost() {
  const menu = $("details.menu[open]");
  if (menu) {
    menu.open = false;
    menu.querySelector("summary").focus();
  } else if (document.activeElement.closest("#filter")) {
    document.activeElement.blur();
  } else if (isShown($("#back"))) {
    $("#back").click();
  } else if (document.activeElement.closest("#pane") && currentPull()) {
    currentPull().focus();
  } else {
    choose($(".opened > .row"));
  }
}

async function focusFilter() {
  if (!$("#q")) {
    ($(".sections a") ?? $(".brand")).click();
    await drawn();
  }
  $("#q")?.focus();
  $("#q")?.setSelectionRange(-1, -1);
}

const KEYS = {
  j: () => moveRow(1),
  k: () => moveRow(-1),
  ArrowDown: () => moveInStack(1),
  ArrowUp: () => moveInStack(-1),
  b: () => inStack(showBlocker),
  p: () => inStack(togglePane),
  o: () => inStack(openOnGitHub),
  y: () => inStack(copyCommand),
  w: () => inStack(watch),
  "/": focusFilter,
  "?": () => $("#help").showModal(),
  Escape: closeInnermost,
};

const FILTER_KEYS = {
  ArrowDown: () => step($$("#q, [data-fill]"), 1),
  ArrowUp: () => step($$("#q, [data-fill]"), -1),
  Escape: closeInnermost,
};

on("keydown", (event) => {
  if (event.metaKey || event.ctrlKey || event.altKey || event.isComposing || $("dialog[open]")) return;
  let keys = KEYS;
  if (event.target.closest("#filter")) keys = FILTER_KEYS;
  else if (event.target.matches("input, textarea, select")) keys = { Escape: closeInnermost };
  if (keys[event.key] && keys[event.key]() !== false) event.preventDefault();
});

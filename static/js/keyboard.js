// The keys that the help dialog lists. The focus is the cursor.
"use strict";

function step(items, by) {
  const shown = items.filter((item) => item.checkVisibility());
  const idle = document.activeElement === document.body;
  const from = (idle && $(".stop[aria-current]")) || document.activeElement;
  const side = by > 0 ? Node.DOCUMENT_POSITION_FOLLOWING : Node.DOCUMENT_POSITION_PRECEDING;
  const ahead = shown.filter((item) => from.compareDocumentPosition(item) & side);
  const next = ahead.at(by > 0 ? 0 : -1);
  next?.focus({ preventScroll: true });
  next?.scrollIntoView({ block: "nearest" });
  return next;
}

function moveRow(by) {
  const row = step($$("[data-row], .group:not([open]) > summary"), by);
  if (row?.matches(".stop") && $("#pane").checkVisibility()) showPull(row, { replace: true });
}

// Up and down scroll as usual, unless the cursor is on a stack's rail or on no control at all.
function moveInStack(by) {
  const stops = $$("a.stop");
  if (!stops.length || !document.activeElement.matches("body, .stop, .opened > .row")) return false;
  const from = document.activeElement.closest(".stop") ?? $(".stop[aria-current]");
  choose(stops[stops.indexOf(from) + by], { replace: true });
}

function choose(stop, options) {
  stop?.focus();
  if (stop) showPull(stop, options);
}

// Keys act on the stack under the cursor, which is opened first if need be.
async function inStack(action) {
  const row = document.activeElement.closest(".stack:not(.opened) > .row");
  if (row) await toggleStack(row);
  action();
}

function showBlocker() {
  const number = $(".stack-body")?.dataset.blocker;
  if (number) choose($(`#pull-${number}`));
  else toast($(".stack-body") ? "Nothing blocks this stack." : "Choose a stack first.");
}

function openOnGitHub() {
  if ($("#github")) open($("#github").href, "_blank", "noopener");
  else toast($("#pane") ? "This PR is not on GitHub." : "Choose a stack first.");
}

function copyCommand() {
  const button = $("#land [data-copy]") ?? $("#pane [data-copy]");
  const address = $(".stop[aria-current]")?.href ?? location.href;
  copy(button?.dataset.copy ?? address);
}

function watch() {
  if ($("#watch")) $("#watch").click();
  else toast($(".stack-body") ? "Sign in to watch a stack." : "Choose a stack first.");
}

function closeInnermost() {
  const menu = $("details.menu[open]");
  const row = $(".opened > .row");
  if (menu) {
    menu.open = false;
    menu.querySelector("summary").focus();
  } else if (document.activeElement.closest("#filter")) {
    document.activeElement.blur();
  } else if ($("[data-back]")?.checkVisibility()) {
    $("[data-back]").click();
  } else if (row) {
    row.focus({ preventScroll: true });
    toggleStack(row);
  }
}

function focusFilter() {
  if (!$("#q")) return location.assign(`${$(".sections a")?.href ?? "/"}#q`);
  $("#q").focus();
  $("#q").setSelectionRange(-1, -1);
}

const KEYS = {
  j: () => moveRow(1),
  k: () => moveRow(-1),
  ArrowDown: () => moveInStack(1),
  ArrowUp: () => moveInStack(-1),
  b: () => inStack(showBlocker),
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
  else if (isField(event.target)) keys = { Escape: closeInnermost };
  if (keys[event.key] && keys[event.key]() !== false) event.preventDefault();
});

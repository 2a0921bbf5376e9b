// Navigation without reloads, live updates, times and copying. The address holds all the state.
"use strict";

const $ = (selector) => document.querySelector(selector);
const $$ = (selector) => [...document.querySelectorAll(selector)];
const on = (name, handler) => document.addEventListener(name, handler);

// Navigation

function addressWith(changes) {
  const url = new URL(location.href);
  url.hash = "";
  for (const [name, value] of Object.entries(changes)) {
    if (value) url.searchParams.set(name, value);
    else url.searchParams.delete(name);
  }
  return url.pathname + url.search;
}

let shownAddress = addressWith({});

let loading = Promise.resolve();

// Loads take turns, so the last click wins. A pane that is no longer wanted by its turn is skipped.
function load(url, options) {
  const address = shownAddress;
  const wanted = () => options.target === "#page" || address === shownAddress;
  loading = loading
    .then(() => wanted() && htmx.ajax("GET", url, { source: "#page", ...options }))
    .catch(() => {}); // the banner says so
  return loading;
}

function remember(address, { replace } = {}) {
  if (address !== addressWith({})) history[replace ? "replaceState" : "pushState"](null, "", address);
  shownAddress = address;
}

function visit(address) {
  remember(address);
  return load(address, { target: "#page", select: "#page", swap: "morph" });
}

async function toggleStack(row) {
  const closing = row.parentElement.matches(".opened");
  await visit(addressWith({ stack: closing ? null : row.dataset.stack, pull: null }));
  $(".opened")?.scrollIntoView({ block: "nearest" });
  document.getElementById(row.id)?.scrollIntoView({ block: "nearest" });
}

async function showPull(link, options) {
  const url = link.getAttribute("href") ?? link.getAttribute("xlink:href");
  remember($(".stack-page > .stack-body") ? url : addressWith({ pull: link.dataset.pull }), options);
  await load(url, { target: "#pane", swap: "outerHTML" });
  if (!$("#list").checkVisibility()) scrollTo(0, 0);
}

addEventListener("popstate", () => {
  if (addressWith({}) !== shownAddress) visit(addressWith({}));
});

on("click", (event) => {
  const target = (selector) => event.target.closest(selector);
  for (const menu of $$("details.menu[open]")) menu.open = menu.contains(event.target);
  if (event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
  const actions = {
    "a[data-stack]": toggleStack,
    "a[data-pull]": showPull,
    "a[data-back]": (link) =>
      visit($(".stack-page > .stack-body") ? link.pathname : addressWith({ pull: null })),
    "[data-copy]": (button) => copy(button.dataset.copy),
    "[data-copy-url]": (button) => copyFrom(button.dataset.copyUrl),
    "[data-show]": (button) => document.getElementById(button.dataset.show).showModal(),
    "[data-fill]": (button) => fillFilter(button.dataset.fill),
  };
  const selector = Object.keys(actions).find(target);
  if (!selector || (selector === "a[data-pull]" && !$("#pane"))) return;
  event.preventDefault();
  actions[selector](target(selector));
});

// `toggle` does not bubble.
document.addEventListener("toggle", ({ target }) => {
  if (target.matches(".menu[open]")) target.querySelector(".menu-list").scrollIntoView({ block: "nearest" });
}, true);

function fillFilter(text) {
  $("#q").value = text;
  $("#q").focus();
  if (text.endsWith(" ")) $("#filter").requestSubmit();
}

// Live updates

Object.assign(Idiomorph.defaults.callbacks, {
  beforeNodeMorphed: (node) => !node.hasAttribute?.("data-keep"),
  // Folds and fields belong to the person at the keyboard.
  beforeAttributeUpdated: (name, node) =>
    !(name === "open" || (["value", "checked", "selected"].includes(name) && isField(node))),
});

const isField = (node) => node.matches("input:not([type=hidden]), textarea, select, option");

let polledAddress;

on("htmx:configRequest", (event) => {
  const { elt, path } = event.detail;
  if (elt.id !== "poll") return;
  if (document.hidden) event.preventDefault();
  polledAddress = shownAddress;
  const stamp = new URL(path, location).searchParams.get("v");
  if (event.detail.target.id === "page") event.detail.path = addressWith({ v: stamp });
});

on("visibilitychange", () => htmx.trigger(document.body, "wake"));

on("synced", (event) => {
  if (event.detail.at) $("#data-age time")?.setAttribute("datetime", event.detail.at);
  showTimes();
});

let focusedId;

on("htmx:beforeSwap", (event) => {
  const { xhr, requestConfig } = event.detail;
  const expected = [new URL(requestConfig.path, location).pathname, location.pathname];
  const moved = !expected.includes(new URL(xhr.responseURL).pathname);
  const isPoll = requestConfig.elt.id === "poll";
  const refused = xhr.status >= 400 && (xhr.status < 500 || !isPoll);
  if (isPoll && polledAddress !== shownAddress) {
    event.preventDefault();
  } else if (moved || refused) {
    event.preventDefault();
    location.reload(); // the server has a page that explains it
  }
  focusedId = document.activeElement.id;
});

on("htmx:afterSwap", () => {
  if (focusedId && document.activeElement === document.body) {
    document.getElementById(focusedId)?.focus({ preventScroll: true });
  }
  showState();
});

for (const name of ["htmx:sendError", "htmx:timeout", "htmx:responseError"]) {
  on(name, () => ($("#offline").hidden = false));
}
on("htmx:afterRequest", (event) => {
  if (event.detail.successful) $("#offline").hidden = true;
});

function showState() {
  const pane = $("#pane");
  for (const link of $$("#list a[data-pull]")) {
    link.ariaCurrent = link.dataset.pull === pane?.dataset.number ? "true" : null;
  }
  for (const row of $$("a[data-stack]")) row.ariaExpanded = row.parentElement.matches(".opened");
  const chosen = pane?.matches(".chosen") ? `?pull=${pane.dataset.number}` : "";
  for (const tab of $$(".stack-head .tabs a")) tab.search = chosen;
  centreRail();
  const named = pane?.matches(".stack-page + .chosen") && `${$(".story").dataset.title} · stackviz`;
  const unread = Number($("#status").dataset.unread);
  document.title = (unread ? `(${unread}) ` : "") + (named || document.title.replace(/^\(\d+\) /, ""));
  showTimes();
}

let centred;

// A deep rail scrolls by itself. It moves when another PR is shown, never on a live update.
function centreRail() {
  const [rail, stop] = [$(".rail"), $(".stop[aria-current]")];
  if (stop && stop.id !== centred) {
    const top = stop.offsetTop - rail.scrollTop;
    if (top < 0 || top + stop.offsetHeight > rail.clientHeight) rail.scrollTop += top - rail.clientHeight / 2;
  }
  centred = stop?.id;
}

// Times

const UNITS = [[31536000, "y"], [2592000, "mo"], [86400, "d"], [3600, "h"], [60, "min"], [1, "s"]];
const exactTime = new Intl.DateTimeFormat(undefined, { dateStyle: "full", timeStyle: "long" });

function showTimes() {
  for (const time of $$("time[data-suffix]")) {
    const moment = new Date(time.dateTime);
    const seconds = Math.max((Date.now() - moment) / 1000, 0);
    const [size, unit] = UNITS.find(([size]) => seconds >= size) ?? UNITS.at(-1);
    const text = `${Math.floor(seconds / size)} ${unit}${time.dataset.suffix}`;
    if (time.textContent !== text) time.textContent = text;
    time.title = exactTime.format(moment);
  }
}

// Copying

let toastTimer;

function toast(text) {
  $("#toast").textContent = text;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => ($("#toast").textContent = ""), 2500);
}

async function copy(text, what = text) {
  try {
    await navigator.clipboard.writeText(text);
    toast(`Copied ${what}`);
  } catch {
    prompt("The browser refused the clipboard. Copy this:", text);
  }
}

async function copyFrom(url) {
  const response = await fetch(url).catch(() => null);
  if (response?.ok) copy(await response.text(), "as Markdown");
  else toast("Nothing was copied: the server did not answer.");
}

new ResizeObserver(([{ target }]) =>
  document.documentElement.style.setProperty("--header", `${target.offsetHeight}px`),
).observe($("#header"));
setInterval(() => document.hidden || showTimes(), 5000);
showState();
$(".opened")?.scrollIntoView({ block: "nearest" });

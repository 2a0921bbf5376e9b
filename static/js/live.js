// An open page shows what a reload would show, apart from focus, scroll, typed text and the folds
// that the person toggled. htmx follows links, sends forms and polls (see templates/base.html), and
// each answer is a whole page that Idiomorph merges into #page. This file holds what they cannot do.
import { $, $$, on, toast } from "./dom.js";

const page = () => $("#page");
const isPoll = (request) => request.elt.id === "poll";
const currentUrl = () => location.pathname + location.search;

export const refresh = () => htmx.trigger("#poll", "refresh");

on("visibilitychange", refresh);
addEventListener("online", refresh);

on("htmx:configRequest", (event) => {
  const request = event.detail;
  request.headers["X-Page-Version"] = page().dataset.version;
  if (!isPoll(request)) return;
  request.path = currentUrl();
  if (document.hidden) event.preventDefault();
});

// Back and Forward

const scrollByUrl = new Map();
let wentBack = false;

const rememberScroll = () => scrollByUrl.set(page().dataset.url, scrollY);

on("htmx:beforeHistoryUpdate", rememberScroll);
on("htmx:historyCacheMiss", (event) => {
  event.preventDefault(); // htmx would replace the page, and lose the focus and the folds
  rememberScroll();
  missedLink = null;
  wentBack = true;
  htmx.trigger(document.body, "htmx:abort");
  refresh();
});

// The server says which URL a page has. It differs after a redirect, or when a default was chosen.
function adoptUrl() {
  const { url } = page().dataset;
  if (url && url !== currentUrl()) history.replaceState(history.state, "", url + location.hash);
}

// What belongs to the person

const toggledFolds = new WeakSet();
const editedFields = new Map(); // each with the time of its last edit
let isBackground = false;

on("click", ({ target }) => {
  const summary = target.closest("summary");
  if (summary) toggledFolds.add(summary.parentElement);
});
on("input", ({ target }) => editedFields.set(target, performance.now()));

const isKept = (node) => isBackground && node.hasAttribute?.("data-keep");

Object.assign(Idiomorph.defaults.callbacks, {
  beforeNodeMorphed(node, newNode) {
    // A link that leads to another value, as "Clear the filter" does, takes a field back.
    if (!isBackground && editedFields.has(node) && !node.isEqualNode(newNode)) editedFields.delete(node);
    return !isKept(node);
  },
  beforeNodeRemoved: (node) => !isKept(node),
  beforeAttributeUpdated(name, node) {
    if (name === "open") return !toggledFolds.has(node);
    if (!["value", "checked", "selected"].includes(name)) return true;
    return !editedFields.has(node.closest("select") ?? node);
  },
});

// Sending a form hands its fields back to the server.
function releaseFields({ elt, sentAt }) {
  for (const [field, editedAt] of editedFields) {
    const sent = field.form === elt.closest("form") && editedAt < sentAt;
    if (sent || !field.isConnected) editedFields.delete(field);
  }
}

// Requests and their answers

let focusedId;
let missedLink; // clicked while the server did not answer

on("htmx:confirm", (event) => {
  const isDoubleClick = event.detail.triggeringEvent?.type === "submit" && event.target.matches(".htmx-request");
  if (isDoubleClick) event.preventDefault();
});

on("htmx:beforeRequest", ({ detail: { requestConfig: request } }) => {
  request.sentAt = performance.now();
  if (!isPoll(request)) missedLink = null;
});

on("htmx:beforeSwap", (event) => {
  const { xhr, requestConfig: request, target, serverResponse } = event.detail;
  if (target !== page() || xhr.status === 204) return;
  const isPage = serverResponse.includes('id="page"');
  if (xhr.status >= 500 && (isPoll(request) || !isPage)) {
    event.preventDefault();
    return fail(request);
  }
  if (!isPage) {
    event.preventDefault();
    return isPoll(request) || location.assign(xhr.responseURL);
  }
  isBackground = isPoll(request) && !wentBack;
  if (!isBackground) releaseFields(request);
  focusedId = document.activeElement.id;
});

on("htmx:afterSwap", ({ target }) => {
  if (target !== page()) return;
  adoptUrl();
  if (wentBack) scrollTo(0, scrollByUrl.get(page().dataset.url) ?? 0);
  if (focusedId && document.activeElement === document.body) {
    document.getElementById(focusedId)?.focus({ preventScroll: true });
  }
  page().dispatchEvent(new CustomEvent("page:drawn", { bubbles: true, detail: { isBackground } }));
  if (!isBackground) $$("details.menu[open]").forEach((menu) => (menu.open = false));
  preload($("a[data-preload]:hover"));
});

on("htmx:afterOnLoad", ({ detail: { xhr } }) => {
  if (xhr.status >= 500) return;
  wentBack = false;
  $("#offline").hidden = true;
  const link = missedLink;
  missedLink = null;
  if (link?.isConnected) setTimeout(() => link.click());
});

// A lost server

function fail({ elt, verb }) {
  $("#offline").hidden = false;
  if (elt.matches("a")) missedLink = elt;
  if (verb === "get") return;
  toast("Not saved: the server did not answer.");
  for (const box of elt.closest("form").querySelectorAll("[type=checkbox], [type=radio]")) {
    box.checked = box.defaultChecked;
    editedFields.delete(box);
  }
}

for (const name of ["htmx:sendError", "htmx:timeout"]) on(name, ({ detail }) => fail(detail.requestConfig));

// Preloading: the click then finds the page in the browser's cache. See stackviz/web/live.py.

let preloadTimer;

function preload(link) {
  clearTimeout(preloadTimer);
  const { version } = page().dataset;
  if (!link || !version || !$("#offline").hidden) return;
  const headers = {
    "HX-Request": "true",
    "HX-Boosted": "true",
    "HX-Preloaded": "true",
    "HX-Current-URL": location.href,
    "X-Page-Version": version,
  };
  const load = async () => (await fetch(link.href, { headers })).text();
  preloadTimer = setTimeout(() => load().catch(() => {}), 60);
}

on("mouseover", ({ target }) => preload(target.closest("a[data-preload]")));

adoptUrl();

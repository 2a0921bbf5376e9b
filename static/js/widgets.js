// Menus, dialogs, copying and times.
import { $, $$, on, toast, whenDrawn } from "./dom.js";

on("click", ({ target }) => {
  for (const menu of $$("details.menu[open]")) menu.open = menu.contains(target);
  const { copy: text, copyUrl, show } = target.closest("button")?.dataset ?? {};
  if (text) copy(text);
  if (copyUrl) copyFrom(copyUrl);
  if (show) document.getElementById(show).showModal();
});

on("toggle", ({ target }) => {
  if (target.matches(".menu[open]")) target.querySelector(".menu-list").scrollIntoView({ block: "nearest" });
}, { capture: true });

export async function copy(text, what = text) {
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

// The same steps as `duration` in stackviz/rules/words.py.
const UNITS = [[31536000, "y"], [2592000, "mo"], [86400, "d"], [3600, "h"], [60, "min"], [1, "s"]];
const exactTime = new Intl.DateTimeFormat(undefined, { dateStyle: "full", timeStyle: "long" });

function showTimes() {
  for (const time of $$("time[data-suffix]")) {
    const seconds = Math.max((Date.now() - new Date(time.dateTime)) / 1000, 0);
    const [size, unit] = UNITS.find(([size]) => seconds >= size) ?? UNITS.at(-1);
    const text = `${Math.floor(seconds / size)} ${unit}${time.dataset.suffix}`;
    if (time.textContent !== text) time.textContent = text;
  }
}

whenDrawn(showTimes);
setInterval(() => document.hidden || showTimes(), 5000);
on("mouseover", ({ target }) => {
  if (target.matches("time")) target.title = exactTime.format(new Date(target.dateTime));
});

// Banners make the header taller, and the pane sticks below it.
new ResizeObserver(([{ target }]) =>
  document.documentElement.style.setProperty("--header", `${target.offsetHeight}px`),
).observe($("#header"));

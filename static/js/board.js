// The board, a stack and the pane: what follows from the page, but cannot be cached with it.
import { $, $$, on, whenDrawn } from "./dom.js";

let shownStack;

whenDrawn(({ isBackground }) => {
  const number = $("#pane")?.dataset.number;
  for (const link of $$("#list a[data-pull]")) link.ariaCurrent = link.dataset.pull === number ? "true" : null;

  const stack = $(".opened");
  stack?.closest("details")?.setAttribute("open", "");
  if (stack && stack.id !== shownStack && !isBackground) {
    stack.scrollIntoView({ block: "nearest" });
    stack.querySelector(".row").scrollIntoView({ block: "nearest" });
  }
  shownStack = stack?.id;
});

// Folding a group closes the stack that is open in it.
on("click", ({ target }) => {
  target.closest(".group[open] > summary")?.parentElement.querySelector(".opened > .row")?.click();
});

on("click", ({ target }) => {
  const text = target.closest("[data-fill]")?.dataset.fill;
  if (!text) return;
  $("#q").value = text;
  $("#q").focus();
  $("#q").dispatchEvent(new Event("input", { bubbles: true }));
  if (text.endsWith(" ")) $("#filter").requestSubmit();
});

on("submit", ({ target }) => target.id === "filter" && $("#q").blur());

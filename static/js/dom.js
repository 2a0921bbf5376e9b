export const $ = (selector) => document.querySelector(selector);
export const $$ = (selector) => [...document.querySelectorAll(selector)];
export const on = (name, handler, options) => document.addEventListener(name, handler, options);

// Runs now, and after each change to the page.
export function whenDrawn(handler) {
  on("page:drawn", (event) => handler(event.detail));
  handler({ isBackground: false });
}

let toastTimer;

export function toast(text) {
  $("#toast").textContent = text;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => ($("#toast").textContent = ""), 3000);
}

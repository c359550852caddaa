// What every page does: dialogs, menus, upload progress and moving among rows.
import "./filters.js";
import { bind } from "./keys.js";
import { inOrder } from "./ordering.js";
import "./sending.js";

const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
document.cookie = `time_zone=${zone}; path=/; max-age=31536000; samesite=lax`;

document.addEventListener("DOMContentLoaded", () => {
  delete document.body.dataset.loading;
  // The browser's own try came while the page was hidden.
  if (document.activeElement === document.body) document.querySelector("[autofocus]")?.focus();
});

document.addEventListener("click", ({ target }) => {
  const opener = target.closest("[data-opens]");
  if (opener) document.getElementById(opener.dataset.opens).showModal();
  if (target.closest("[data-closes]")) target.closest("dialog").close();
  for (const menu of document.querySelectorAll(".menu[open]")) {
    if (!menu.querySelector("summary").contains(target)) menu.open = false;
  }
});

document.addEventListener("htmx:afterSwap", ({ detail: { target } }) => {
  if (target.id === "dialog" && !target.open) target.showModal();
});

document.addEventListener("htmx:xhr:progress", ({ target, detail }) => {
  const bar = target.matches("form[enctype]") && target.querySelector("progress");
  if (bar && detail.total) Object.assign(bar, { hidden: false, value: detail.loaded / detail.total });
});

function moveAmongRows(step) {
  const links = [...document.querySelectorAll(".row-link")];
  const current = links.indexOf(document.activeElement);
  links[current < 0 ? 0 : current + step]?.focus();
}

// In order, since a change that is under way may move the rows.
bind("j", () => inOrder(() => moveAmongRows(1)));
bind("k", () => inOrder(() => moveAmongRows(-1)));

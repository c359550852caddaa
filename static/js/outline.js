// Moving sections and criteria: by key, by button, or by dragging one above another.

import { bind } from "./keys.js";
import { inOrder } from "./ordering.js";

const outline = document.getElementById("outline");
const rowOf = (element) => element.closest?.("[data-entry]");
let dragged;

async function move(row, values) {
  if (!row) return;
  const { entry, move: url } = row.dataset;
  await htmx.ajax("POST", url, { source: outline, target: outline, values }).catch(() => {});
  document.getElementById(`entry-${entry}`)?.focus();
}

for (const [key, step] of Object.entries({ K: "up", J: "down", ">": "in", "<": "out" })) {
  bind(key, () => inOrder(() => move(rowOf(document.activeElement), { step })));
}

outline.addEventListener("click", ({ target }) => {
  if (target.dataset.step) inOrder(() => move(rowOf(target), { step: target.dataset.step }));
});

outline.addEventListener("dragstart", ({ target }) => (dragged = rowOf(target)));
outline.addEventListener("dragover", (event) => {
  if (!dragged) return;
  event.preventDefault();
  outline.querySelector(".drop-above")?.classList.remove("drop-above");
  rowOf(event.target)?.classList.add("drop-above");
});
outline.addEventListener("drop", (event) => {
  event.preventDefault();
  const row = dragged;
  inOrder(() => move(row, { before: rowOf(event.target).dataset.entry }));
});
outline.addEventListener("dragend", () => {
  dragged = undefined;
  outline.querySelector(".drop-above")?.classList.remove("drop-above");
});

// Re-ranking the queue by drag, key or button. The server answers with the new list.

import { bind } from "./keys.js";
import { inOrder } from "./ordering.js";

const rowOf = (element) => element?.closest?.("tr[data-call]");
const linkOf = (row) => document.getElementById(`call-${row?.dataset.call}`);
const focused = () => rowOf(document.activeElement);
// A failure has been reported by then.
const post = (url, values) => htmx.ajax("post", url, { source: "#ranking", values }).catch(() => {});

async function rerank(row, values) {
  if (!row?.dataset.rerank) return;
  const index = rowOf(linkOf(row))?.sectionRowIndex;
  await post(row.dataset.rerank, values);
  if (document.activeElement.matches("input, select")) return;
  // A marked call goes elsewhere, so the keys carry on from the row that took its spot.
  const links = document.querySelectorAll(".queue .row-link");
  ((values.past && linkOf(row)) || links[Math.min(index, links.length - 1)])?.focus();
}

const movePast = (row, other) => other && other !== row && rerank(row, { past: other.dataset.call });
const undo = () => post(document.getElementById("ranking").dataset.undo);

// Each key acts on the list that the one before it leaves.
bind("K", () => inOrder(() => movePast(focused(), focused()?.previousElementSibling)));
bind("J", () => inOrder(() => movePast(focused(), focused()?.nextElementSibling)));
for (const [key, mark] of Object.entries({ b: "bad", f: "fine", x: "exemplary" })) {
  bind(key, ({ repeat }) => repeat || inOrder(() => rerank(focused(), { mark })));
}
bind("z", ({ repeat }) => repeat || inOrder(undo));

document.addEventListener("click", ({ target }) => {
  if (target.matches(".marks button")) inOrder(() => rerank(rowOf(target), { mark: target.value }));
  if (target.id === "undo") inOrder(undo);
});

let dragged;
const clearTarget = () =>
  document.querySelector(".drop-above, .drop-below")?.classList.remove("drop-above", "drop-below");

document.addEventListener("dragstart", ({ target }) => (dragged = rowOf(target)));
document.addEventListener("dragend", clearTarget);
document.addEventListener("dragover", (event) => {
  const over = rowOf(event.target);
  clearTarget();
  if (!dragged || !over || over === dragged) return;
  event.preventDefault();
  over.classList.add(over.rowIndex < dragged.rowIndex ? "drop-above" : "drop-below");
});
document.addEventListener("drop", (event) => {
  event.preventDefault();
  const row = dragged;
  inOrder(() => movePast(row, rowOf(event.target)));
});

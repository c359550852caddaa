// The criterion's form shows only what its method and its condition call for.

import { notify } from "./notices.js";
import { buildRule } from "./rule-builder.js";

const form = document.getElementById("part");

function showWhatApplies() {
  for (const part of form.querySelectorAll("[data-for]")) {
    part.hidden = !part.dataset.for.split(" ").includes(form.elements.method.value);
  }
  for (const part of form.querySelectorAll("[data-after]")) {
    part.hidden = part.dataset.after !== form.elements.condition.value;
  }
}

showWhatApplies();
form.addEventListener("input", showWhatApplies);
form.querySelectorAll(".rule").forEach(buildRule);

const draftButton = document.getElementById("draft-plan");
const planText = document.getElementById("plan-text");

draftButton.addEventListener("htmx:confirm", (event) => {
  const isEmpty = !form.elements.plan.value.trim();
  if (!isEmpty && !confirm("Replace this plan with a drafted one?")) event.preventDefault();
});
planText.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (detail.requestConfig.formData.get("plan") === form.elements.plan.value) return;
  detail.shouldSwap = false;
  notify("You changed the plan while one was being drafted, so yours is kept.", "info");
});

// A drafted plan arrives as a new text box, which is an edit like any other.
planText.addEventListener("htmx:afterSettle", () => {
  const plan = form.elements.plan;
  if (!plan) return;
  plan.id = "id_plan";
  plan.dispatchEvent(new Event("input", { bubbles: true }));
});

for (const other of document.querySelectorAll("#add-option, #remove-option")) {
  other.addEventListener("formdata", ({ formData }) => formData.set("seen", form.elements.seen.value));
}

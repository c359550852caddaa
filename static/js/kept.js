// Text in a data-kept field outlives a reload, a refusal or an expired session, until it is saved.
const fields = () => [...document.querySelectorAll("[data-kept]")];
const keyOf = (field) => `kept:${document.body.dataset.person}:${location.pathname}:${field.dataset.kept}`;

function fill(field, text) {
  field.value = text;
  field.dispatchEvent(new Event("input", { bubbles: true }));
}

for (const field of fields()) {
  field.value = sessionStorage.getItem(keyOf(field)) ?? "";
  if (field.value) field.closest("details")?.setAttribute("open", "");
}

document.addEventListener("input", ({ target }) => {
  if (target.matches("[data-kept]")) sessionStorage.setItem(keyOf(target), target.value);
});

// Empties the fields that a request sends, so that the next text can be typed at once.
// The function that it gives is told whether the text was saved, and puts it back if not.
export function takeKeptText(values) {
  const sent = fields().filter((field) => field.value && values.get(field.name) === field.value);
  for (const field of sent) field.value = "";
  return (isSaved) => {
    for (const field of sent) {
      if (isSaved) sessionStorage.setItem(keyOf(field), field.value);
      else fill(field, [values.get(field.name), field.value].filter(Boolean).join("\n"));
    }
  };
}

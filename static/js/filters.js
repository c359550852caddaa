// A data-submits-on-change form follows a click at once. Typing changes a date or a list at each
// key, so typed values wait for Enter, or for the focus to leave the form.
const formOf = (element) => element?.closest("[data-submits-on-change]");
let typedInto, changed;

function submit(form) {
  changed = null;
  form.requestSubmit();
}

document.addEventListener("pointerdown", () => (typedInto = null));
document.addEventListener("keydown", (event) => {
  const { key, target, altKey } = event;
  // These open the browser's own list or calendar, in which a choice is as final as a click.
  typedInto = key === " " || altKey ? null : target;
  if (key !== "Enter" || !formOf(target) || !target.matches("input, select")) return;
  if (target.matches("select") && !changed) return (typedInto = null);
  event.preventDefault();
  submit(formOf(target));
});
document.addEventListener("change", ({ target }) => {
  changed = formOf(target);
  if (changed && target !== typedInto && target.type !== "text") submit(changed);
});
document.addEventListener("focusout", ({ relatedTarget }) => {
  if (changed && formOf(relatedTarget) !== changed && document.hasFocus()) submit(changed);
});

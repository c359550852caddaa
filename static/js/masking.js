// Under a data-masked field, says what will be masked in it. The attribute is the address to ask.
import { notify } from "./notices.js";

const PAUSE = 400;

const fields = () => [...document.querySelectorAll("[data-masked]")];
// For each field, the text that was last checked and what it would lose.
const checks = new WeakMap();
const warningOf = (field) => checks.get(field)?.warning ?? "";
let timer, notice;

function draw(field) {
  if (field.nextElementSibling?.matches("output")) field.nextElementSibling.remove();
  const textContent = warningOf(field);
  const note = Object.assign(document.createElement("output"), { className: "masking", textContent });
  if (textContent) field.after(note);
}

// Gives null if the server could not say.
async function check(field) {
  const text = field.value;
  if (checks.get(field)?.text === text) return warningOf(field);
  const headers = JSON.parse(document.body.getAttribute("hx-headers"));
  const options = { method: "POST", headers, body: new URLSearchParams({ text }), redirect: "manual" };
  const reply = text && (await fetch(field.dataset.masked, options).catch(() => null));
  if (text && !reply?.ok) return null;
  const warning = text && (await reply.json()).warning;
  if (field.value === text) {
    checks.set(field, { text, warning });
    draw(field);
  }
  return warning;
}

// Whether the writer had been told of all that a request's text will lose. If not, they are now.
export async function hasSeenMasking(values) {
  const field = fields().find((each) => each.value && values.get(each.name) === each.value);
  if (!field) return true;
  notice?.remove();
  const [text, seen] = [field.value, warningOf(field)];
  const warning = await check(field);
  if (!warning || warning === seen) return true;
  checks.set(field, { text, warning });
  draw(field);
  notice = notify("Not saved yet, because part of the text will be masked. Reword it, or save it again.");
  return false;
}

document.addEventListener("input", ({ target }) => {
  if (!target.matches("[data-masked]")) return;
  clearTimeout(timer);
  timer = setTimeout(() => check(target), PAUSE);
});
// After a save or a dialog's closing, a field may hold other text without any typing.
for (const name of ["refreshed", "htmx:afterRequest", "close"]) {
  document.addEventListener(name, () => fields().forEach(redraw), { capture: true });
}

function redraw(field) {
  if (!field.value || field.closest("dialog:not([open])")) checks.delete(field);
  draw(field);
}

// Single-key shortcuts. An element with data-key="x" needs no script of its own.

const bindings = new Map();

export function bind(key, action) {
  bindings.set(key, action);
}

function takesText(element) {
  return element.matches("textarea, select, input:not([type=radio], [type=checkbox])");
}

function press(element) {
  if (takesText(element) || element.matches("summary")) element.focus();
  if (!takesText(element)) element.click();
  else if (element.matches("input")) element.select();
}

let held = null;

// Keeps key presses back until the promise settles. They are then made if it gives true.
export async function holdKeys(areWanted) {
  const presses = (held = []);
  const isWanted = await areWanted;
  if (held !== presses) return;
  held = null;
  if (isWanted) presses.forEach(replay);
}

// The browser does nothing of its own for a key that a script presses.
function replay({ key, ctrlKey, metaKey, shiftKey, altKey }) {
  // A dialog that has just closed keeps the focus until the next frame.
  if (document.activeElement.closest("dialog:not([open])")) document.activeElement.blur();
  const target = document.activeElement;
  const options = { key, ctrlKey, metaKey, shiftKey, altKey, bubbles: true, cancelable: true };
  if (!target.dispatchEvent(new KeyboardEvent("keydown", options)) || !takesText(target)) return;
  if (key === "Enter" && target.matches("input")) target.form.requestSubmit();
  else if (key === "Backspace") document.execCommand("delete");
  else if (key.length === 1) document.execCommand("insertText", false, key);
}

// AltGr, which many layouts need for [ and ], reports itself as Ctrl and Alt together.
const isWithControl = (event) => (event.ctrlKey && !event.altKey) || event.metaKey;

addEventListener(
  "keydown",
  (event) => {
    if (event.key === "Escape") held = null;
    const isTyping = /^(.|Backspace|Arrow(Up|Down))$/u.test(event.key) && !isWithControl(event);
    if (!held || !(isTyping || event.key === "Enter")) return;
    event.preventDefault();
    event.stopPropagation();
    if (!event.repeat) held.push(event);
  },
  { capture: true },
);

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (document.querySelector("dialog[open]")) return;
  if (key === "Escape") {
    target.blur?.();
    document.querySelector(".menu[open]")?.removeAttribute("open");
    return;
  }
  const withControl = isWithControl(event);
  const name = withControl ? `Control+${key}` : key;
  if (!withControl && takesText(target)) return;
  if (event.altKey && key.startsWith("Arrow")) return;
  // Space and Enter press a button that was reached by Tab.
  const pressable = target.matches("button:focus-visible, summary:focus-visible, a:focus-visible");
  if (pressable && (name === " " || name === "Enter")) return;

  const element = document.querySelector(`[data-key="${CSS.escape(name)}"]`);
  const action = bindings.get(name) ?? (element && (() => event.repeat || press(element)));
  if (action) {
    event.preventDefault();
    action(event);
  }
});

// Brings the page up to date in place, so that focus, typed text and selection stay as they are.
// An element with data-own belongs to a script and is left alone. Scripts listen for "refreshed".
import { showNotices } from "./notices.js";
import { inOrder, unfinishedTasks, untilAnswered } from "./ordering.js";

const isTyped = (field) => field.value !== field.defaultValue && !field.matches("[data-saves-itself]");

const callbacks = {
  beforeNodeMorphed: (node) => !node.matches?.("[data-own], [data-figure]"),
  beforeAttributeUpdated(name, element) {
    if (name === "value" && element.matches("input, textarea")) return !isTyped(element);
    if (name === "checked") return element.type === "radio";
    return name !== "open" && name !== "selected";
  },
};

function morph(element, content, morphStyle) {
  const wired = element.querySelectorAll("[hx-get], [hx-post]");
  Idiomorph.morph(element, content, { morphStyle, callbacks });
  // These too, since one may have become an element that sends nothing.
  for (const each of [...wired, element]) if (each.isConnected) htmx.process(each);
}

htmx.defineExtension("morph", {
  isInlineSwap: (style) => style === "morph",
  handleSwap(style, target, fragment) {
    if (style === "morph") morph(target, [...fragment.children], "outerHTML");
    return style === "morph";
  },
});

let isAskedFor = false;

export function refresh() {
  if (isAskedFor) return;
  isAskedFor = true;
  inOrder(async () => {
    isAskedFor = false;
    const reply = await untilAnswered(() => fetch(location.href));
    const { body } = new DOMParser().parseFromString(await reply.text(), "text/html");
    const isSamePage = reply.ok && !reply.redirected && body.className === document.body.className;
    // Not within this task, or the browser would ask about unsaved changes.
    if (!isSamePage) return setTimeout(() => location.reload());
    const notices = body.querySelectorAll("#notices .notice");
    if (notices.length) showNotices(...notices);
    // The reply knows nothing of what was done on the page while it was on its way.
    const refreshes = isAskedFor ? 2 : 1;
    if (unfinishedTasks() > refreshes) return refresh();
    morph(document.body, [...body.childNodes], "innerHTML");
    document.dispatchEvent(new Event("refreshed"));
  });
}

// The server's answer to a change or a refusal; see `back` in callqa/web/middleware.py.
document.addEventListener("refresh", refresh);
document.addEventListener("click", ({ target }) => target.matches("[data-refreshes]") && refresh());

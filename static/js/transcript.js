// The transcript: it follows the audio, shows evidence, and tells the line tools what is selected.

import { bind } from "./keys.js";

// The server counts characters; the browser counts UTF-16 units.
const units = (text, characters) => [...text].slice(0, characters).join("").length;

function charactersBefore(text, node, offset) {
  const before = new Range();
  before.selectNodeContents(text);
  if (before.comparePoint(node, offset) <= 0) before.setEnd(node, offset);
  return [...before.toString()].length;
}

export class Transcript {
  constructor(list, onChoose) {
    this.list = list;
    this.onChoose = onChoose;
    this.scrolledAt = -Infinity;

    list.addEventListener("click", (event) => this.click(event));
    for (const gesture of ["wheel", "touchmove"]) {
      list.addEventListener(gesture, () => (this.scrolledAt = performance.now()), { passive: true });
    }
    bind("ArrowDown", (event) => this.step(1, event.shiftKey));
    bind("ArrowUp", (event) => this.step(-1, event.shiftKey));
    document.addEventListener("selectionchange", () => this.offerMask());
    document.addEventListener("click", ({ target }) => target.id === "correct" && this.offerCorrection());
    this.read();
  }

  // Takes the lines from the page, and keeps the selected ones selected.
  read() {
    this.tools = document.getElementById("line-tools");
    this.lines = [...this.list.querySelectorAll("[data-id]")].map((element) => ({
      ...element.dataset,
      element,
      start: Number(element.dataset.start),
      end: Number(element.dataset.end),
      text: element.querySelector(".text"),
    }));
    this.timed = this.lines.filter((line) => !Number.isNaN(line.start));
    this.playing = this.line(this.playing?.id);
    this.playing?.element.classList.add("playing");
    const last = this.line(this.last?.id);
    this.first = last && this.line(this.first.id);
    this.select(last, true);
    this.offerMask();
  }

  line(id) {
    return this.lines.find((line) => line.id === id);
  }

  click({ target, shiftKey }) {
    const line = this.line(target.closest("[data-id]")?.dataset.id);
    if (shiftKey) getSelection().removeAllRanges();
    if (!line || !getSelection().isCollapsed) return;
    this.select(line, shiftKey);
    if (!shiftKey) this.onChoose(line, true);
  }

  step(by, extending) {
    const from = this.lines.indexOf(this.last ?? this.playing);
    const line = this.lines[from < 0 ? 0 : from + by];
    if (!line) return;
    this.select(line, extending);
    this.reveal(line);
    this.onChoose(line, false);
  }

  select(line, extending = false) {
    this.last = line;
    this.first = (extending && this.first) || line;
    const [from, to] = [this.first, line].map((l) => this.lines.indexOf(l)).sort((a, b) => a - b);
    this.lines.forEach(({ element }, at) => element.classList.toggle("selected", from <= at && at <= to));
    if (!this.tools) return;
    for (const tool of this.tools.querySelectorAll("[data-needs-line]")) tool.disabled = !line;
    this.tools.elements.utterance.value = this.first?.id ?? "";
    this.tools.elements.last.value = line?.id ?? "";
    this.tools.elements.seen.value = this.lines.slice(from, to + 1).map(({ seen }) => seen).join(" ");
    const reassign = document.getElementById("reassign");
    if (reassign && line) {
      reassign.value = this.first.speaker === "agent" ? "customer" : "agent";
      reassign.textContent = `Give to ${reassign.value}`;
    }
  }

  offerCorrection() {
    const { id, seen, text } = this.first;
    const { elements, dataset } = document.querySelector("#correction form");
    [elements.utterance.value, elements.seen.value, elements.text.value] = [id, seen, text.textContent];
    elements.text.dataset.masked = `${dataset.masking}?utterance=${id}`;
  }

  offerMask() {
    if (!this.tools) return;
    const selection = getSelection();
    const range = selection.isCollapsed ? null : selection.getRangeAt(0);
    const lines = range ? this.lines.filter(({ text }) => range.intersectsNode(text)) : [];
    document.getElementById("mask").disabled = !lines.length;
    if (!lines.length) return;
    const [first, last] = [lines[0], lines.at(-1)];
    this.select(first);
    this.select(last, true);
    this.tools.elements.start.value = charactersBefore(first.text, range.startContainer, range.startOffset);
    this.tools.elements.end.value = charactersBefore(last.text, range.endContainer, range.endOffset);
  }

  follow(time) {
    const line = this.timed.findLast(({ start }) => start <= time + 0.35);
    if (line === this.playing) return;
    this.playing?.element.classList.remove("playing");
    line?.element.classList.add("playing");
    this.playing = line;
    // Someone who is reading elsewhere is not pulled back at once.
    if (line && performance.now() - this.scrolledAt > 4000) this.reveal(line);
  }

  // Not scrollIntoView, which on a phone would also scroll the page away from the form.
  reveal({ element }) {
    this.list.scrollTo({ top: element.offsetTop - this.list.clientHeight / 3, behavior: "smooth" });
  }

  range(id, from, to) {
    const node = this.line(id).text.firstChild;
    const range = new Range();
    range.setStart(node, units(node.data, from));
    range.setEnd(node, units(node.data, to));
    return range;
  }

  highlight(cues) {
    const spans = cues.map(({ dataset }) => dataset);
    const evidence = spans.map(({ line, from, to }) => this.range(line, from, to));
    const weighty = spans.flatMap(({ line, keyWords }) =>
      JSON.parse(keyWords).map((word) => this.range(line, ...word)),
    );
    CSS.highlights?.set("evidence", new Highlight(...evidence));
    CSS.highlights?.set("key-words", new Highlight(...weighty));
  }
}
